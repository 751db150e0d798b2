//! Examples as a Parquet file. Each thread encodes whole row groups.

use std::io::Write;
use std::sync::Arc;

use parquet::basic::Encoding;
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::errors::ParquetError;
use parquet::file::metadata::{
    ColumnChunkMetaData, FileMetaData, KeyValue, ParquetMetaData, ParquetMetaDataWriter, RowGroupMetaData,
};
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::{ColumnDescPtr, SchemaDescriptor};
use serde_json::Value;

use super::{METADATA_KEY, Progress, Source, pages};
use crate::tasks::{Batch, Dtype, Indices};
use crate::{Error, Output, Result};

const GROUP_TOKENS: usize = 1 << 22;
const MAGIC: &[u8] = b"PAR1";

pub(super) fn write(
    source: &Source,
    dtype: Dtype,
    metadata: &Value,
    output: &mut Output,
    progress: Progress,
) -> Result<()> {
    let schema = Arc::new(schema(dtype));
    let (mut offset, mut groups) = (MAGIC.len(), Vec::new());
    output.write_all(MAGIC)?;
    let dictionaries = Dictionaries::of(source);
    source.in_parts(
        GROUP_TOKENS,
        dictionaries.map_or(2 * if dtype == Dtype::Int64 { 8 } else { 4 }, Dictionaries::bytes_per_token)
            + 8usize.div_ceil(source.task.width()),
        |indices, group: &mut Group| match dictionaries {
            Some(dictionaries) => group.encode_packed(source, indices, dtype, dictionaries),
            None => group.encode_plain(source, indices, dtype),
        },
        |group, rows| {
            let (start, mut columns) = (offset, Vec::new());
            for (chunk, column) in group.chunks.iter().zip(schema.columns()) {
                columns.push(chunk.describe(column.clone(), offset).map_err(Error::invalid)?);
                output.write_all(&chunk.bytes)?;
                offset += chunk.bytes.len();
            }
            let group = RowGroupMetaData::builder(schema.clone()).set_column_metadata(columns);
            let group = group.set_num_rows(rows as i64).set_total_byte_size((offset - start) as i64);
            groups.push(group.set_file_offset(start as i64).build().map_err(Error::invalid)?);
            progress(rows)
        },
    )?;

    let record = vec![KeyValue::new(METADATA_KEY.into(), metadata.to_string())];
    let rows = source.indices.count() as i64;
    let file = FileMetaData::new(1, rows, Some("seqmill".into()), Some(record), schema, None);
    let mut footer = Vec::new();
    ParquetMetaDataWriter::new(&mut footer, &ParquetMetaData::new(file, groups))
        .finish()
        .map_err(Error::invalid)?;
    Ok(output.write_all(&footer)?)
}

/// What Arrow writes for two columns of lists.
fn schema(dtype: Dtype) -> SchemaDescriptor {
    let element = match dtype {
        Dtype::Uint8 => "int32 element (INTEGER(8,false))",
        Dtype::Uint16 => "int32 element (INTEGER(16,false))",
        Dtype::Int32 => "int32 element",
        Dtype::Int64 => "int64 element",
    };
    let list =
        |name| format!("optional group {name} (LIST) {{ repeated group list {{ optional {element}; }} }}");
    let message = format!("message schema {{ {} {} }}", list("input_ids"), list("label_ids"));
    SchemaDescriptor::new(Arc::new(parse_message_type(&message).expect("the schema is valid")))
}

/// The last place in the dictionary of the tokens, and in that of the labels, where the ignored label stands.
#[derive(Clone, Copy)]
struct Dictionaries([u16; 2]);

impl Dictionaries {
    /// None if they would be too large, or larger than the values that they shorten.
    fn of(source: &Source) -> Option<Self> {
        let task = source.task;
        let values = source.indices.count().saturating_mul(task.width() as u64);
        let worthwhile = values >= 4 * u64::from(task.n_tokens().max(task.n_labels()));
        (worthwhile && task.check_dtype(Dtype::Uint16).is_ok())
            .then_some(Self([(task.n_tokens() - 1) as u16, task.n_labels() as u16]))
    }

    fn bytes_per_token(self) -> usize {
        self.0.iter().map(|&last| if last < 256 { 1 } else { 2 }).sum()
    }
}

/// A row group, and the buffers that encoding it needs.
#[derive(Default)]
struct Group {
    chunks: [Chunk; 2],
    narrow: Batch<u16>,
    wide: Batch<i32>,
    unpadded: Vec<u16>,
}

