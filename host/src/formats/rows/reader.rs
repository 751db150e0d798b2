use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use super::csv::CsvReader;
use super::lines::Lines;
use super::parquet::ParquetReader;
use super::{Format, Rows, json, named, usual_separator};
use crate::Result;
use crate::error::io_at;
use crate::output::temporary_copy;

/// About how much memory a batch takes, unless a single row needs more.
pub(super) const BATCH_BYTES: usize = 256 << 10;
/// The first batch of text settles a writer's columns and types, so it is larger than suits the cache.
const FIRST_BYTES: usize = 4 << 20;

/// The rows of a file, in batches of at most a few megabytes.
///
/// A file without rows yields one empty batch, which has its columns. Nothing follows an error.
pub struct Reader {
    source: Source,
    started: bool,
    failed: bool,
}

enum Source {
    Json(Lines),
    Csv(CsvReader),
    Parquet(ParquetReader),
}

impl Reader {
    /// Opens `path`, or standard input for none or `-`.
    ///
    /// Without a `format`, the extension tells it, and standard input holds JSON Lines.
    pub fn open(path: Option<&Path>, format: Option<Format>) -> Result<Self> {
        let Some(file) = named(path) else {
            return Self::new(io::stdin(), "standard input", Format::choose(path, format)?);
        };
        let name = file.display().to_string();
        let input = File::open(file).map_err(|cause| io_at(&name, cause))?;
        match Format::choose(path, format)? {
            Format::Parquet if input.metadata()?.is_file() => {
                Ok(Self::of(Source::Parquet(ParquetReader::new(input, name.into())?)))
            }
            format => Self::new(input, &name, format),
        }
    }

    /// Reads any stream, which messages call `name`. Parquet is first copied to a temporary file.
    pub fn new(mut input: impl Read + Send + 'static, name: &str, format: Format) -> Result<Self> {
        let (separator, name) = (usual_separator(Some(name.as_ref())), Arc::from(name));
        Ok(Self::of(match format {
            Format::JsonLines => Source::Json(Lines::new(Box::new(input), name)),
            Format::Csv => Source::Csv(CsvReader::new(Lines::new(Box::new(input), name), separator)?),
            Format::Parquet => {
                let copy = temporary_copy(&[], &mut input).map_err(|cause| io_at(&name, cause))?;
                Source::Parquet(ParquetReader::new(copy, name)?)
            }
        }))
    }

    fn of(source: Source) -> Self {
        Self { source, started: false, failed: false }
    }

    /// In CSV, moves on to the header that has any of `columns`. Call it before reading.
    ///
    /// A title is up to 20 rows that start in the first column and fill fewer cells than the header. Without
    /// such a header the error names the first of `columns`. Other formats have no titles.
    pub fn skip_title(mut self, columns: &[&str]) -> Result<Self> {
        if let Source::Csv(reader) = &mut self.source {
            reader.skip_title(columns)?;
        }
        Ok(self)
    }

    /// All remaining rows as one batch.
    pub fn read_all(mut self) -> Result<Rows> {
        self.read(usize::MAX)
    }

    fn read(&mut self, budget: usize) -> Result<Rows> {
        match &mut self.source {
            Source::Json(lines) => json::read(lines, budget),
            Source::Csv(reader) => reader.read(budget),
            Source::Parquet(reader) => reader.read(budget == usize::MAX),
        }
    }
}

impl Iterator for Reader {
    type Item = Result<Rows>;

    fn next(&mut self) -> Option<Result<Rows>> {
        if self.failed {
            return None;
        }
        let first = !self.started;
        let rows = self.read(if first { FIRST_BYTES } else { BATCH_BYTES });
        (self.started, self.failed) = (true, rows.is_err());
        (first || !rows.as_ref().is_ok_and(Rows::is_empty)).then_some(rows)
    }
}
