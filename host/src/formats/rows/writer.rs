use std::io::Write;
use std::path::Path;

use arrow_array::{ArrayRef, RecordBatch, new_null_array};
use arrow_schema::{Field, Schema};
use foldhash::HashMap;

use super::batch::{Encoding, batch_of};
use super::parquet::ParquetWriter;
use super::typing::{self, Kind};
use super::{Format, Rows, csv, excerpt, json, render, usual_separator};
use crate::error::bail;
use crate::{Error, Output, Result};

/// Text goes out in blocks of this size, which stay in the cache.
const BLOCK: usize = 256 << 10;

/// Writes rows to a file that appears only once [`finish`](Self::finish) succeeds.
///
/// In CSV and Parquet the first batch settles the columns, and in Parquet their types. A later
/// value that does not fit them is an error.
pub struct Writer {
    format: Format,
    separator: u8,
    metadata: Vec<(String, String)>,
    /// The output, until Parquet's writer takes it over.
    output: Option<Output>,
    parquet: Option<ParquetWriter>,
    /// The columns of the first batch, and what their cells stand for if they are CSV.
    columns: Option<Vec<(String, Kind)>>,
    text: Vec<u8>,
}

impl Writer {
    /// Creates `path`, or writes to standard output for none or `-`.
    ///
    /// Without a `format`, the extension tells it, and standard output takes JSON Lines. A `.tsv`
    /// file is separated by tabs.
    pub fn create(path: Option<&Path>, format: Option<Format>) -> Result<Self> {
        let format = Format::choose(path, format)?;
        Ok(Self { separator: usual_separator(path), ..Self::new(Output::create(path)?, format) })
    }

    /// Writes to an output that is already open.
    pub fn new(output: Output, format: Format) -> Self {
        let (metadata, parquet, columns, text) = Default::default();
        Self { format, separator: b',', metadata, output: Some(output), parquet, columns, text }
    }

    /// Records a key and its value, if the format is Parquet.
    #[must_use]
    pub fn with_metadata(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.metadata.push((key.into(), value.into()));
        self
    }

    /// Writes a plain Arrow batch. The text formats hold its bytes as base64.
    pub fn write_batch(&mut self, batch: &RecordBatch) -> Result<()> {
        self.write(&batch.clone().into())
    }

    /// Lets `rows` settle the columns and their types in place of the first batch, and writes none of them.
    pub fn start_like(&mut self, rows: &Rows) -> Result<()> {
        if self.columns.is_none() {
            self.start(rows)?;
        }
        Ok(())
    }

    /// Writes the rows.
    pub fn write(&mut self, rows: &Rows) -> Result<()> {
        self.start_like(rows)?;
        match self.format {
            Format::JsonLines => self.write_json(rows),
            Format::Csv => self.write_csv(rows),
            Format::Parquet => self.write_parquet(rows),
        }
    }

    /// Completes the file and gives it its name. Dropping a writer without this discards the file.
    pub fn finish(mut self) -> Result<()> {
        if self.columns.is_none() {
            self.write_batch(&RecordBatch::new_empty(Schema::empty().into()))?;
        }
        match self.parquet.take() {
            Some(writer) => writer.finish(),
            None => self.output.ok_or_else(failed_before)?.finish(),
        }
    }

    fn start(&mut self, rows: &Rows) -> Result<()> {
        // A reader would take a nameless last column for padding, and then the first row for the header.
        if self.format == Format::Csv && !rows.is_empty() && rows.names().last().is_none_or(str::is_empty) {
            bail!("{}: CSV needs a last column that has a name; write JSON Lines", rows.place(0));
        }
        let mut seen = foldhash::HashSet::default();
        let mut columns = Vec::new();
        for (column, name) in rows.names().enumerate() {
            if self.format == Format::Csv {
                self.text.extend((column > 0).then_some(self.separator));
                csv::print_name(name, self.separator, &mut self.text)?;
            } else if !seen.insert(name) {
                bail!("more than one column is called {}", excerpt(name));
            }
            let converts = matches!(rows.encodings[column], Encoding::Csv(_)) && self.format != Format::Csv;
            columns.push((name.to_owned(), if converts { Kind::of(rows, column) } else { Kind::Text }));
        }
        self.text.extend((!self.text.is_empty()).then_some(b'\n'));
        self.columns = Some(columns);
        match self.output.take_if(|_| self.format == Format::Parquet) {
            Some(output) => {
                self.parquet = Some(ParquetWriter::new(output, self.schema(rows)?, &self.metadata)?)
            }
            None => self.write_lines(0, |_, _| Ok(()))?,
        }
        Ok(())
    }

    fn kind(&self, rows: &Rows, column: usize) -> Kind {
        let first = self.columns.as_ref().and_then(|columns| columns.get(column));
        first.filter(|(name, _)| name == rows.name(column)).map_or(Kind::Text, |(_, kind)| *kind)
    }

