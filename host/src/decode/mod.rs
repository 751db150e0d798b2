//! Turns delimited text with base64 columns into Arrow batches. See `docs/decoding.md`.
//!
//! ```
//! use seqmill::decode::{Decoder, Options};
//!
//! let options = Options { base64: vec!["2:float32".parse()?], ..Options::default() };
//! let mut decoder = Decoder::new(&b"cat\tAACAPw==\n"[..], "features", &options)?;
//! let batch = decoder.next_batch(|dropped| eprintln!("{dropped}"))?.unwrap();
//! assert_eq!((batch.num_rows(), batch.num_columns()), (1, 2));
//! # Ok::<(), seqmill::Error>(())
//! ```

mod column;
mod layout;
mod options;
mod table;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::{iter, thread};

use arrow_array::RecordBatch;
pub use options::{Dtype, Options, Payload};

use self::column::Column;
use self::table::{Splitter, Table, is_blank};
use crate::error::{bail, io_at};
use crate::formats::ahead;
use crate::formats::rows::Writer;
use crate::text::Cleaner;
use crate::{Error, Result};

/// Decodes a table, about a megabyte at a time.
pub struct Decoder<'a> {
    table: Table<'a>,
    splitter: Splitter,
    columns: Vec<Column>,
    cleaner: Cleaner,
    max_errors: u64,
    /// The records at the start of the table's block that are not data.
    to_skip: usize,
    done: bool,
}

impl<'a> Decoder<'a> {
    /// Opens `path`, or standard input for none or `-`.
    pub fn open(path: Option<&Path>, options: &Options) -> Result<Self> {
        match path.filter(|path| *path != "-") {
            None => Self::new(io::stdin(), "standard input", options),
            Some(path) => {
                let name = path.display().to_string();
                Self::new(File::open(path).map_err(|cause| io_at(&name, cause))?, &name, options)
            }
        }
    }

    /// Reads the start of `input` to find its columns. `name` is for messages, and may end in `.csv`.
    pub fn new(input: impl Read + Send + 'a, name: &str, options: &Options) -> Result<Self> {
        let start = || -> Result<Self> {
            let (table, mut splitter) = Table::open(Box::new(input), name, options.delimiters.as_deref())?;
            let (columns, to_skip) = layout::columns(&table, &mut splitter, options)?;
            let (cleaner, max_errors) = (Cleaner::new(options.max_errors), options.max_errors);
            Ok(Self { table, splitter, columns, cleaner, max_errors, to_skip, done: false })
        };
        start().map_err(|error| error.at(name))
    }

    /// The next batch, which may have no rows. There is always a first one, and none after an error.
    ///
    /// `dropped` hears the line and cause of each bad record that the options allow.
    pub fn next_batch(&mut self, mut dropped: impl FnMut(Error)) -> Result<Option<RecordBatch>> {
        if self.done {
            return Ok(None);
        }
        self.done = true;
        let mut fields = Vec::new();
        for (record, text) in self.table.records().enumerate().skip(self.to_skip) {
            let added = self.splitter.split(text, &mut fields, |fields| add(&mut self.columns, fields));
            let Err(error) = added else { continue };
            let error = error.at(format_args!("{}: line {}", self.table.name, self.table.line_of(record)));
            match self.cleaner.count(1) {
                Ok(()) => dropped(error),
                Err(_) if self.max_errors == 0 => return Err(error),
                Err(too_many) => bail!("{error} ({too_many})"),
            }
        }
        let columns =
            self.columns.iter_mut().map(|column| Ok((column.name.clone(), column.finish()?, false)));
        let batch = RecordBatch::try_from_iter_with_nullable(columns.collect::<Result<Vec<_>>>()?)?;
        self.to_skip = 0;
        self.done = !self.table.advance().map_err(|error| error.at(&self.table.name))?;
        Ok(Some(batch))
    }

    /// Decodes the rest on another thread while this one writes it, and finishes the file.
    ///
    /// After each batch, `written` hears its number of rows and the bad records dropped since the one
    /// before. It can stop the work with an error.
    pub fn write_to(
        mut self,
        mut writer: Writer,
        mut written: impl FnMut(u64, Vec<Error>) -> Result<()>,
    ) -> Result<()> {
        thread::scope(|scope| -> Result<()> {
            let decoded = iter::from_fn(move || {
                let mut dropped = Vec::new();
                let batch = self.next_batch(|error| dropped.push(error)).transpose()?;
                Some((batch, dropped))
            });
            ahead(scope, decoded).try_for_each(|(batch, dropped)| {
                let rows = batch.and_then(|batch| writer.write_batch(&batch).map(|()| batch.num_rows()));
                written(*rows.as_ref().unwrap_or(&0) as u64, dropped)?;
                rows.map(drop)
            })
        })?;
        writer.finish()
    }
}

/// Adds a record to all the columns, or to none.
fn add(columns: &mut [Column], fields: &[&[u8]]) -> Result<()> {
    if fields.iter().all(|field| is_blank(field)) {
        return Ok(());
    }
    if !fields.get(columns.len()..).is_some_and(|extra| extra.iter().all(|field| is_blank(field))) {
        bail!("expected {} fields, found {}", columns.len(), fields.len());
    }
    for (number, field) in fields[..columns.len()].iter().enumerate() {
        if let Err(error) = columns[number].push(field) {
            columns[..number].iter_mut().for_each(Column::pop);
            return Err(error.at(&columns[number].name));
        }
    }
    Ok(())
}