impl Group {
    fn encode_packed(
        &mut self,
        source: &Source,
        indices: Indices,
        dtype: Dtype,
        last: Dictionaries,
    ) -> Result<()> {
        let ids = [source.task.n_tokens(), source.task.n_labels()];
        for ((chunk, last), ids) in self.chunks.iter_mut().zip(last.0).zip(ids) {
            chunk.clear();
            chunk.add_dictionary((0..=last.into()).map(|id| if id < ids.into() { id } else { -1 }), dtype)?;
        }
        source.in_batches(indices, &mut self.narrow, |batch| {
            for ((chunk, last), padded) in
                self.chunks.iter_mut().zip(last.0).zip([&batch.tokens, &batch.labels])
            {
                self.unpadded.clear();
                rows(padded, batch).for_each(|row| self.unpadded.extend_from_slice(row));
                chunk.add_data(&batch.lengths, Encoding::RLE_DICTIONARY, |page| {
                    pages::packed(&self.unpadded, last, page);
                })?;
            }
            Ok(())
        })
    }

    fn encode_plain(&mut self, source: &Source, indices: Indices, dtype: Dtype) -> Result<()> {
        self.chunks.iter_mut().for_each(Chunk::clear);
        source.in_batches(indices, &mut self.wide, |batch| {
            for (chunk, padded) in self.chunks.iter_mut().zip([&batch.tokens, &batch.labels]) {
                chunk.add_data(&batch.lengths, Encoding::PLAIN, |page| {
                    rows(padded, batch)
                        .for_each(|row| pages::plain(row.iter().map(|&id| id.into()), dtype, page));
                })?;
            }
            Ok(())
        })
    }
}

fn rows<'a, T>(padded: &'a [T], batch: &'a Batch<T>) -> impl Iterator<Item = &'a [T]> {
    padded.chunks(batch.width).zip(&batch.lengths).map(|(row, &length)| &row[..length as usize])
}

/// The pages of one column in one row group.
#[derive(Default)]
struct Chunk {
    bytes: Vec<u8>,
    dictionary_size: usize,
    values: i64,
}

impl Chunk {
    fn clear(&mut self) {
        self.bytes.clear();
        (self.dictionary_size, self.values) = (0, 0);
    }

    fn add_dictionary(&mut self, ids: impl Iterator<Item = i64> + Clone, dtype: Dtype) -> Result<()> {
        let (mut page, num_values) = (Vec::new(), ids.clone().count() as u32);
        pages::plain(ids, dtype, &mut page);
        self.add(Page::DictionaryPage {
            buf: page.into(),
            num_values,
            encoding: Encoding::PLAIN,
            is_sorted: false,
        })?;
        self.dictionary_size = self.bytes.len();
        Ok(())
    }

    fn add_data(
        &mut self,
        lengths: &[u32],
        encoding: Encoding,
        values: impl FnOnce(&mut Vec<u8>),
    ) -> Result<()> {
        let (mut page, num_values) = (Vec::new(), lengths.iter().sum());
        pages::levels(lengths, &mut page);
        values(&mut page);
        self.values += i64::from(num_values);
        self.add(Page::DataPage {
            buf: page.into(),
            num_values,
            encoding,
            def_level_encoding: Encoding::RLE,
            rep_level_encoding: Encoding::RLE,
            statistics: None,
        })
    }

    fn add(&mut self, page: Page) -> Result<()> {
        let (size, mut sink) = (page.buffer().len(), TrackedWrite::new(&mut self.bytes));
        SerializedPageWriter::new(&mut sink)
            .write_page(CompressedPage::new(page, size))
            .map_err(Error::invalid)?;
        Ok(sink.flush()?)
    }

    fn describe(&self, column: ColumnDescPtr, offset: usize) -> Result<ColumnChunkMetaData, ParquetError> {
        let has_dictionary = self.dictionary_size > 0;
        let mut encodings = vec![Encoding::PLAIN, Encoding::RLE];
        encodings.extend(has_dictionary.then_some(Encoding::RLE_DICTIONARY));
        ColumnChunkMetaData::builder(column)
            .set_encodings(encodings)
            .set_num_values(self.values)
            .set_total_compressed_size(self.bytes.len() as i64)
            .set_total_uncompressed_size(self.bytes.len() as i64)
            .set_dictionary_page_offset(has_dictionary.then_some(offset as i64))
            .set_data_page_offset((offset + self.dictionary_size) as i64)
            .build()
    }
}
