use std::cell::Cell;
use std::fs::File;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use arrow_schema::SchemaRef;
use arrow_select::concat::concat_batches;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder};
use parquet::file::metadata::RowGroupMetaData;

use crate::formats::rows::Rows;
use crate::formats::rows::reader::BATCH_BYTES;
use crate::{Error, Result};

thread_local!(static DECODING: Cell<bool> = const { Cell::new(false) });

pub struct ParquetReader {
    batches: ParquetRecordBatchReader,
    schema: SchemaRef,
    name: Arc<str>,
    rows_read: u64,
}

impl ParquetReader {
    pub fn new(file: File, name: Arc<str>) -> Result<Self> {
        let (batches, schema) = guarded(&name, || {
            let builder = ParquetRecordBatchReaderBuilder::try_new(file)?;
            let row_bytes = builder.metadata().row_groups().iter().map(row_bytes).max().unwrap_or(1);
            let schema = builder.schema().clone();
            Ok((builder.with_batch_size((BATCH_BYTES / row_bytes).clamp(1, 8192)).build()?, schema))
        })?;
        Ok(Self { batches, schema, name, rows_read: 0 })
    }

    /// Reads one batch, or all that are left.
    pub fn read(&mut self, all: bool) -> Result<Rows> {
        let batch = guarded(&self.name, || {
            let batches = self.batches.by_ref().take(if all { usize::MAX } else { 1 });
            // This also restores the file's metadata, which the batches lack.
            Ok(concat_batches(&self.schema, &batches.collect::<Result<Vec<_>, _>>()?)?)
        })?;
        let first = self.rows_read + 1;
        self.rows_read += batch.num_rows() as u64;
        Ok(Rows::from_parquet(batch, self.name.clone(), first))
    }
}

/// About how much memory a row of this group takes once it is decoded.
fn row_bytes(group: &RowGroupMetaData) -> usize {
    let columns = group.columns().iter().map(|column| {
        let text = column.unencoded_byte_array_data_bytes().unwrap_or(0);
        column.num_values().saturating_mul(8).max(column.uncompressed_size()).max(text)
    });
    (columns.fold(0, i64::saturating_add) / group.num_rows().max(1)).max(1) as usize
}

/// Runs a step of the decoder, which panics on some damaged files, and makes any failure an error.
fn guarded<T>(name: &str, step: impl FnOnce() -> Result<T>) -> Result<T> {
    DECODING.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(step));
    DECODING.set(false);
    let result = result.unwrap_or_else(|_| Err(Error::invalid("the file is damaged")));
    result.map_err(|error| error.at(format_args!("{name}: cannot be read as Parquet")))
}

/// Whether a panic on this thread would become an error.
#[cfg(feature = "cli")]
pub fn is_decoding() -> bool {
    DECODING.get()
}
