use std::io::{IsTerminal, stdout};
use std::path::PathBuf;

use super::task_args::{SeriesArgs, TaskArgs};
use crate::error::bail;
use crate::generate::{Format, Generation};
use crate::tasks::Dtype;
use crate::{Output, Result, Shard};

/// Generate examples of a task.
///
/// Example: seqmill generate symmetric --n 5 --length 512 --size 100000 --seed 0 -o s5.parquet
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    #[command(flatten)]
    task: TaskArgs,
    /// How many examples [default: endless, on standard output]
    #[arg(long, value_name = "N")]
    size: Option<u64>,
    #[command(flatten)]
    series: SeriesArgs,
    /// The index of the first example
    #[arg(long, value_name = "I", default_value_t = 0)]
    start: u64,
    /// Keep the examples whose index mod N is K, counting from 0
    #[arg(long, value_name = "K/N", default_value = "0/1")]
    shard: Shard,
    /// Repeat no input; the default for the word-problem format
    #[arg(long)]
    unique: bool,
    /// Let inputs repeat in the word-problem format
    #[arg(long, conflicts_with = "unique")]
    no_unique: bool,
    /// List every input of the length, in dictionary order
    #[arg(long)]
    all: bool,
    /// Threads to use; they do not change the output [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// The integer type in Parquet and .npz: uint8, uint16, int32 or int64
    #[arg(long, value_name = "D", default_value = "int32")]
    dtype: Dtype,
    /// jsonl, csv, parquet, npz or word-problem [default: by the extension of -o, or jsonl]
    #[arg(long, value_name = "F", value_parser = Format::named)]
    format: Option<Format>,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let Self { size, start, shard, dtype, threads, .. } = self;
        let format = self.format.map_or_else(|| Format::of_path(self.output.as_deref()), Ok)?;
        let mut config = self.series.config();
        config["all"] = self.all.into();
        // A listing draws nothing, so it needs no seed.
        config["seed"] = super::seed_or_random(self.series.seed.or(self.all.then_some(0)), shard)?.into();
        let task = self.task.task(config)?;
        let finite = size.or(task.count()).is_some();
        let generation = Generation { size, start, shard, dtype, threads, ..Generation::new(task, format) }
            .unique((self.unique || self.no_unique).then_some(self.unique))?;

        let output = Output::create(self.output.as_deref())?;
        let on_screen = !output.is_file() && stdout().is_terminal();
        if on_screen && self.output.is_none() && !format.is_text() {
            bail!("this format is binary; name a file with -o");
        }
        let bar = super::progress(finite.then_some(generation.indices()?.count()), "examples");
        if on_screen {
            bar.set_draw_target(indicatif::ProgressDrawTarget::hidden());
        }
        generation.write(output, |rows| {
            bar.inc(rows);
            Ok(())
        })
    }
}
