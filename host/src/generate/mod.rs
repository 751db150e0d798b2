//! Writes a task's examples to a file.
//!
//! ```
//! use seqmill::generate::{Format, Generation};
//! use seqmill::{Output, Task, json};
//!
//! let task = Task::from_config(json!({"name": "parity", "seed": 0}))?;
//! let folder = tempfile::tempdir()?;
//! let output = Output::create(Some(&folder.path().join("parity.parquet")))?;
//! Generation { size: Some(1000), ..Generation::new(task, Format::Parquet) }.write(output, |_rows| Ok(()))?;
//! # Ok::<(), seqmill::Error>(())
//! ```

mod npz;
mod parquet;
mod text;

use std::path::Path;

use seqmill_core::random::STREAM_VERSION;
use serde_json::{Value, json};

use crate::error::bail;
use crate::tasks::{Batch, Dtype, Id, Indices};
use crate::{Output, Result, Shard, Task, threads};

/// The most tokens that one run writes, counting each row at its longest. Shards make more.
const MAX_TOKENS: u64 = 100_000_000_000;
/// The key under which a Parquet file records how it was made.
pub const METADATA_KEY: &str = "seqmill";
/// The version of that record.
const METADATA_VERSION: u32 = 1;
/// A batch of this many tokens stays in the cache until it is encoded.
const BATCH_TOKENS: usize = 1 << 16;
/// Tokens and labels, and a copy of them on their way into a part.
const BATCH_BYTES_PER_TOKEN: usize = 16;
/// What the buffers of all threads may take together.
const BUFFER_BYTES: usize = 128 << 20;

/// The formats that examples are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// One JSON object a line.
    JsonLines,
    /// Two columns of space-separated integers, under a header.
    Csv,
    /// The CSV that the trainers of `jopetty/word-problem` read: `seed,input,target`.
    WordProblem,
    /// Two columns of lists.
    Parquet,
    /// Padded NumPy arrays, and the length of each row.
    Npz,
}

impl Format {
    /// The format with this name or file extension, in any letter case.
    pub fn named(name: &str) -> Result<Self> {
        Ok(match name.to_ascii_lowercase().as_str() {
            "jsonl" | "json" | "ndjson" => Self::JsonLines,
            "csv" => Self::Csv,
            "word-problem" => Self::WordProblem,
            "parquet" | "pq" => Self::Parquet,
            "npz" => Self::Npz,
            _ => bail!("unknown format {name:?}; the formats are jsonl, csv, parquet, npz, word-problem"),
        })
    }

    /// The format that a file's extension names. With no file or no extension, it is JSON Lines.
    pub fn of_path(path: Option<&Path>) -> Result<Self> {
        match path.and_then(|path| Some((path, path.extension()?))) {
            Some((path, extension)) => {
                Self::named(&extension.to_string_lossy()).map_err(|error| error.at(path.display()))
            }
            None => Ok(Self::JsonLines),
        }
    }

    /// Whether people can read it, and it can go on without end.
    pub(crate) fn is_text(self) -> bool {
        !matches!(self, Self::Parquet | Self::Npz)
    }
}

/// Which examples to write, and how. The bytes do not depend on `threads`.
#[derive(Clone, Debug)]
pub struct Generation {
    /// The task.
    pub task: Task,
    /// The format.
    pub format: Format,
    /// The first index.
    pub start: u64,
    /// How many indices, before sharding. None is all that the task has, or else endless, which a regular file cannot be.
    pub size: Option<u64>,
    /// The share of those indices to keep.
    pub shard: Shard,
    /// The integer type in Parquet and `.npz`.
    pub dtype: Dtype,
    /// How many threads to use. None is one for each core.
    pub threads: Option<usize>,
}

/// Hears how many more rows are written. An error stops the run.
type Progress<'a> = &'a mut dyn FnMut(u64) -> Result<()>;

impl Generation {
    /// All examples from index 0 on, as `int32`.
    pub fn new(task: Task, format: Format) -> Self {
        Self { task, format, start: 0, size: None, shard: Shard::WHOLE, dtype: Dtype::Int32, threads: None }
    }

    /// Draws each example again until its input is new, if that is `wanted`.
    ///
    /// By default it is for [`Format::WordProblem`] alone, whose trainers split the file themselves.
    pub fn unique(mut self, wanted: Option<bool>) -> Result<Self> {
        // A task with a count repeats nothing already.
        if wanted.unwrap_or(self.format == Format::WordProblem) && self.task.count().is_none() {
            let Some(size) = self.size else { bail!("unique examples need a size") };
            self.task = self.task.unique(self.start.saturating_add(size))?;
        }
        Ok(self)
    }

