//! Columns whose cells are integer arrays with one or two axes.

use std::iter;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef, Int64Array, ListArray};
use arrow_buffer::OffsetBuffer;
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::{DataType, Field};

use super::columns::{as_lists, whole_integers};
use super::integers::{self, unbracket};
use super::{IntegerLists, Rows};
use crate::error::bail;
use crate::{Error, Result};

/// One array of integers for each row: a list, or a list of equally long lists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TokenArrays {
    /// The values of each array, in order.
    pub lists: IntegerLists,
    /// The length of each array's first axis, if arrays have two.
    pub outer: Option<Vec<usize>>,
    /// The integer type that the values are stored as.
    pub item_type: DataType,
}

impl TokenArrays {
    /// The number of arrays.
    pub fn len(&self) -> usize {
        self.lists.iter().len()
    }

    /// Whether there are no arrays.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The length of each axis of one array.
    pub fn shape(&self, row: usize) -> Vec<u64> {
        let size = self.lists.row(row).len() as u64;
        match self.outer.as_ref().map(|outer| outer[row] as u64) {
            None => vec![size],
            Some(outer) => vec![outer, size.checked_div(outer).unwrap_or(0)],
        }
    }

    /// Whether the item type can hold `value`.
    pub fn holds(&self, value: i64) -> bool {
        narrowed(vec![value], &self.item_type).is_ok()
    }

    /// The arrays as a column for [`Rows::set`].
    pub fn into_column(self) -> Result<ArrayRef> {
        let sizes: Vec<_> = self.lists.iter().map(<[_]>::len).collect();
        let values = narrowed(self.lists.values, &self.item_type)?;
        let Some(outer) = self.outer else { return nest(values, sizes) };
        let inner =
            outer.iter().zip(sizes).flat_map(|(&outer, size)| iter::repeat_n(size / outer.max(1), outer));
        nest(nest(values, inner)?, outer)
    }
}

fn narrowed(values: Vec<i64>, item_type: &DataType) -> Result<ArrayRef> {
    let strict = CastOptions { safe: false, ..CastOptions::default() };
    Ok(cast_with_options(&Int64Array::from(values), item_type, &strict)?)
}

fn nest(items: ArrayRef, lengths: impl IntoIterator<Item = usize>) -> Result<ArrayRef> {
    if i32::try_from(items.len()).is_err() {
        bail!("a batch holds more than {} integers", i32::MAX);
    }
    let field = Arc::new(Field::new_list_field(items.data_type().clone(), true));
    Ok(Arc::new(ListArray::try_new(field, OffsetBuffer::from_lengths(lengths), items, None)?))
}

impl Rows {
    /// A column of integer lists, or of lists of equally long integer lists.
    pub fn token_arrays(&self, name: &str) -> Result<TokenArrays> {
        let flat = |item_type| Ok(TokenArrays { lists: self.integer_lists(name)?, outer: None, item_type });
        let Some(column) = self.find_unless_void(name)? else { return flat(DataType::Int64) };
        let integer_or_wide = |found: DataType| if found.is_integer() { found } else { DataType::Int64 };
        let Some(lists) = as_lists(self.batch.column(column)) else {
            return self.nested_text(column)?.map_or_else(|| flat(DataType::Int64), Ok);
        };
        let Some(inner) = as_lists(lists.values()) else { return flat(integer_or_wide(lists.value_type())) };
        let item_type = integer_or_wide(inner.value_type());
        let Some(inner) = whole_integers(&inner).filter(|_| lists.null_count() == 0) else {
            let arrays = self
                .nested_text(column)?
                .map(|arrays| TokenArrays { item_type: item_type.clone(), ..arrays });
            return arrays.map_or_else(|| flat(item_type), Ok);
        };
        let (mut arrays, mut outer) = (IntegerLists::default(), Vec::new());
        for (row, ends) in lists.value_offsets().windows(2).enumerate() {
            let offsets = &inner.offsets[ends[0] as usize..=ends[1] as usize];
            check_even(offsets).map_err(|error| self.at(row, column, error))?;
            arrays.values.extend_from_slice(&inner.values[offsets[0]..offsets[offsets.len() - 1]]);
            arrays.end_row();
            outer.push(offsets.len() - 1);
        }
        Ok(TokenArrays { lists: arrays, outer: Some(outer), item_type })
    }

    /// The arrays, if the first cell that is not an empty list is a list of lists.
    fn nested_text(&self, column: usize) -> Result<Option<TokenArrays>> {
        let (mut lists, mut outer, mut offsets, mut nested) =
            (IntegerLists::default(), Vec::new(), Vec::new(), None);
        self.each_text(column, |text| {
            let mut rest = unbracket(text.trim()).unwrap_or(&text).trim();
            if !rest.is_empty() && !*nested.get_or_insert(rest.starts_with('[')) {
                return Ok(());
            }
            offsets.clear();
            offsets.push(lists.values.len());
            while !rest.is_empty() {
                let list = rest.strip_prefix('[').and_then(|rest| rest.split_once(']'));
                let (list, after) = list.ok_or_else(|| Error::invalid("this is not a list of lists"))?;
                integers::parse(list, &mut lists.values)?;
                offsets.push(lists.values.len());
                rest = after.trim_start_matches([',', ' ', '\t', '\r', '\n']);
            }
            lists.end_row();
            outer.push(offsets.len() - 1);
            check_even(&offsets)
        })?;
        Ok((nested == Some(true)).then_some(TokenArrays {
            lists,
            outer: Some(outer),
            item_type: DataType::Int64,
        }))
    }
}

fn check_even(offsets: &[usize]) -> Result<()> {
    let mut lengths = offsets.windows(2).map(|ends| ends[1] - ends[0]).enumerate();
    if let Some((_, first)) = lengths.next()
        && let Some((list, length)) = lengths.find(|(_, length)| *length != first)
    {
        bail!("ragged frames: list {list} has {length} tokens, but list 0 has {first}");
    }
    Ok(())
}
