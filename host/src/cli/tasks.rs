use std::fmt::Write as _;

use crate::Result;
use crate::tasks::Entry;

/// List the tasks, or show the options of one.
#[derive(clap::Args)]
pub struct Args {
    /// The task whose options, defaults and example to show
    task: Option<String>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let text = match self.task {
            Some(name) => Entry::named(&name)?.to_string(),
            None => listing(),
        };
        super::print(text)
    }
}

pub fn listing() -> String {
    let mut text = String::from("Tasks:\n");
    for entry in Entry::all() {
        writeln!(text, "  {:<18}  {}", entry.name, entry.summary).ok();
    }
    text + "\n`seqmill tasks TASK` shows a task's options, their defaults and an example.\n"
}
