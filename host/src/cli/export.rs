use std::io::Write;
use std::path::PathBuf;

use serde_json::json;

use super::task_args::TaskArgs;
use crate::firmware::{Export, Language};
use crate::{Output, Result};

/// Write a task's table as Rust or C source, for a chip to keep in flash.
///
/// The table serves every seed and length.
///
/// Example: seqmill export gridworld --n 9 -o gridworld.h
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    #[command(flatten)]
    task: TaskArgs,
    /// rust or c [default: by the extension of -o, or rust]
    #[arg(long, value_name = "L", visible_alias = "format")]
    language: Option<Language>,
    /// What the source calls the table [default: the task's name]
    #[arg(long = "name", value_name = "NAME")]
    identifier: Option<String>,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let language = match (self.language, &self.output) {
            (Some(language), _) => language,
            (None, Some(path)) if *path != *"-" => Language::of_path(path)?,
            (None, _) => Language::Rust,
        };
        let task = self.task.task(json!({"seed": 0}))?;
        let source = Export::new(&task)?.source(language, self.identifier.as_deref())?;
        let mut output = Output::create(self.output.as_deref())?;
        output.write_all(source.as_bytes())?;
        output.finish()
    }
}
