//! The bytes of Parquet pages for lists of integers, none of them null or empty.
//!
//! A general writer spends its time finding the dictionary and the levels. Where the caller knows
//! both, what is left is to pack bits.

use std::io::Write;

use parquet::basic::{Compression, Encoding};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

use crate::{Error, Result};

/// The pages of one column in one row group.
#[derive(Default)]
pub struct Chunk {
    pub bytes: Vec<u8>,
    snappy: Option<Box<snap::raw::Encoder>>,
    uncompressed_size: usize,
    dictionary_size: usize,
    values: i64,
}

impl Chunk {
    /// A chunk whose pages are compressed, which those of the default one are not.
    pub fn compressed() -> Self {
        Self { snappy: Some(Box::new(snap::raw::Encoder::new())), ..Self::default() }
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        (self.uncompressed_size, self.dictionary_size, self.values) = (0, 0, 0);
    }

    /// Adds a page of `num_values`: their repetition levels, their definition levels, and themselves.
    pub fn add_data(&mut self, page: Vec<u8>, num_values: u32, encoding: Encoding) -> Result<()> {
        self.values += i64::from(num_values);
        let (def_level_encoding, rep_level_encoding, statistics) = (Encoding::RLE, Encoding::RLE, None);
        self.add(page, |buf| Page::DataPage {
            buf,
            num_values,
            encoding,
            def_level_encoding,
            rep_level_encoding,
            statistics,
        })
    }

    /// Puts the dictionary before any pages so far. Its values have 64 bits if `wide`, and else 32.
    pub fn set_dictionary(&mut self, values: impl ExactSizeIterator<Item = i64>, wide: bool) -> Result<()> {
        let (mut page, num_values, data_size) = (Vec::new(), values.len() as u32, self.bytes.len());
        plain(values, wide, &mut page);
        self.add(page, |buf| Page::DictionaryPage {
            buf,
            num_values,
            encoding: Encoding::PLAIN,
            is_sorted: false,
        })?;
        self.dictionary_size = self.bytes.len() - data_size;
        self.bytes.rotate_left(data_size);
        Ok(())
    }

    fn add(&mut self, mut bytes: Vec<u8>, page: impl FnOnce(bytes::Bytes) -> Page) -> Result<()> {
        let size = bytes.len();
        if let Some(snappy) = &mut self.snappy {
            bytes = snappy.compress_vec(&bytes).map_err(Error::invalid)?;
        }
        let mut sink = TrackedWrite::new(&mut self.bytes);
        let written =
            SerializedPageWriter::new(&mut sink).write_page(CompressedPage::new(page(bytes.into()), size))?;
        self.uncompressed_size += written.uncompressed_size;
        Ok(sink.flush()?)
    }

    /// What the footer says of this chunk, if it starts at `offset` in the file.
    pub fn describe(&self, column: ColumnDescPtr, offset: usize) -> Result<ColumnChunkMetaData> {
        let has_dictionary = self.dictionary_size > 0;
        let mut encodings = vec![Encoding::PLAIN, Encoding::RLE];
        encodings.extend(has_dictionary.then_some(Encoding::RLE_DICTIONARY));
        Ok(ColumnChunkMetaData::builder(column)
            .set_compression(if self.snappy.is_some() {
                Compression::SNAPPY
            } else {
                Compression::UNCOMPRESSED
            })
            .set_encodings(encodings)
            .set_num_values(self.values)
            .set_total_compressed_size(self.bytes.len() as i64)
            .set_total_uncompressed_size(self.uncompressed_size as i64)
            .set_dictionary_page_offset(has_dictionary.then_some(offset as i64))
            .set_data_page_offset((offset + self.dictionary_size) as i64)
            .build()?)
    }
}

/// Appends the repetition levels of flat lists with these lengths.
pub fn list_levels(lengths: impl Iterator<Item = u64>, page: &mut Vec<u8>) {
    with_size(page, |page| {
        for length in lengths {
            run(1, 0, page);
            run(length - 1, 1, page);
        }
    });
}

/// Appends any levels of a column whose highest is `most`.
pub fn packed_levels(levels: &[u16], most: u16, page: &mut Vec<u8>) {
    with_size(page, |page| pack(levels, most, page));
}