    /// For each column of the file, the column of `rows` that fills it.
    fn align(&self, rows: &Rows) -> Result<Vec<Option<usize>>> {
        let names = || self.columns.iter().flatten().map(|(name, _)| name.as_str());
        if names().eq(rows.names()) {
            return Ok((0..rows.encodings.len()).map(Some).collect());
        }
        let mut given: HashMap<_, _> = rows.names().zip(0..).collect();
        let sources = names().map(|name| given.remove(name)).collect();
        for column in (0..rows.encodings.len()).filter(|&column| given.contains_key(rows.name(column))) {
            if let Some(row) = (0..rows.len()).find(|&row| rows.batch.column(column).is_valid(row)) {
                let cause = "the first rows, which settle the columns, lack it; write JSON Lines";
                return Err(rows.at(row, column, Error::invalid(cause)));
            }
        }
        Ok(sources)
    }

    fn write_json(&mut self, rows: &Rows) -> Result<()> {
        let mut members = Vec::new();
        for (column, name) in rows.names().enumerate() {
            let mut key = Vec::new();
            json::print_string(name, &mut key);
            key.push(b':');
            members.push((key, render::as_json(rows, column, self.kind(rows, column))?));
        }
        self.write_lines(rows.len(), |row, text| {
            text.push(b'{');
            for (column, (key, print)) in members.iter_mut().enumerate() {
                let start = text.len();
                text.extend_from_slice(key);
                print(row, text).map_err(|error| rows.at(row, column, error))?;
                if text.len() == start + key.len() { text.truncate(start) } else { text.push(b',') }
            }
            text.pop_if(|last| *last == b',');
            text.push(b'}');
            Ok(())
        })
    }

    fn write_csv(&mut self, rows: &Rows) -> Result<()> {
        let separator = self.separator;
        let printer = |column| Ok((column, render::as_csv(rows, column, separator)?));
        let printers = self.align(rows)?.into_iter().map(|source| source.map(printer).transpose());
        let mut printers = printers.collect::<Result<Vec<_>>>()?;
        self.write_lines(rows.len(), |row, text| {
            let start = text.len();
            for (position, printer) in printers.iter_mut().enumerate() {
                text.extend((position > 0).then_some(separator));
                if let Some((column, print)) = printer {
                    print(row, text).map_err(|error| rows.at(row, *column, error))?;
                }
            }
            // Readers skip a row that looks empty.
            if text[start..].iter().all(|&byte| byte == separator || byte.is_ascii_whitespace()) {
                let end = text[start..].iter().position(|&byte| byte == separator);
                text.insert(end.map_or(text.len(), |length| start + length), b'"');
                text.insert(start, b'"');
            }
            Ok(())
        })
    }

    fn write_lines(
        &mut self,
        rows: usize,
        mut line: impl FnMut(usize, &mut Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        let output = self.output.as_mut().ok_or_else(failed_before)?;
        for row in 0..rows {
            line(row, &mut self.text)?;
            self.text.push(b'\n');
            if self.text.len() >= BLOCK {
                output.write_all(self.text.drain(..).as_slice())?;
            }
        }
        Ok(output.write_all(self.text.drain(..).as_slice())?)
    }

    fn write_parquet(&mut self, rows: &Rows) -> Result<()> {
        let schema = &self.parquet.as_ref().ok_or_else(failed_before)?.schema;
        let array = |(source, field): (Option<usize>, &Field)| -> Result<ArrayRef> {
            match source {
                None => Ok(new_null_array(field.data_type(), rows.len())),
                Some(column) if rows.encodings[column] == Encoding::Typed => {
                    Ok(rows.batch.column(column).clone())
                }
                Some(column) => typing::convert(rows, column, self.kind(rows, column), field.data_type()),
            }
        };
        let arrays = self.align(rows)?.into_iter().zip(schema.fields().iter().map(AsRef::as_ref)).map(array);
        let batch = batch_of(Schema::clone(schema), arrays.collect::<Result<_>>()?, rows.len())?;
        self.parquet.as_mut().ok_or_else(failed_before)?.write(&batch)
    }

    /// The schema of `rows`, with a type for each column that was read from text.
    fn schema(&self, rows: &Rows) -> Result<Schema> {
        let schema = rows.batch.schema_ref();
        if schema.fields().is_empty() && !rows.is_empty() {
            bail!("{}: Parquet cannot hold rows without columns", rows.place(0));
        }
        let fields = (0..rows.encodings.len()).map(|column| {
            let field = schema.field(column).clone();
            Ok(match rows.encodings[column] {
                Encoding::Typed => field,
                _ => field.with_data_type(typing::infer(rows, column, self.kind(rows, column))?),
            })
        });
        Ok(Schema::new_with_metadata(fields.collect::<Result<Vec<_>>>()?, schema.metadata.clone()))
    }
}

fn failed_before() -> Error {
    Error::invalid("an earlier write has failed")
}
