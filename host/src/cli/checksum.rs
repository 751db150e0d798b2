use seqmill_core::firmware::Checksum;

use super::task_args::{SeriesArgs, TaskArgs};
use crate::firmware::add_examples;
use crate::tasks::Indices;
use crate::{Result, Shard};

/// Print the checksum that a chip should get for some examples of a task.
///
/// Example: seqmill checksum parity --length 512 --size 100 --seed 7
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
#[command(mut_arg("seed", |seed| seed.required(true).help("The seed that the chip uses")))]
pub struct Args {
    #[command(flatten)]
    task: TaskArgs,
    /// How many examples
    #[arg(long, value_name = "N")]
    size: u64,
    #[command(flatten)]
    series: SeriesArgs,
    /// The index of the first example
    #[arg(long, value_name = "I", default_value_t = 0)]
    start: u64,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let task = self.task.task(self.series.config())?;
        let indices = Indices::new(self.start, self.size, Shard::WHOLE)?;
        let bar = super::progress(Some(self.size), "examples");
        let Checksum(sum) = add_examples(Checksum::NEW, &task, indices, |examples| {
            bar.inc(examples);
            Ok(())
        })?;
        drop(bar);
        super::print(format_args!("{sum:#010x}\n"))
    }
}
