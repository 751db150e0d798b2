//! Reads and writes Parquet through the `parquet` crate.

use std::cell::Cell;
use std::fs::File;
use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once};

use arrow_schema::{Schema, SchemaRef};
use arrow_select::concat::concat_batches;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder};
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::metadata::{KeyValue, RowGroupMetaData};
use parquet::file::properties::WriterProperties;

use super::batch::Rows;
use super::reader::BATCH_BYTES;
use crate::{Error, Output, Result};

pub(super) struct ParquetReader {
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
    thread_local!(static GUARDED: Cell<bool> = const { Cell::new(false) });
    static SILENCE: Once = Once::new();
    SILENCE.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !GUARDED.get() {
                report(panic);
            }
        }));
    });
    GUARDED.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(step));
    GUARDED.set(false);
    let result = result.unwrap_or_else(|_| Err(Error::invalid("the file is damaged")));
    result.map_err(|error| error.at(format_args!("{name}: cannot be read as Parquet")))
}

/// Starts a file with the metadata of `schema`, which `metadata` adds to or replaces.
pub(super) fn create(
    output: Output,
    schema: &Schema,
    metadata: &[(String, String)],
) -> Result<ArrowWriter<Output>> {
    let mut schema = schema.clone();
    // The record of how `generate` made a file is not true of another file made from it.
    schema.metadata.remove(crate::generate::METADATA_KEY);
    schema.metadata.extend(metadata.iter().cloned());
    let pairs = schema.metadata.iter().map(|(key, value)| KeyValue::new(key.clone(), value.clone()));
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_max_row_group_bytes(Some(32 << 20))
        .set_key_value_metadata(Some(pairs.collect()));
    Ok(ArrowWriter::try_new(output, Arc::new(schema), Some(properties.build()))?)
}

impl From<ParquetError> for Error {
    fn from(cause: ParquetError) -> Self {
        match cause {
            ParquetError::External(cause) => match cause.downcast::<io::Error>() {
                Ok(cause) => Self::Io(*cause),
                Err(cause) => Self::invalid(cause),
            },
            ParquetError::General(cause) => Self::Invalid(cause),
            cause => Self::invalid(cause),
        }
    }
}
