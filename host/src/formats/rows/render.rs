//! Prints the cells of any column as JSON or as CSV.

use std::sync::{Arc, LazyLock};

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Float64Type, Int8Type, Int16Type, Int32Type, Int64Type, UInt8Type, UInt16Type, UInt32Type,
};
use arrow_array::{Array, ArrowPrimitiveType, LargeListArray};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_json::writer::{Encoder, EncoderFactory, EncoderOptions, NullableEncoder, make_encoder};
use arrow_schema::{ArrowError, DataType, FieldRef};
use base64::prelude::{BASE64_STANDARD, Engine};

use super::batch::Encoding;
use super::columns::as_lists;
use super::integers::{Gaps, is_plain, unbracket};
use super::typing::{Kind, print_with_gap};
use super::{Rows, csv, json, print_integers};
use crate::{Error, Result};

/// Appends the cell of a row.
pub(super) type Printer<'a> = Box<dyn FnMut(usize, &mut Vec<u8>) -> Result<()> + 'a>;

/// Prints JSON values, and nothing for a row that lacks the key. `kind` is for a CSV column.
pub(super) fn as_json(rows: &Rows, column: usize, kind: Kind) -> Result<Printer<'_>> {
    if rows.encodings[column] == Encoding::Typed {
        let mut encoder = encoder(rows, column)?;
        return Ok(Box::new(move |row, out| {
            if encoder.is_null(row) {
                out.extend_from_slice(b"null")
            } else {
                encoder.encode(row, out)
            }
            Ok(())
        }));
    }
    let (cells, verbatim) = (rows.cells(column), rows.encodings[column] == Encoding::Json);
    Ok(Box::new(move |row, out| {
        let cell = cells.value(row);
        if verbatim {
            out.extend_from_slice(cell.as_bytes())
        } else {
            kind.print_json(cell, out)
        }
        Ok(())
    }))
}

/// Prints CSV cells. An integer list is separated by spaces, and any other nested value is JSON.
pub(super) fn as_csv(rows: &Rows, column: usize, separator: u8) -> Result<Printer<'_>> {
    let array = rows.batch.column(column);
    if let Encoding::Csv(original) = rows.encodings[column] {
        let cells = rows.cells(column);
        return Ok(Box::new(move |row, out| {
            if original != separator {
                return csv::print_text(&csv::text(cells.value(row)), separator, out);
            }
            out.extend_from_slice(cells.value(row).as_bytes());
            Ok(())
        }));
    }
    if let Some(mut lists) = integer_lists(array, b' ') {
        return Ok(Box::new(move |row, out| {
            if array.is_valid(row) {
                lists(row, out);
            }
            Ok(())
        }));
    }
    if array.data_type().is_floating() {
        // Unlike JSON, CSV has room for NaN and the infinities.
        static PLAIN: FormatOptions = FormatOptions::new();
        let numbers = ArrayFormatter::try_new(array, &PLAIN)?;
        return Ok(Box::new(move |row, out| {
            csv::print_cell(&numbers.value(row).try_to_string()?, separator, out)
        }));
    }
    let (mut json, mut buffer) = (as_json(rows, column, Kind::Text)?, Vec::new());
    Ok(Box::new(move |row, out| {
        buffer.clear();
        json(row, &mut buffer)?;
        let value = str::from_utf8(&buffer).map_err(Error::invalid)?;
        match unbracket(value) {
            Some(list) if list.is_empty() || is_plain(list.as_bytes(), Gaps::Commas) => {
                print_with_gap(list, b' ', out)
            }
            _ if value == "null" => {}
            _ if value.starts_with('"') => csv::print_text(&json::string(value)?, separator, out)?,
            _ => csv::print_cell(value, separator, out)?,
        }
        Ok(())
    }))
}

