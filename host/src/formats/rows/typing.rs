//! Finds the type of a column that was read from text, and converts to it without loss.

use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, new_empty_array};
use arrow_buffer::NullBuffer;
use arrow_json::ReaderBuilder;
use arrow_schema::{DataType, Field, Fields};
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::batch::Encoding;
use super::columns::nest;
use super::integers::{self, Gaps, is_plain, unbracket};
use super::{IntegerLists, Rows, csv, excerpt, json};
use crate::error::bail;
use crate::{Error, Result};

const MAX_DEPTH: usize = 32;

/// What the cells of a CSV column stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Integer,
    Number,
    Integers,
    Text,
}

impl Kind {
    /// The first kind that every filled cell has. So one `007` keeps its whole column text.
    pub fn of(rows: &Rows, column: usize) -> Self {
        let texts = || rows.cells(column).iter().flatten().map(csv::text).filter(|text| !text.is_empty());
        let fits = |kind: &Self| texts().next().is_some() && texts().all(|text| kind.takes(text.trim()));
        [Self::Integer, Self::Number, Self::Integers].into_iter().find(fits).unwrap_or(Self::Text)
    }

    fn takes(self, text: &str) -> bool {
        let plain = |text: &str, gaps| is_plain(text.as_bytes(), gaps) && !has_long_number(text);
        match self {
            Self::Integer => is_plain(text.as_bytes(), Gaps::Commas) && text.parse::<i64>().is_ok(),
            Self::Number => {
                text.starts_with(|first: char| first == '-' || first.is_ascii_digit())
                    && serde_json::from_str::<IgnoredAny>(text).is_ok()
                    && number_type(&DataType::Float64, text).is_some()
            }
            // Bare commas may be decimal commas, or mark thousands.
            Self::Integers => match unbracket(text) {
                Some(inner) => inner.is_empty() || plain(inner, Gaps::CommasOrSpaces),
                None => !text.contains(',') && plain(text, Gaps::CommasOrSpaces),
            },
            Self::Text => true,
        }
    }

    /// Appends a CSV cell as JSON. A cell that is not of this kind stays text.
    pub fn print_json(self, cell: &str, out: &mut Vec<u8>) {
        let text = csv::text(cell);
        let bare = text.trim();
        match self {
            Self::Integer | Self::Number if text.is_empty() => out.extend_from_slice(b"null"),
            Self::Integer | Self::Number if self.takes(bare) || Self::Number.takes(bare) => {
                out.extend_from_slice(bare.as_bytes());
            }
            Self::Integers if text.is_empty() || self.takes(bare) => {
                out.push(b'[');
                print_with_gap(unbracket(bare).unwrap_or(bare), b',', out);
                out.push(b']');
            }
            _ => json::print_string(&text, out),
        }
    }
}

/// Whether a run of digits is too long to be sure of fitting 64 bits.
fn has_long_number(text: &str) -> bool {
    // Any 19 bytes in a row hold a whole aligned group of 8, which is much quicker to look for.
    let groups = text.as_bytes().as_chunks::<8>().0.iter();
    groups.fold(false, |found, group| found | (!u64::from_le_bytes(*group) & 0x1010_1010_1010_1010 == 0))
        && text.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() > 18)
}

/// Appends a plain list with one `gap` between its integers.
pub(super) fn print_with_gap(list: &str, gap: u8, out: &mut Vec<u8>) {
    let bytes = list.bytes().map(|byte| if byte == b',' || byte == b' ' { gap } else { byte });
    if list.contains(',') && list.contains(' ') {
        let mut last = 0;
        out.extend(bytes.filter(|&byte| std::mem::replace(&mut last, byte) != gap || byte != gap));
    } else {
        out.extend(bytes);
    }
}

/// Hands each cell of a text column to `visit` as JSON.
fn each_json(
    rows: &Rows,
    column: usize,
    kind: Kind,
    mut visit: impl FnMut(&str) -> Result<()>,
) -> Result<()> {
    let mut buffer = Vec::new();
    for (row, cell) in rows.cells(column).iter().enumerate() {
        let mut value = cell.unwrap_or("null");
        if rows.encodings[column] != Encoding::Json {
            buffer.clear();
            kind.print_json(value, &mut buffer);
            value = str::from_utf8(&buffer).expect("JSON is text");
        }
        visit(value).map_err(|error| rows.at(row, column, error))?;
    }
    Ok(())
}

/// The narrowest type that holds every cell of a text column.
pub(super) fn infer(rows: &Rows, column: usize, kind: Kind) -> Result<DataType> {
    let mut found = DataType::Null;
    each_json(rows, column, kind, |value| widen(&found, value, 0).map(|wider| found = wider))?;
    Ok(settle(&found, DataType::Utf8))
}

/// Guesses at what only nulls and empty lists have stood for.
fn settle(found: &DataType, guess: DataType) -> DataType {
    match found {
        DataType::Null => guess,
        DataType::List(item) => DataType::new_list(settle(item.data_type(), DataType::Int64), true),
        DataType::Struct(fields) => {
            let settled = |field: &Arc<Field>| {
                Field::new(field.name(), settle(field.data_type(), DataType::Utf8), true)
            };
            DataType::Struct(fields.iter().map(settled).collect())
        }
        _ => found.clone(),
    }
}