/// Appends `count` times the same level.
pub fn equal_levels(count: u64, level: u8, page: &mut Vec<u8>) {
    with_size(page, |page| run(count, level, page));
}

/// Appends values as they are, with 64 bits if `wide`, and else 32.
pub fn plain(values: impl Iterator<Item = i64>, wide: bool, page: &mut Vec<u8>) {
    if wide {
        page.extend(values.flat_map(i64::to_le_bytes));
    } else {
        page.extend(values.flat_map(|value| (value as i32).to_le_bytes()));
    }
}

/// Appends places in a dictionary whose last place is `last`. Larger values stand for that place.
pub fn places(places: &[u16], last: u16, page: &mut Vec<u8>) {
    // Most pages have no ignored label, and its place would cost a page of parity labels a second bit.
    let last = places.iter().fold(0, |most, &place| place.max(most)).min(last);
    page.push(bits(last.into()) as u8);
    pack(places, last, page);
}

/// Appends places in a dictionary of any size, none of them past `last`.
pub fn wide_places(wide: &[u32], last: u32, page: &mut Vec<u8>) {
    if let Ok(last) = last.try_into() {
        return places(&wide.iter().map(|&place| place as u16).collect::<Vec<_>>(), last, page);
    }
    // At an even width, four values are whole bytes.
    let bits = bits(last).next_multiple_of(2);
    page.push(bits as u8);
    pack_groups(wide, bits, page, |places, room| {
        for (half, four) in places.as_chunks::<4>().0.iter().enumerate() {
            let joined = four.iter().rfold(0, |high, &low| high << bits | u128::from(low));
            room[half * bits / 2..][..size_of::<u128>()].copy_from_slice(&joined.to_le_bytes());
        }
    });
}

fn bits(last: u32) -> usize {
    (last | 1).ilog2() as usize + 1
}

fn pack(values: &[u16], last: u16, page: &mut Vec<u8>) {
    let bits = bits(last.into());
    pack_groups(values, bits, page, |values, room| {
        let values = values.map(|value| value.min(last).to_le());
        let [low, high] = bytemuck::cast::<_, [u64; 2]>(values).map(|four| join(u64::from_le(four), bits));
        let joined = u128::from(low) | u128::from(high) << (4 * bits);
        room[..size_of::<u128>()].copy_from_slice(&joined.to_le_bytes());
    });
}

/// Appends one bit-packed run. Eight values take `bits` bytes, and `store` may spoil the room after those.
#[inline(always)]
fn pack_groups<T: Copy + Default>(
    values: &[T],
    bits: usize,
    page: &mut Vec<u8>,
    store: impl Fn(&[T; 8], &mut [u8; 32]),
) {
    let groups = values.len().div_ceil(8);
    varint((groups as u64) << 1 | 1, page);
    let start = page.len();
    page.resize(start + groups * bits + 32, 0);
    let (whole, rest) = values.as_chunks();
    let rest = std::array::from_fn(|place| rest.get(place).copied().unwrap_or_default());
    let room = &mut page[start..];
    let mut store =
        |group: usize, values| store(values, room[group * bits..].first_chunk_mut().expect("there is room"));
    whole.iter().enumerate().for_each(|(group, values)| store(group, values));
    store(whole.len(), &rest);
    page.truncate(start + groups * bits);
}

/// Closes the gaps between four fields of 16 bits that use `bits` each.
#[inline(always)]
fn join(four: u64, bits: usize) -> u64 {
    const EVEN: u64 = 0x0000_FFFF_0000_FFFF;
    let pairs = four & EVEN | (four >> 16 & EVEN) << bits;
    pairs & 0xFFFF_FFFF | (pairs >> 32) << (2 * bits)
}

fn run(count: u64, level: u8, page: &mut Vec<u8>) {
    if count > 0 {
        varint(count << 1, page);
        page.push(level);
    }
}

fn varint(mut value: u64, page: &mut Vec<u8>) {
    while value >= 0x80 {
        page.push(value as u8 | 0x80);
        value >>= 7;
    }
    page.push(value as u8);
}

fn with_size(page: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    let start = page.len();
    page.extend([0; 4]);
    write(page);
    let size = (page.len() - start - 4) as u32;
    page[start..start + 4].copy_from_slice(&size.to_le_bytes());
}
