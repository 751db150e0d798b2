//! Encodes lists of tokens, and lists of such lists, several times as fast as Arrow's writer.
//!
//! That one hashes each value and visits each of its levels. Tokens can index a table, and where no
//! list is null or empty, the levels follow from the offsets.

use std::io::Write;

use arrow_array::{Array, ArrayRef, downcast_integer_array};
use bytes::Bytes;
use parquet::basic::{Encoding, Type};
use parquet::column::writer::ColumnCloseResult;
use parquet::file::writer::SerializedRowGroupWriter;
use parquet::schema::types::ColumnDescPtr;

use crate::Result;
use crate::formats::pages::{self, Chunk};
use crate::formats::rows::columns::unnest;

/// A dictionary holds tokens that differ modulo this, which is above the usual vocabularies.
const SLOTS: usize = 1 << 18;
/// A page's size in bytes must fit 31 bits.
const MOST_VALUES: usize = 1 << 28;
/// Below this mean length, runs of levels take more room than a bit for each does.
const SHORT_LIST: usize = 32;

/// One column of one row group.
pub struct PackedLists {
    column: ColumnDescPtr,
    chunk: Chunk,
    dictionary: Vec<i64>,
    /// The place in the dictionary for each slot. It is right only if the value there belongs to the slot.
    places: Vec<u32>,
}

/// A page that is encoded, and not yet part of its column.
pub struct Page {
    bytes: Vec<u8>,
    values: usize,
}

impl PackedLists {
    pub fn new(column: ColumnDescPtr) -> Self {
        Self { column, chunk: Chunk::compressed(), dictionary: Vec::new(), places: Vec::new() }
    }

    pub fn bytes(&self) -> usize {
        self.chunk.bytes.len()
    }

    /// The page for `array`, unless it takes the general writer.
    pub fn page(&mut self, array: &ArrayRef) -> Option<Page> {
        let (mut axes, mut items) = (Vec::new(), array.clone());
        while let Some((offsets, inner)) = unnest(&items) {
            items = inner;
            axes.push(offsets);
        }
        let all_filled = axes.iter().all(|offsets| offsets.is_sorted_by(|start, end| start < end));
        if axes.is_empty() || !all_filled || items.null_count() > 0 || items.len() > MOST_VALUES {
            return None;
        }
        let items = items.as_ref();
        let places = downcast_integer_array!(items => self.look_up(items.values()), _ => None)?;
        let mut bytes = Vec::with_capacity(2 * places.len());
        match &axes[..] {
            [offsets] if places.len() >= SHORT_LIST * array.len() => {
                pages::list_levels(
                    offsets.array_windows().map(|[start, end]| (end - start) as u64),
                    &mut bytes,
                );
            }
            _ => pages::packed_levels(
                &repetitions(axes, places.len()),
                self.column.max_rep_level() as u16,
                &mut bytes,
            ),
        }
        pages::equal_levels(places.len() as u64, self.column.max_def_level() as u8, &mut bytes);
        pages::wide_places(&places, self.dictionary.len() as u32 - 1, &mut bytes);
        Some(Page { bytes, values: places.len() })
    }

    /// The place of each token in the dictionary, which grows. None if two want one slot.
    fn look_up<T: Copy + Into<i128>>(&mut self, tokens: &[T]) -> Option<Vec<u32>> {
        if self.places.is_empty() {
            self.places = vec![0; SLOTS];
        }
        let (known, dictionary) = (&mut self.places[..SLOTS], &mut self.dictionary);
        let slot = |token: i64| token as usize % SLOTS;
        let mut places = vec![0; tokens.len()];
        for (place, &token) in places.iter_mut().zip(tokens) {
            // Parquet keeps an unsigned number as the signed one with its bits.
            let token = token.into() as i64;
            *place = known[slot(token)];
            match dictionary.get(*place as usize) {
                Some(&found) if found == token => {}
                Some(&found) if slot(found) == slot(token) => return None,
                _ => {
                    std::hint::cold_path();
                    *place = dictionary.len() as u32;
                    known[slot(token)] = *place;
                    dictionary.push(token);
                }
            }
        }
        Some(places)
    }

    pub fn add(&mut self, page: Page) -> Result<()> {
        self.chunk.add_data(page.bytes, page.values as u32, Encoding::RLE_DICTIONARY)
    }

    pub fn append_to(
        mut self,
        group: &mut SerializedRowGroupWriter<impl Write + Send>,
        rows: usize,
    ) -> Result<()> {
        self.chunk.set_dictionary(self.dictionary.into_iter(), self.column.physical_type() == Type::INT64)?;
        let close = ColumnCloseResult {
            bytes_written: self.chunk.bytes.len() as u64,
            rows_written: rows as u64,
            metadata: self.chunk.describe(self.column, 0)?,
            bloom_filter: None,
            column_index: None,
            offset_index: None,
        };
        Ok(group.append_column(&Bytes::from(self.chunk.bytes), close)?)
    }
}

/// For each item, the number of lists around it that also hold the item before. The outer axis is first.
fn repetitions(axes: Vec<Vec<usize>>, items: usize) -> Vec<u16> {
    let mut levels = vec![axes.len() as u16; items];
    let mut inner: Option<Vec<usize>> = None;
    for (level, mut starts) in axes.into_iter().enumerate().rev() {
        if let Some(inner) = inner {
            starts.iter_mut().for_each(|start| *start = inner[*start]);
        }
        starts[..starts.len() - 1].iter().for_each(|&start| levels[start] = level as u16);
        inner = Some(starts);
    }
    levels
}
