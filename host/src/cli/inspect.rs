use std::path::PathBuf;

use super::task_args::TaskArgs;
use crate::{Result, insight, json};

/// Tell what a task is: its size, its algebra, and the accuracy of guessing.
///
/// Example: seqmill inspect dihedral --n 4 -o dihedral.svg
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    task: TaskArgs,
    /// Print JSON, in which what is unknown is null
    #[arg(long)]
    json: bool,
    /// Also draw the automaton, if it has at most 32 states
    #[arg(short, long, value_name = "FILE.svg")]
    output: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let task = self.task.task(json!({"seed": 0}))?;
        if let Some(path) = &self.output {
            insight::draw_automaton(&task)?.save(path)?;
        }
        super::report(&insight::inspect(&task)?, self.json)
    }
}
