use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use super::{progress, seed_or_random};
use crate::error::bail;
use crate::shuffle::{FileOptions, Files, Order, Reader, Shuffle};
use crate::{Output, Result, Shard};

/// Shuffle the lines of files that may be larger than memory.
#[derive(clap::Args)]
pub struct Args {
    /// Files of lines: text, JSON Lines, TSV or CSV [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The seed [default: a new one, which is reported; 0 in the cntk order]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// The pass over the data; each has its own order
    #[arg(long, value_name = "E", default_value_t = 0)]
    epoch: u32,
    /// The memory to use, or none to keep the order; in the cntk order, 128chunks or 100000samples
    /// [default: 1GiB]
    #[arg(long, value_name = "W")]
    window: Option<String>,
    /// Resume at this position, which counts the records of all shards
    #[arg(long, value_name = "I", default_value_t = 0)]
    start: u64,
    /// Keep the positions that are K mod N; in the cntk order, keep CNTK's chunks for worker K
    #[arg(long, value_name = "K/N", default_value_t = Shard::WHOLE)]
    shard: Shard,
    /// The unbiased order, or CNTK's for reproducing its runs
    #[arg(long, default_value = "fair", value_parser = ["fair", "cntk"])]
    order: String,
    /// Keep the first line on top [default: for CSV]
    #[arg(long, overrides_with = "no_header")]
    header: bool,
    /// Shuffle the first line too
    #[arg(long)]
    no_header: bool,
    /// Read CSV, in which a quoted line break stays inside its record [default: for .csv files]
    #[arg(long)]
    csv: bool,
    /// Save the counting pass in this file, or reuse it
    #[arg(long, value_name = "FILE")]
    index: Option<PathBuf>,
    /// In the cntk order, the most bytes in a chunk [default: 32MiB]
    #[arg(long, value_name = "SIZE")]
    chunk_size: Option<String>,
    /// In the cntk order, the JSON list whose items are a record's samples [default: one sample a record]
    #[arg(long, value_name = "FIELD")]
    samples: Option<String>,
    /// Threads, which never change the result [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// The output, which may be an input [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Args {
    pub fn run(mut self) -> Result<()> {
        let order = Order::parse(&self.order, self.window.as_deref(), self.chunk_size.as_deref())?;
        let seed = match order {
            Order::Fair { .. } => seed_or_random(self.seed, self.shard)?,
            _ => self.seed.unwrap_or(0),
        };
        if self.index.is_some() && self.index == self.output {
            bail!("--index and --output name the same file");
        }
        if self.files.is_empty() {
            self.files.push("-".into());
        }
        let mut output = Output::create(self.output.as_deref())?;

        let options = FileOptions {
            header: (self.header || self.no_header).then_some(self.header),
            csv: self.csv.then_some(true),
            samples: self.samples,
            index: self.index,
            threads: self.threads,
        };
        let sizes = self.files.iter().map(|path| Some(path.metadata().ok()?.len()).filter(|&size| size > 0));
        let bar = progress(io::stderr().is_terminal().then(|| sizes.sum()).flatten(), "bytes counted");
        let files = Files::open_with(&self.files, order, &options, None, |bytes| {
            bar.inc(bytes);
            Ok(())
        })?;
        drop(bar);

        let Self { epoch, start, shard, threads, .. } = self;
        let reader =
            Reader::new(&files, &Shuffle { epoch, start, shard, threads, ..Shuffle::new(order, seed) })?;
        let bar = progress(Some(reader.records()), "records");
        output.write_all(files.header().unwrap_or_default())?;
        reader.write_to(&mut output, |records| {
            bar.inc(records);
            Ok(())
        })?;
        output.finish()
    }
}