/// A text column as an array of type `wanted`, or an error at the first cell that this would change.
pub(super) fn convert(rows: &Rows, column: usize, kind: Kind, wanted: &DataType) -> Result<ArrayRef> {
    let check = |value: &str| {
        if widen(wanted, value, 0)? != *wanted {
            bail!("{} does not fit the type of the first rows, {wanted}; write JSON Lines", excerpt(value));
        }
        Ok(())
    };
    if *wanted == DataType::new_list(DataType::Int64, true) {
        let (mut lists, mut present) = (IntegerLists::default(), Vec::new());
        let all_plain = each_json(rows, column, kind, |value| {
            check(value)?;
            present.push(value != "null");
            integers::parse(if value == "null" { "" } else { value }, &mut lists.values)?;
            lists.end_row();
            Ok(())
        });
        if all_plain.is_ok() {
            let lengths = lists.offsets.array_windows().map(|[start, end]| end - start);
            return nest(Arc::new(Int64Array::from(lists.values)), lengths, Some(NullBuffer::from(present)));
        }
    }
    let field = Field::new("value", wanted.clone(), true);
    let mut decoder = ReaderBuilder::new_with_field(field).with_batch_size(rows.len() + 1).build_decoder()?;
    each_json(rows, column, kind, |value| {
        check(value)?;
        // In quotes, the decoder takes the numbers that JSON lacks.
        let quote: &[u8] = if matches!(value, "NaN" | "Infinity" | "-Infinity") { b"\"" } else { b"" };
        for part in [quote, value.as_bytes(), quote, b"\n"] {
            decoder.decode(part)?;
        }
        Ok(())
    })?;
    Ok(decoder.flush()?.map_or_else(|| new_empty_array(wanted), |batch| batch.column(0).clone()))
}

/// The narrowest type that holds both the values of type `known` and the JSON `value`.
fn widen(known: &DataType, value: &str, depth: usize) -> Result<DataType> {
    use DataType::{Boolean, Int64, List, Null, Struct, Utf8};
    if depth > MAX_DEPTH {
        bail!("the value is nested more than {MAX_DEPTH} deep");
    }
    let wider = match (value.as_bytes()[0], known) {
        (b'n', _) => Some(known.clone()),
        (b'"', Null | Utf8) => Some(Utf8),
        (b't' | b'f', Null | Boolean) => Some(Boolean),
        (b'[', Null | List(_)) => {
            let mut item = if let List(item) = known { item.data_type().clone() } else { Null };
            let inner = &value[1..value.len() - 1];
            if matches!(item, Null | Int64)
                && is_plain(inner.as_bytes(), Gaps::Commas)
                && !has_long_number(inner)
            {
                item = Int64;
            } else {
                for element in serde_json::from_str::<Vec<&RawValue>>(value).map_err(Error::invalid)? {
                    item = widen(&item, element.get(), depth + 1)?;
                }
            }
            Some(DataType::new_list(item, true))
        }
        (b'{', Null) => Some(widen_fields(&Fields::empty(), value, depth)?),
        (b'{', Struct(fields)) => Some(widen_fields(fields, value, depth)?),
        (b'"' | b't' | b'f' | b'[' | b'{', _) => None,
        _ => number_type(known, value),
    };
    wider.ok_or_else(|| {
        let beside = if *known == Null { String::new() } else { format!(" beside values of type {known}") };
        Error::Invalid(format!("Parquet cannot hold {}{beside}; write JSON Lines", excerpt(value)))
    })
}

fn widen_fields(known: &Fields, object: &str, depth: usize) -> Result<DataType> {
    const MAX_FIELDS: usize = 1024;
    let mut fields = known.to_vec();
    json::members(object, |key, value| {
        match fields.iter().position(|field| field.name() == key) {
            Some(at) => {
                let wider = widen(fields[at].data_type(), value, depth + 1)?;
                if wider != *fields[at].data_type() {
                    fields[at] = Field::new(key, wider, true).into();
                }
            }
            None if fields.len() == MAX_FIELDS => bail!("the objects have over {MAX_FIELDS} different keys"),
            None => fields.push(Field::new(key, widen(&DataType::Null, value, depth + 1)?, true).into()),
        }
        Ok(())
    })?;
    Ok(DataType::Struct(fields.into()))
}

fn number_type(known: &DataType, number: &str) -> Option<DataType> {
    use DataType::{Float64, Int64, Null, UInt64};
    if !number.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit()) {
        let in_range =
            number.parse().is_ok_and(f64::is_finite) || !number.ends_with(|c: char| c.is_ascii_digit());
        return (in_range && matches!(known, Null | Int64 | Float64)).then_some(Float64);
    }
    let integer: i128 = number.parse().ok()?;
    match known {
        Null | Int64 if i64::try_from(integer).is_ok() => Some(Int64),
        Null | Int64 | UInt64 if u64::try_from(integer).is_ok() => Some(UInt64),
        Float64 if integer.unsigned_abs() <= 1 << 53 => Some(Float64),
        _ => None,
    }
}
