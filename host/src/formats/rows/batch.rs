use std::sync::Arc;

use arrow_array::builder::LargeStringBuilder;
use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, LargeStringArray, RecordBatch, RecordBatchOptions, UInt64Array};
use arrow_buffer::ScalarBuffer;
use arrow_schema::{DataType, Field, Schema};

use super::excerpt;
use crate::error::bail;
use crate::{Error, Result};

/// What the array of a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    /// The values themselves.
    Typed,
    /// The text of JSON values, and a null where a row lacks the key.
    Json,
    /// CSV cells with their quotes, from a file with this separator.
    Csv(u8),
}

/// A batch of rows that knows where each came from.
#[derive(Clone, Debug)]
pub struct Rows {
    pub(super) batch: RecordBatch,
    pub(super) encodings: Vec<Encoding>,
    /// The encoding of the columns that the file gave.
    origin: Encoding,
    file: Arc<str>,
    /// The line or row number of each row, from 1.
    numbers: ScalarBuffer<u64>,
}

impl Rows {
    pub(super) fn from_text(
        columns: Vec<(String, LargeStringBuilder)>,
        origin: Encoding,
        file: Arc<str>,
        numbers: Vec<u64>,
    ) -> Result<Self> {
        let (fields, arrays): (Vec<_>, Vec<_>) = (columns.into_iter())
            .map(|(name, mut cells)| {
                (Field::new(name, DataType::LargeUtf8, true), Arc::new(cells.finish()) as _)
            })
            .unzip();
        let batch = batch_of(Schema::new(fields), arrays, numbers.len())?;
        Ok(Self {
            encodings: vec![origin; batch.num_columns()],
            batch,
            origin,
            file,
            numbers: numbers.into(),
        })
    }

    pub(super) fn from_parquet(batch: RecordBatch, file: Arc<str>, first: u64) -> Self {
        let numbers = (first..first + batch.num_rows() as u64).collect();
        let encodings = vec![Encoding::Typed; batch.num_columns()];
        Self { batch, encodings, origin: Encoding::Typed, file, numbers }
    }

    /// `count` rows of `file` from number `first` on, to which columns are yet to be added.
    #[cfg(feature = "cli")]
    pub(crate) fn without_columns(file: &str, first: u64, count: usize) -> Result<Self> {
        Ok(Self::from_parquet(batch_of(Schema::empty(), Vec::new(), count)?, file.into(), first))
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.numbers.is_empty()
    }

    /// About how many of these rows make a batch of the size that a reader yields.
    #[cfg(feature = "cli")]
    pub(crate) fn rows_per_batch(&self) -> usize {
        (super::reader::BATCH_BYTES / (self.batch.get_array_memory_size() / self.len().max(1)).max(8)).max(1)
    }

    /// Where a row came from: `file:line`, or `file, row N` in Parquet. Both count from 1.
    pub fn place(&self, row: usize) -> String {
        match self.origin {
            Encoding::Typed => format!("{}, row {}", self.file, self.numbers[row]),
            _ => format!("{}:{}", self.file, self.numbers[row]),
        }
    }

    /// The names of the columns, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.batch.schema_ref().fields().iter().map(|field| field.name().as_str())
    }

    /// The value of a key in a Parquet file's metadata.
    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.batch.schema_ref().metadata.get(key).map(String::as_str)
    }

    /// Whether the column exists. In a CSV header, letter case and surrounding space do not matter.
    pub fn has(&self, name: &str) -> bool {
        !self.matches(name).is_empty()
    }

    /// The Arrow type of a column, unless it is missing or was read from text.
    pub fn data_type(&self, name: &str) -> Option<&DataType> {
        let column = self.find(name).ok()?;
        (self.encodings[column] == Encoding::Typed).then(|| self.batch.column(column).data_type())
    }

    /// Replaces a column where it stands, or appends it. `values` has one element for each row.
    pub fn set(&mut self, name: &str, values: ArrayRef) -> Result<()> {
        let schema = self.batch.schema();
        let (mut fields, mut arrays) = (schema.fields().to_vec(), self.batch.columns().to_vec());
        let mut encodings = self.encodings.clone();
        if self.has(name) {
            let column = self.find(name)?;
            let field = Field::clone(&fields[column]).with_data_type(values.data_type().clone());
            let nullable = field.is_nullable() || values.is_nullable();
            fields[column] = field.with_nullable(nullable).into();
            (arrays[column], encodings[column]) = (values, Encoding::Typed);
        } else {
            fields.push(Field::new(name, values.data_type().clone(), true).into());
            arrays.push(values);
            encodings.push(Encoding::Typed);
        }
        self.batch =
            batch_of(Schema::new_with_metadata(fields, schema.metadata.clone()), arrays, self.len())?;
        self.encodings = encodings;
        Ok(())
    }

    /// The rows at `indices`, in that order and with repeats.
    ///
    /// # Panics
    ///
    /// If an index is past the last row.
    pub fn take(&self, indices: &[usize]) -> Result<Self> {
        let numbers = indices.iter().map(|&row| self.numbers[row]).collect();
        let indices = UInt64Array::from_iter_values(indices.iter().map(|&row| row as u64));
        let arrays = arrow_select::take::take_arrays(self.batch.columns(), &indices, None)?;
        let batch = batch_of(Schema::clone(self.batch.schema_ref()), arrays, indices.len())?;
        Ok(Self { batch, numbers, ..self.clone() })
    }

    fn matches(&self, name: &str) -> Vec<usize> {
        let positions = |fits: &dyn Fn(&str) -> bool| -> Vec<usize> {
            self.names().enumerate().filter(|(_, other)| fits(other)).map(|(column, _)| column).collect()
        };
        let exact = positions(&|other| other == name);
        if exact.is_empty() && matches!(self.origin, Encoding::Csv(_)) {
            return positions(&|other| other.trim().to_lowercase() == name.trim().to_lowercase());
        }
        exact
    }

    pub(super) fn find(&self, name: &str) -> Result<usize> {
        let place = || if self.is_empty() { self.file.to_string() } else { self.place(0) };
        match self.matches(name)[..] {
            [column] => Ok(column),
            [] => {
                let names: Vec<_> = self.names().take(50).map(excerpt).collect();
                let hint = match self.origin {
                    Encoding::Csv(_) => " (remove any title above the header)",
                    _ => "",
                };
                let names = if names.is_empty() { "none".into() } else { names.join(", ") };
                bail!("{}: there is no column {}; the columns are {names}{hint}", place(), excerpt(name))
            }
            _ => bail!("{}: more than one column is called {}", self.file, excerpt(name)),
        }
    }

    pub(super) fn name(&self, column: usize) -> &str {
        self.batch.schema_ref().field(column).name()
    }

    /// The cells of a column that was read from text.
    pub(super) fn cells(&self, column: usize) -> &LargeStringArray {
        self.batch.column(column).as_string()
    }

    /// Puts the row and the column before the cause of an error.
    pub(super) fn at(&self, row: usize, column: usize, error: Error) -> Error {
        error.at(format_args!("{}: column {}", self.place(row), excerpt(self.name(column))))
    }
}

impl From<RecordBatch> for Rows {
    /// Rows that came from no file.
    fn from(batch: RecordBatch) -> Self {
        Self::from_parquet(batch, "the batch".into(), 1)
    }
}

/// A batch that may have rows and no columns.
pub(super) fn batch_of(schema: Schema, arrays: Vec<ArrayRef>, rows: usize) -> Result<RecordBatch> {
    let options = RecordBatchOptions::new().with_row_count(Some(rows));
    Ok(RecordBatch::try_new_with_options(schema.into(), arrays, &options)?)
}
