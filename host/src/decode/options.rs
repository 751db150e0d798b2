use std::str::FromStr;

use arrow_schema::DataType;

use crate::error::bail;
use crate::{Error, Result};

/// How to read a table. A column is named by its header, or by its number from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The columns to decode. The others stay text.
    pub base64: Vec<Payload>,
    /// A column that must hold unsigned decimal numbers, and becomes `int64`.
    pub label: Option<String>,
    /// The number that every label must be below.
    pub classes: Option<u64>,
    /// The bytes that separate fields. By default, the first line tells.
    pub delimiters: Option<Vec<u8>>,
    /// Whether the first line is a header. By default it is in a `.csv` file, and when a column is
    /// given by name, unless there are `names`.
    pub header: Option<bool>,
    /// Names for the columns, in place of the header's, or of `column_1`, `column_2` and so on.
    pub names: Option<Vec<String>>,
    /// How many bad records to drop before one is an error.
    pub max_errors: u64,
}

/// A base64 column and what it holds, written `COLUMN[:DTYPE]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Payload {
    /// A name, or a number from 1.
    pub column: String,
    /// The type of its little-endian numbers, or none for plain bytes.
    pub dtype: Option<Dtype>,
}

/// A type of number, by NumPy's name for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dtype(&'static (&'static str, DataType));

static DTYPES: [(&str, DataType); 11] = [
    ("int8", DataType::Int8),
    ("int16", DataType::Int16),
    ("int32", DataType::Int32),
    ("int64", DataType::Int64),
    ("uint8", DataType::UInt8),
    ("uint16", DataType::UInt16),
    ("uint32", DataType::UInt32),
    ("uint64", DataType::UInt64),
    ("float16", DataType::Float16),
    ("float32", DataType::Float32),
    ("float64", DataType::Float64),
];

impl Dtype {
    /// Its name, such as `float32`.
    pub fn name(self) -> &'static str {
        self.0.0
    }

    pub(super) fn arrow(self) -> &'static DataType {
        &self.0.1
    }

    pub(super) fn width(self) -> usize {
        crate::formats::width(self.arrow())
    }
}

impl FromStr for Dtype {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match DTYPES.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)) {
            Some(dtype) => Ok(Self(dtype)),
            None => {
                let names = DTYPES.each_ref().map(|(name, _)| *name).join(", ");
                bail!("there is no dtype {text:?}; choose from bytes, {names}")
            }
        }
    }
}

impl FromStr for Payload {
    type Err = Error;

    /// A name that holds a colon needs its dtype written out, as in `image:png:bytes`.
    fn from_str(text: &str) -> Result<Self> {
        let (column, dtype) = text.rsplit_once(':').unwrap_or((text, "bytes"));
        let dtype = if dtype.eq_ignore_ascii_case("bytes") { None } else { Some(dtype.parse()?) };
        Ok(Self { column: column.into(), dtype })
    }
}