    /// The indices of the rows.
    pub fn indices(&self) -> Result<Indices> {
        let end = self.task.count().unwrap_or(u64::MAX);
        let size = self.size.unwrap_or(end.saturating_sub(self.start));
        if self.task.count().is_some() && self.start.saturating_add(size) > end {
            bail!("start plus size is past the {end} examples that the task has");
        }
        Indices::new(self.start, size, self.shard)
    }

    /// Writes the rows and finishes `output`. `progress` hears how many more are written, and may stop the run.
    pub fn write(&self, mut output: Output, mut progress: impl FnMut(u64) -> Result<()>) -> Result<()> {
        let (indices, width) = (self.indices()?, self.task.width() as u64);
        self.task.check_dtype(self.dtype)?;
        match self.size.or(self.task.count()) {
            None if output.is_file() || !self.format.is_text() => {
                bail!("a file needs a size; only text on standard output can be endless")
            }
            Some(size) if indices.count().saturating_mul(width) > MAX_TOKENS => bail!(
                "size {size} at length {width} is past the limit of 100 billion tokens a run; use shards"
            ),
            Some(_) => self.task.expect(indices.count()),
            None => {}
        }
        let source = Source { task: &self.task, indices, threads: threads::count(self.threads)? };
        match self.format {
            Format::JsonLines => text::write(&source, &text::JSON_LINES, &mut output, &mut progress),
            Format::Csv => text::write(&source, &text::CSV, &mut output, &mut progress),
            Format::WordProblem => {
                let seed = format!("{},", self.task.examples().seed);
                text::write(&source, &text::word_problem(&seed), &mut output, &mut progress)
            }
            Format::Parquet => {
                parquet::write(&source, self.dtype, &self.metadata(), &mut output, &mut progress)
            }
            Format::Npz => npz::write(&source, self.dtype, &self.metadata(), &mut output, &mut progress),
        }?;
        output.finish()
    }

    /// All that it takes to make the file again.
    fn metadata(&self) -> Value {
        let mut options = self.task.config();
        json!({
            "format_version": METADATA_VERSION,
            "stream_version": STREAM_VERSION,
            "task": options.shift_remove("name"),
            "seed": options.shift_remove("seed"),
            "options": options,
            "start": self.start,
            "size": self.size,
            "shard": self.shard.to_string(),
            "dtype": self.dtype.name(),
        })
    }
}

/// The rows of one run.
struct Source<'a> {
    task: &'a Task,
    indices: Indices,
    threads: usize,
}

impl Source<'_> {
    /// Encodes the rows in parts of about `tokens` tokens, on several threads, and takes them in order.
    ///
    /// A part takes at most `bytes_per_token`. `take` also gets its number of rows.
    fn in_parts<Part: Default + Send>(
        &self,
        tokens: usize,
        bytes_per_token: usize,
        encode: impl Fn(Indices, &mut Part) -> Result<()> + Sync,
        mut take: impl FnMut(&mut Part, u64) -> Result<()>,
    ) -> Result<()> {
        let rows = self.rows_in(tokens);
        let batch_bytes = self.batch_rows().min(rows) as usize * self.task.width() * BATCH_BYTES_PER_TOKEN;
        let part_bytes = rows as usize * self.task.width() * bytes_per_token + batch_bytes;
        threads::in_order(
            self.threads.min(BUFFER_BYTES / 2 / part_bytes),
            self.indices.count().div_ceil(rows),
            |part, (buffer, count): &mut (Part, u64)| {
                let indices = self.indices.part(part * rows, rows);
                *count = indices.count();
                encode(indices, buffer)
            },
            |(buffer, count)| take(buffer, *count),
        )
    }

    /// Generates a part in batches that stay in the cache.
    fn in_batches<T: Id>(
        &self,
        indices: Indices,
        batch: &mut Batch<T>,
        mut encode: impl FnMut(&Batch<T>) -> Result<()>,
    ) -> Result<()> {
        let rows = self.batch_rows();
        (0..indices.count()).step_by(rows as usize).try_for_each(|place| {
            self.task.refill(batch, indices.part(place, rows), 1)?;
            encode(batch)
        })
    }

    /// Sixteen rows fill the kernel's lanes, which matters more than the cache.
    fn batch_rows(&self) -> u64 {
        self.rows_in(BATCH_TOKENS).next_multiple_of(16)
    }

    fn rows_in(&self, tokens: usize) -> u64 {
        (tokens / self.task.width()).max(1) as u64
    }
}
