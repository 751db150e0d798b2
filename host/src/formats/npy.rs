//! NumPy's `.npy` files of integers.
//!
//! The format is one line of header and then the bytes, which move here a block at a time. The crates for
//! it take a Rust type, fixed at compile time, and convert value by value.
//!
//! ```
//! use seqmill::formats::npy;
//!
//! let file = [npy::header("|u1", &[2, 3]), vec![1, 2, 3, 4, 5, 6]].concat();
//! let mut array = npy::Reader::new(&file[..])?;
//! assert_eq!(array.shape(), [2, 3]);
//! assert_eq!(array.values(3)?, [1, 2, 3]);
//! # Ok::<(), seqmill::Error>(())
//! ```

use std::io::{self, Cursor, Read, Seek, Write};

use arrow_array::ArrayRef;
use arrow_schema::DataType;

use super::rows::{TokenArrays, whole_integers};
use super::{bytes_of, numbers, swap_bytes, width};
use crate::error::bail;
use crate::{Error, Output, Result};

const MAGIC: &[u8] = b"\x93NUMPY";
/// How a type starts that has the machine's byte order.
pub(crate) const NATIVE_ORDER: char = if cfg!(target_endian = "little") { '<' } else { '>' };
/// The most values that one example may have.
const MAX_EXAMPLE: u64 = 1 << 28;

const TYPES: [(&str, DataType); 8] = [
    ("i1", DataType::Int8),
    ("i2", DataType::Int16),
    ("i4", DataType::Int32),
    ("i8", DataType::Int64),
    ("u1", DataType::UInt8),
    ("u2", DataType::UInt16),
    ("u4", DataType::UInt32),
    ("u8", DataType::UInt64),
];

/// What stands before the data of a C-ordered array, whose type is written like `<i4`.
///
/// It has 128 bytes for any shape of up to three axes, so it can be rewritten in place.
pub fn header(descr: &str, shape: &[u64]) -> Vec<u8> {
    let axes: String = shape.iter().map(|axis| format!("{axis},")).collect();
    let fields = format!("{{'descr':'{descr}','fortran_order':False,'shape':({axes})}}");
    let length = (fields.len() + 11).next_multiple_of(64).max(128) - 10;
    [MAGIC, &[1, 0], &(length as u16).to_le_bytes(), format!("{fields:0$}\n", length - 1).as_bytes()].concat()
}

/// Reads the values of an integer array in C order, whatever its own order and byte order.
pub struct Reader<'a> {
    input: Box<dyn Read + Send + 'a>,
    big_endian: bool,
    data_type: DataType,
    shape: Vec<u64>,
}

impl<'a> Reader<'a> {
    /// Reads the header. An array in Fortran order is read into memory.
    pub fn new(mut input: impl Read + Send + 'a) -> Result<Self> {
        let length_bytes = match read_bytes(&mut input, 8)?.strip_prefix(MAGIC) {
            Some([1, _]) => 2,
            Some([2 | 3, _]) => 4,
            _ => bail!("this is not a .npy file"),
        };
        let length =
            read_bytes(&mut input, length_bytes)?.iter().rfold(0, |high, &low| high << 8 | u64::from(low));
        let mut text = String::from_utf8_lossy(&read_bytes(&mut input, length)?).replace('"', "'");
        text.retain(|c| !c.is_whitespace());
        let field = |start: &str, end: char| {
            let value = text.split_once(start).and_then(|(_, rest)| rest.split_once(end));
            value
                .map(|(value, _)| value)
                .ok_or_else(|| Error::invalid("the header is not that of a plain array"))
        };
        let descr = field("'descr':'", '\'')?;
        let Some((_, data_type)) = TYPES.into_iter().find(|(code, _)| descr.get(1..) == Some(code)) else {
            bail!("the array must hold integers, but its dtype is {descr}");
        };
        let axes = field("'shape':(", ')')?.split_terminator(',').map(str::parse);
        let shape: Vec<u64> =
            axes.collect::<Result<_, _>>().map_err(|_| Error::invalid("the shape is damaged"))?;
        let size = shape.iter().try_fold(8_u64, |size, &axis| size.checked_mul(axis.max(1)));
        if size.is_none() || shape.len() > 3 {
            bail!("the shape {shape:?} is too large, or has more than three axes");
        }
        let mut reader =
            Self { input: Box::new(input), big_endian: descr.starts_with('>'), data_type, shape };
        if text.contains("'fortran_order':True") {
            reader.reorder()?;
        }
        Ok(reader)
    }

