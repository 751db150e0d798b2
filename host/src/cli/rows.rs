//! The options of the commands that read and write files of rows.

use std::panic;
use std::path::PathBuf;
use std::sync::Once;

use seqmill_core::random::STREAM_VERSION;

use crate::Result;
use crate::formats::rows::{Format, Reader, Writer, is_decoding};

#[derive(clap::Args)]
pub struct Source {
    /// JSON Lines, CSV or Parquet [default: standard input]
    #[arg(value_name = "FILE")]
    pub input: Option<PathBuf>,
    /// The format to read [default: by the extension, or jsonl]
    #[arg(long, value_name = "F")]
    pub input_format: Option<Format>,
}

impl Source {
    /// Opens the file at the header that has any of `columns`.
    pub fn open(&self, columns: &[&str]) -> Result<Reader> {
        // The reader makes the Parquet library's panics errors, and the user should see only those.
        static QUIETEN: Once = Once::new();
        QUIETEN.call_once(|| {
            let report = panic::take_hook();
            panic::set_hook(Box::new(move |panic| {
                if !is_decoding() {
                    report(panic);
                }
            }));
        });
        Reader::open(self.input.as_deref(), self.input_format)?.skip_title(columns)
    }
}

#[derive(clap::Args)]
pub struct Target {
    /// The format to write [default: by the extension of -o, or jsonl]
    #[arg(long, value_name = "F")]
    pub format: Option<Format>,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl Target {
    pub fn create(&self) -> Result<Writer> {
        Writer::create(self.output.as_deref(), self.format)
    }
}

/// What a Parquet file records of the draws that made it.
pub fn record_of_draws(seed: u64, epoch: u32) -> String {
    crate::json!({"version": 1, "stream_version": STREAM_VERSION, "seed": seed, "epoch": epoch}).to_string()
}