fn encoder(rows: &Rows, column: usize) -> Result<NullableEncoder<'_>> {
    static OPTIONS: LazyLock<EncoderOptions> = LazyLock::new(|| {
        EncoderOptions::default().with_explicit_nulls(true).with_encoder_factory(Arc::new(Encoders))
    });
    let field = &rows.batch.schema_ref().fields()[column];
    make_encoder(field, rows.batch.column(column), &OPTIONS).map_err(|cause| {
        let fails = |&row: &usize| {
            rows.take(&[row])
                .is_ok_and(|one| make_encoder(field, one.batch.column(column), &OPTIONS).is_err())
        };
        match (0..rows.len()).find(fails) {
            Some(row) => rows.at(row, column, cause.into()),
            None => cause.into(),
        }
    })
}

type Print<'a> = Box<dyn FnMut(usize, &mut Vec<u8>) + 'a>;

/// Prints the bare integers of each list, if these are lists of integers with no nulls in them.
fn integer_lists(array: &dyn Array, gap: u8) -> Option<Print<'static>> {
    fn of<T: ArrowPrimitiveType<Native: Ord + Into<i64>>>(lists: &LargeListArray, gap: u8) -> Print<'static> {
        let (offsets, values) =
            (lists.offsets().clone(), lists.values().as_primitive::<T>().values().clone());
        Box::new(move |row, out| {
            print_integers(&values[offsets[row] as usize..offsets[row + 1] as usize], gap, out)
        })
    }
    let lists = as_lists(array).filter(|lists| lists.values().null_count() == 0)?;
    let print = match lists.value_type() {
        DataType::Int8 => of::<Int8Type>,
        DataType::Int16 => of::<Int16Type>,
        DataType::Int32 => of::<Int32Type>,
        DataType::Int64 => of::<Int64Type>,
        DataType::UInt8 => of::<UInt8Type>,
        DataType::UInt16 => of::<UInt16Type>,
        DataType::UInt32 => of::<UInt32Type>,
        _ => return None,
    };
    Some(print(&lists, gap))
}

/// Where we differ from Arrow's JSON, at any depth of a value.
#[derive(Debug)]
struct Encoders;

impl EncoderFactory for Encoders {
    fn make_default_encoder<'a>(
        &self,
        _: &'a FieldRef,
        array: &'a dyn Array,
        _: &'a EncoderOptions,
    ) -> Result<Option<NullableEncoder<'a>>, ArrowError> {
        use DataType::{
            Binary, BinaryView, FixedSizeBinary, Float16, Float32, Float64, LargeBinary, Timestamp,
        };
        let (print, ends): (Print, _) = match array.data_type() {
            Float16 | Float32 | Float64 => {
                // Arrow would write null in their place.
                let numbers = cast(array, &Float64)?;
                return match numbers.as_primitive::<Float64Type>().iter().flatten().find(|n| !n.is_finite()) {
                    Some(number) => {
                        Err(ArrowError::JsonError(format!("JSON cannot hold {number}; write Parquet")))
                    }
                    None => Ok(None),
                };
            }
            Binary | LargeBinary | BinaryView | FixedSizeBinary(_) => {
                let bytes = cast(array, &LargeBinary)?.as_binary::<i64>().clone();
                (
                    Box::new(move |row, out| {
                        out.extend(BASE64_STANDARD.encode(bytes.value(row)).into_bytes())
                    }),
                    *b"\"\"",
                )
            }
            Timestamp(unit, Some(_)) => {
                // Zone names would take a database, and the instant is the same in UTC.
                let in_utc = cast(array, &Timestamp(*unit, Some("+00:00".into())))?;
                let texts = cast(&in_utc, &DataType::LargeUtf8)?.as_string::<i64>().clone();
                (Box::new(move |row, out| out.extend_from_slice(texts.value(row).as_bytes())), *b"\"\"")
            }
            _ => match integer_lists(array, b',') {
                Some(print) => (print, *b"[]"),
                None => return Ok(None),
            },
        };
        Ok(Some(NullableEncoder::new(Box::new(Enclosed { print, ends }), array.nulls().cloned())))
    }
}

struct Enclosed {
    print: Print<'static>,
    ends: [u8; 2],
}

impl Encoder for Enclosed {
    fn encode(&mut self, row: usize, out: &mut Vec<u8>) {
        out.push(self.ends[0]);
        (self.print)(row, out);
        out.push(self.ends[1]);
    }
}