    fn reorder(&mut self) -> Result<()> {
        let width = width(&self.data_type);
        let bytes = read_bytes(&mut self.input, self.shape.iter().product::<u64>() * width as u64)?;
        let [a, b, c] = [0, 1, 2].map(|axis| self.shape.get(axis).map_or(1, |&length| length as usize));
        let mut ordered = Vec::with_capacity(bytes.len());
        // An empty array may have one long axis.
        for first in 0..a.min(bytes.len()) {
            for second in 0..b {
                for third in 0..c {
                    ordered.extend_from_slice(&bytes[(first + a * (second + b * third)) * width..][..width]);
                }
            }
        }
        self.input = Box::new(Cursor::new(ordered));
        Ok(())
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[u64] {
        &self.shape
    }

    /// The next `count` values.
    pub fn values(&mut self, count: u64) -> Result<Vec<i64>> {
        whole_integers(&self.read(count)?)
            .ok_or_else(|| Error::Invalid(format!("a value is above {}", i64::MAX)))
    }

    /// The next `count` arrays of this shape, which has one or two axes.
    pub fn arrays(&mut self, count: usize, shape: &[u64]) -> Result<TokenArrays> {
        if shape.iter().map(|&axis| axis.max(1)).product::<u64>() > MAX_EXAMPLE {
            bail!("an example has more than 2^28 tokens");
        }
        let size = shape.iter().product::<u64>() as usize;
        let offsets = (0..=count).map(|row| row * size).collect();
        let outer = (shape.len() == 2).then(|| vec![shape[0] as usize; count]);
        Ok(TokenArrays { values: self.read((count * size) as u64)?, offsets, outer })
    }

    fn read(&mut self, count: u64) -> Result<ArrayRef> {
        let mut bytes = read_bytes(&mut self.input, count.saturating_mul(width(&self.data_type) as u64))?;
        swap_bytes(&mut bytes, &self.data_type, self.big_endian);
        numbers(&self.data_type, bytes)
    }
}

/// Reads exactly `count` bytes, and takes memory only for those that exist.
fn read_bytes(input: &mut impl Read, count: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(count.min(1 << 22) as usize);
    if input.take(count).read_to_end(&mut bytes)? as u64 != count {
        bail!("the file is cut short");
    }
    Ok(bytes)
}

/// Stacks arrays of one shape into a file.
pub struct Writer {
    output: Output,
    shape: Option<(usize, Option<usize>)>,
    data_type: DataType,
    rows: u64,
}

impl Writer {
    /// Starts a file. It must be one that can seek, since the header comes last.
    pub fn new(mut output: Output) -> Result<Self> {
        output.write_all(&header("", &[]))?;
        Ok(Self { output, shape: None, data_type: DataType::Int64, rows: 0 })
    }

    /// Appends arrays of the same shape and type as those before.
    pub fn write(&mut self, arrays: &TokenArrays) -> Result<()> {
        for row in 0..arrays.len() {
            let (shape, number) = (arrays.shape(row), self.rows + 1);
            let first = *self.shape.get_or_insert(shape);
            if first != shape {
                let (shape, first) = (axes(shape), axes(first));
                bail!("row {number} has shape {shape:?} and row 1 {first:?}, but .npy holds only one");
            }
            self.rows = number;
        }
        self.data_type = arrays.values.data_type().clone();
        Ok(self.output.write_all(&bytes_of(&arrays.values))?)
    }

    /// Completes the file. Unless `stacked`, it holds its one array without an axis of examples.
    pub fn finish(mut self, stacked: bool) -> Result<()> {
        let (code, _) =
            TYPES.into_iter().find(|(_, known)| *known == self.data_type).expect("the type is an integer");
        let shape: Vec<_> =
            stacked.then_some(self.rows).into_iter().chain(self.shape.map_or(vec![0], axes)).collect();
        self.output.seek(io::SeekFrom::Start(0))?;
        self.output.write_all(&header(&format!("{NATIVE_ORDER}{code}"), &shape))?;
        self.output.finish()
    }
}

fn axes((first, second): (usize, Option<usize>)) -> Vec<u64> {
    [first].into_iter().chain(second).map(|axis| axis as u64).collect()
}
