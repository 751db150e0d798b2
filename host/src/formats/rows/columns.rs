//! The columns of a batch as integer lists, text or numbers.

use std::borrow::Cow;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, LargeListArray, ListArray, downcast_integer_array};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{DataType, Field};

use super::batch::Encoding;
use super::{IntegerLists, Rows, csv, excerpt, integers, json};
use crate::error::bail;
use crate::{Error, Result};

impl Rows {
    /// A column as one list of integers a row.
    ///
    /// It may hold lists of any integer type, or text such as `1 0 1`, `1,0,1` or `[1, 0, 1]`. A lone
    /// integer is a list of one, and an empty CSV cell an empty list.
    pub fn integer_lists(&self, name: &str) -> Result<IntegerLists> {
        let mut lists = IntegerLists::default();
        let Some(column) = self.find_unless_void(name)? else { return Ok(lists) };
        if let Some((offsets, items)) = unnest(self.batch.column(column))
            && let Some(values) = whole_integers(&items)
        {
            return Ok(IntegerLists { values, offsets });
        }
        self.each_text(column, |text| {
            integers::parse(&text, &mut lists.values)?;
            lists.end_row();
            Ok(())
        })?;
        Ok(lists)
    }

    /// A column as text. Numbers and other values come as they are written, and a null is an error.
    pub fn text(&self, name: &str) -> Result<Vec<Cow<'_, str>>> {
        self.parse(name, Ok)
    }

    /// A column as floats, which may be infinite or NaN.
    pub fn numbers(&self, name: &str) -> Result<Vec<f64>> {
        self.parse(name, |text| match text.trim().parse() {
            Ok(number) => Ok(number),
            Err(_) if text.trim().is_empty() => bail!("there is no value"),
            Err(_) => bail!("{} is not a number such as 1234.5", excerpt(&text)),
        })
    }

    /// A column as one integer a row.
    pub fn integers(&self, name: &str) -> Result<Vec<i64>> {
        match self.find(name).ok().and_then(|column| whole_integers(self.batch.column(column))) {
            Some(values) => Ok(values),
            None => self.parse(name, |text| integers::parse_one(text.trim())),
        }
    }

    /// What `parse` makes of the text of each cell. Its errors get the row and the column.
    pub(crate) fn parse<'a, T>(
        &'a self,
        name: &str,
        mut parse: impl FnMut(Cow<'a, str>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut values = Vec::with_capacity(self.len());
        if let Some(column) = self.find_unless_void(name)? {
            self.each_text(column, |text| parse(text).map(|value| values.push(value)))?;
        }
        Ok(values)
    }

    /// An empty file has no columns to find, and nothing wrong with it.
    pub(super) fn find_unless_void(&self, name: &str) -> Result<Option<usize>> {
        if self.is_empty() && self.encodings.is_empty() { Ok(None) } else { self.find(name).map(Some) }
    }

    pub(super) fn each_text<'a>(
        &'a self,
        column: usize,
        mut visit: impl FnMut(Cow<'a, str>) -> Result<()>,
    ) -> Result<()> {
        let array = self.batch.column(column);
        let nulls = array.logical_nulls();
        let options = FormatOptions::new().with_null("null");
        let formatter = ArrayFormatter::try_new(array, &options)?;
        let strings = array.as_string_opt::<i32>();
        let cells = array.as_string_opt::<i64>();
        let text = |row: usize| -> Result<Cow<'a, str>> {
            if nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) {
                bail!("there is no value");
            }
            let cell = cells.map(|cells| cells.value(row)).or(strings.map(|strings| strings.value(row)));
            match (self.encodings[column], cell) {
                (Encoding::Json, Some("null")) => bail!("there is no value"),
                (Encoding::Json, Some(cell)) if cell.starts_with('"') => json::string(cell),
                (Encoding::Csv(_), Some(cell)) => Ok(csv::text(cell)),
                (_, Some(cell)) => Ok(cell.into()),
                (_, None) => Ok(formatter.value(row).try_to_string()?.into()),
            }
        };
        let at = |row, error: Error| self.at(row, column, error);
        (0..self.len()).try_for_each(|row| text(row).and_then(&mut visit).map_err(|error| at(row, error)))
    }
}

/// Any kind of list array as one kind, with the same items.
pub(super) fn as_lists(array: &dyn Array) -> Option<LargeListArray> {
    use DataType::{FixedSizeList, LargeList, LargeListView, List, ListView};
    let (List(item) | LargeList(item) | FixedSizeList(item, _) | ListView(item) | LargeListView(item)) =
        array.data_type()
    else {
        return None;
    };
    Some(cast(array, &LargeList(item.clone())).ok()?.as_list().clone())
}

/// The offsets, from 0, and the items of any kind of list array that has no null list.
pub fn unnest(array: &dyn Array) -> Option<(Vec<usize>, ArrayRef)> {
    let lists = as_lists(array).filter(|lists| lists.null_count() == 0)?;
    let offsets = lists.value_offsets();
    let (first, last) = (offsets[0] as usize, offsets[lists.len()] as usize);
    Some((
        offsets.iter().map(|&offset| offset as usize - first).collect(),
        lists.values().slice(first, last - first),
    ))
}

/// Cuts `items` into lists of these lengths.
pub fn nest(
    items: ArrayRef,
    lengths: impl Iterator<Item = usize>,
    nulls: Option<NullBuffer>,
) -> Result<ArrayRef> {
    if i32::try_from(items.len()).is_err() {
        bail!("a batch holds more than {} integers", i32::MAX);
    }
    let field = Arc::new(Field::new_list_field(items.data_type().clone(), true));
    Ok(Arc::new(ListArray::try_new(field, OffsetBuffer::from_lengths(lengths), items, nulls)?))
}

/// The values, if they are integers that fit and no nulls. Otherwise their text will show the fault.
pub fn whole_integers(items: &dyn Array) -> Option<Vec<i64>> {
    fn widen<T: Copy + TryInto<i64>>(values: &[T]) -> Option<Vec<i64>> {
        let all_fit = values.iter().all(|&value| value.try_into().is_ok());
        all_fit.then(|| values.iter().map(|&value| value.try_into().unwrap_or(0)).collect())
    }
    downcast_integer_array!(items => widen(items.values()).filter(|_| items.null_count() == 0), _ => None)
}
