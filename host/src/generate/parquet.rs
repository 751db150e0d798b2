//! Examples as a Parquet file. Each thread encodes whole row groups.

use std::io::Write;
use std::sync::Arc;

use parquet::basic::Encoding;
use parquet::file::metadata::{
    FileMetaData, KeyValue, ParquetMetaData, ParquetMetaDataWriter, RowGroupMetaData,
};
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::SchemaDescriptor;
use serde_json::Value;

use super::{METADATA_KEY, Progress, Source};
use crate::formats::pages::{self, Chunk};
use crate::tasks::{Batch, Dtype, Id, Indices};
use crate::{Output, Result, with_dtype};

const GROUP_TOKENS: usize = 1 << 22;
const MAGIC: &[u8] = b"PAR1";
/// The definition level of an item that is present, in a list that is present and not empty.
const PRESENT: u8 = 3;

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
                columns.push(chunk.describe(column.clone(), offset)?);
                output.write_all(&chunk.bytes)?;
                offset += chunk.bytes.len();
            }
            let group = RowGroupMetaData::builder(schema.clone()).set_column_metadata(columns);
            let group = group.set_num_rows(rows as i64).set_total_byte_size((offset - start) as i64);
            groups.push(group.set_file_offset(start as i64).build()?);
            progress(rows)
        },
    )?;

    let record = vec![KeyValue::new(METADATA_KEY.into(), metadata.to_string())];
    let rows = source.indices.count() as i64;
    let file = FileMetaData::new(1, rows, Some("seqmill".into()), Some(record), schema, None);
    let mut footer = Vec::new();
    ParquetMetaDataWriter::new(&mut footer, &ParquetMetaData::new(file, groups)).finish()?;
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
            let values = (0..u32::from(last) + 1).map(|id| if id < ids { id.into() } else { ignored(dtype) });
            chunk.set_dictionary(values, dtype == Dtype::Int64)?;
        }
        source.in_batches(indices, &mut self.narrow, |batch| {
            for ((chunk, last), padded) in
                self.chunks.iter_mut().zip(last.0).zip([&batch.tokens, &batch.labels])
            {
                self.unpadded.clear();
                rows(padded, batch).for_each(|row| self.unpadded.extend_from_slice(row));
                add_page(chunk, &batch.lengths, Encoding::RLE_DICTIONARY, |page| {
                    pages::places(&self.unpadded, last, page);
                })?;
            }
            Ok(())
        })
    }

    fn encode_plain(&mut self, source: &Source, indices: Indices, dtype: Dtype) -> Result<()> {
        self.chunks.iter_mut().for_each(Chunk::clear);
        let ignored = ignored(dtype);
        source.in_batches(indices, &mut self.wide, |batch| {
            for (chunk, padded) in self.chunks.iter_mut().zip([&batch.tokens, &batch.labels]) {
                add_page(chunk, &batch.lengths, Encoding::PLAIN, |page| {
                    for row in rows(padded, batch) {
                        let values = row.iter().map(|&id| if id < 0 { ignored } else { id.into() });
                        pages::plain(values, dtype == Dtype::Int64, page);
                    }
                })?;
            }
            Ok(())
        })
    }
}

fn rows<'a, T>(padded: &'a [T], batch: &'a Batch<T>) -> impl Iterator<Item = &'a [T]> {
    padded.chunks(batch.width).zip(&batch.lengths).map(|(row, &length)| &row[..length as usize])
}

fn ignored(dtype: Dtype) -> i64 {
    fn of<T: Id>() -> i64 {
        T::IGNORED.into()
    }
    with_dtype!(dtype, T => of::<T>())
}

/// Adds rows of these lengths, whose values `encode` appends to the page.
fn add_page(
    chunk: &mut Chunk,
    lengths: &[u32],
    encoding: Encoding,
    encode: impl FnOnce(&mut Vec<u8>),
) -> Result<()> {
    let (mut page, values) = (Vec::new(), lengths.iter().sum::<u32>());
    pages::list_levels(lengths.iter().map(|&length| length.into()), &mut page);
    pages::equal_levels(values.into(), PRESENT, &mut page);
    encode(&mut page);
    chunk.add_data(page, values, encoding)
}
