use std::io::{BufWriter, IntoInnerError};
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{Field, Schema, SchemaRef};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::{ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves};
use parquet::basic::Compression;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;

use super::lists::{PackedLists, Page};
use crate::{Output, Result};

const GROUP_BYTES: usize = 32 << 20;
const GROUP_ROWS: usize = 1 << 20;

pub struct ParquetWriter {
    pub schema: SchemaRef,
    /// The library hands over 8 KiB at a time.
    file: SerializedFileWriter<BufWriter<Output>>,
    factory: ArrowRowGroupWriterFactory,
    /// The columns of the open row group, if it has `rows`.
    group: Vec<Column>,
    rows: usize,
}

enum Column {
    Packed(PackedLists),
    /// Arrow's writer for each leaf.
    General(Vec<ArrowColumnWriter>),
}

impl ParquetWriter {
    /// Starts a file with the metadata of `schema`, which `metadata` adds to or replaces.
    pub fn new(output: Output, mut schema: Schema, metadata: &[(String, String)]) -> Result<Self> {
        // The record of how `generate` made a file is not true of another file made from it.
        schema.metadata.remove(crate::generate::METADATA_KEY);
        schema.metadata.extend(metadata.iter().cloned());
        let pairs = schema.metadata.iter().map(|(key, value)| KeyValue::new(key.clone(), value.clone()));
        // A page index would have to cover the packed columns too.
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_statistics_enabled(EnabledStatistics::Chunk)
            .set_offset_index_disabled(true)
            .set_key_value_metadata(Some(pairs.collect()));
        let (schema, output) = (Arc::new(schema), BufWriter::with_capacity(256 << 10, output));
        let writer = ArrowWriter::try_new(output, schema.clone(), Some(properties.build()))?;
        let (file, factory) = writer.into_serialized_writer()?;
        Ok(Self { schema, file, factory, group: Vec::new(), rows: 0 })
    }

    pub fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        if batch.num_rows() == 0 {
            return Ok(());
        }
        let pages = match self.pages(batch) {
            Some(pages) => pages,
            None => self.next_group(batch)?,
        };
        let arrays = self.schema.fields().iter().zip(batch.columns());
        for ((column, page), (field, array)) in self.group.iter_mut().zip(pages).zip(arrays) {
            column.write(field, array, page)?;
        }
        self.rows += batch.num_rows();
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        self.close_group()?;
        self.file.into_inner()?.into_inner().map_err(IntoInnerError::into_error)?.finish()
    }

    /// A page for each packed column, or none if the open group cannot take the batch.
    fn pages(&mut self, batch: &RecordBatch) -> Option<Vec<Option<Page>>> {
        let bytes: usize = self.group.iter().map(Column::bytes).sum();
        if !(1..GROUP_ROWS).contains(&self.rows) || bytes >= GROUP_BYTES {
            return None;
        }
        let pages = self.group.iter_mut().zip(batch.columns()).map(|(column, array)| match column {
            Column::Packed(lists) => lists.page(array).map(Some),
            Column::General(_) => Some(None),
        });
        pages.collect()
    }

    /// Opens a group that packs each column of `batch` that it can, and returns their pages.
    fn next_group(&mut self, batch: &RecordBatch) -> Result<Vec<Option<Page>>> {
        self.close_group()?;
        let descriptors = self.file.schema_descr();
        let writers = self.factory.create_column_writers(self.file.flushed_row_groups().len())?;
        let (mut writers, mut pages) = (writers.into_iter().enumerate().peekable(), Vec::new());
        for (root, array) in batch.columns().iter().enumerate() {
            let next = || writers.next_if(|(leaf, _)| descriptors.get_column_root_idx(*leaf) == root);
            let (leaves, general): (Vec<_>, Vec<_>) = std::iter::from_fn(next).unzip();
            let mut lists = leaves.first().map(|&leaf| PackedLists::new(descriptors.column(leaf)));
            let page = lists.as_mut().and_then(|lists| lists.page(array));
            self.group
                .push(lists.filter(|_| page.is_some()).map_or(Column::General(general), Column::Packed));
            pages.push(page);
        }
        Ok(pages)
    }

    fn close_group(&mut self) -> Result<()> {
        let (columns, rows) = (std::mem::take(&mut self.group), std::mem::take(&mut self.rows));
        if rows == 0 {
            return Ok(());
        }
        let mut group = self.file.next_row_group()?;
        for column in columns {
            match column {
                Column::Packed(lists) => lists.append_to(&mut group, rows)?,
                Column::General(leaves) => {
                    leaves.into_iter().try_for_each(|leaf| leaf.close()?.append_to_row_group(&mut group))?;
                }
            }
        }
        group.close()?;
        Ok(())
    }
}

impl Column {
    fn bytes(&self) -> usize {
        match self {
            Self::Packed(lists) => lists.bytes(),
            Self::General(leaves) => leaves.iter().map(ArrowColumnWriter::get_estimated_total_bytes).sum(),
        }
    }

    fn write(&mut self, field: &Field, array: &ArrayRef, page: Option<Page>) -> Result<()> {
        match self {
            Self::Packed(lists) => lists.add(page.expect("a packed column has a page")),
            Self::General(writers) => {
                let leaves = compute_leaves(field, array)?;
                Ok(writers.iter_mut().zip(&leaves).try_for_each(|(writer, leaf)| writer.write(leaf))?)
            }
        }
    }
}
