//! Columns whose cells are integer arrays with one or two axes.

use std::iter;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef, Int64Array};

use super::columns::{nest, unnest};
use super::integers::{self, unbracket};
use super::{IntegerLists, Rows};
use crate::error::bail;
use crate::{Error, Result};

/// One array of integers for each row: a list, or a list of equally long lists.
#[derive(Clone, Debug)]
pub struct TokenArrays {
    /// All arrays end to end, in the integer type of their file.
    pub values: ArrayRef,
    /// Where each array starts in `values`, and then where the last one ends.
    pub offsets: Vec<usize>,
    /// The length of each array's first axis, if arrays have two.
    pub outer: Option<Vec<usize>>,
}

impl TokenArrays {
    pub(crate) fn new(lists: IntegerLists, outer: Option<Vec<usize>>) -> Self {
        Self { values: Arc::new(Int64Array::from(lists.values)), offsets: lists.offsets, outer }
    }

    /// The number of arrays.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Whether there are no arrays.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The length of an array's first axis, and of its second if it has one.
    pub fn shape(&self, row: usize) -> (usize, Option<usize>) {
        let size = self.offsets[row + 1] - self.offsets[row];
        match &self.outer {
            None => (size, None),
            Some(outer) => (outer[row], Some(size / outer[row].max(1))),
        }
    }

    /// The arrays as a column for [`Rows::set`].
    pub fn to_column(&self) -> Result<ArrayRef> {
        let shapes = || (0..self.len()).map(|row| self.shape(row));
        let mut items = self.values.clone();
        if self.outer.is_some() {
            items = nest(
                items,
                shapes().flat_map(|(lists, length)| iter::repeat_n(length.unwrap_or(0), lists)),
                None,
            )?;
        }
        nest(items, shapes().map(|(length, _)| length), None)
    }
}

impl Rows {
    /// A column of integer lists, or of lists of equally long integer lists.
    pub fn token_arrays(&self, name: &str) -> Result<TokenArrays> {
        if let Some(column) = self.find_unless_void(name)? {
            if let Some(arrays) = self.typed_arrays(column)? {
                return Ok(arrays);
            } else if let Some(arrays) = self.nested_text(column)? {
                return Ok(arrays);
            }
        }
        Ok(TokenArrays::new(self.integer_lists(name)?, None))
    }

    /// The arrays, if they are Arrow's lists of integers without nulls. Otherwise their text will show the fault.
    fn typed_arrays(&self, column: usize) -> Result<Option<TokenArrays>> {
        let Some((mut offsets, mut values)) = unnest(self.batch.column(column)) else { return Ok(None) };
        let mut outer = None;
        if let Some((inner, items)) = unnest(&values) {
            for (row, &[start, end]) in offsets.array_windows().enumerate() {
                check_even(&inner[start..=end]).map_err(|error| self.at(row, column, error))?;
            }
            outer = Some(offsets.array_windows().map(|[start, end]| end - start).collect());
            offsets.iter_mut().for_each(|offset| *offset = inner[*offset]);
            values = items;
        }
        let whole = values.data_type().is_integer() && values.null_count() == 0;
        Ok(whole.then_some(TokenArrays { values, offsets, outer }))
    }

    /// The arrays, if the first cell that is not an empty list is a list of lists.
    fn nested_text(&self, column: usize) -> Result<Option<TokenArrays>> {
        let (mut lists, mut outer, mut offsets, mut nested) =
            (IntegerLists::default(), Vec::new(), Vec::new(), None);
        self.each_text(column, |text| {
            if nested == Some(false) {
                return Ok(());
            }
            let text = text.trim();
            let mut rest = unbracket(text).unwrap_or(text).trim();
            if !rest.is_empty() && !*nested.get_or_insert(rest.starts_with('[')) {
                return Ok(());
            }
            offsets.clear();
            offsets.push(lists.values.len());
            let scanned = integers::scan_nested(text.as_bytes(), |value, is_last| {
                lists.values.push(value);
                if is_last {
                    offsets.push(lists.values.len());
                }
            });
            if scanned != Some(text.len()) {
                offsets.truncate(1);
                lists.values.truncate(offsets[0]);
                while !rest.is_empty() {
                    let list = rest.strip_prefix('[').and_then(|rest| rest.split_once(']'));
                    let (list, after) = list.ok_or_else(|| Error::invalid("this is not a list of lists"))?;
                    integers::parse(list, &mut lists.values)?;
                    offsets.push(lists.values.len());
                    rest = after.trim_start_matches([',', ' ', '\t', '\r', '\n']);
                }
            }
            lists.end_row();
            outer.push(offsets.len() - 1);
            check_even(&offsets)
        })?;
        Ok((nested == Some(true)).then(|| TokenArrays::new(lists, Some(outer))))
    }
}

fn check_even(offsets: &[usize]) -> Result<()> {
    let mut lengths = offsets.array_windows().map(|[start, end]| end - start).enumerate();
    if let Some((_, first)) = lengths.next()
        && let Some((list, length)) = lengths.find(|(_, length)| *length != first)
    {
        bail!("ragged frames: list {list} has {length} tokens, but list 0 has {first}");
    }
    Ok(())
}
