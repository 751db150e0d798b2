//! NumPy's `.npy` files of integers.

use std::io::{self, Cursor, Read, Seek, Write};

use arrow_schema::DataType;

use super::rows::{IntegerLists, TokenArrays};
use crate::error::bail;
use crate::{Error, Output, Result};

const MAGIC: &[u8] = b"\x93NUMPY";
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
    input: Box<dyn Read + 'a>,
    big_endian: bool,
    data_type: DataType,
    shape: Vec<u64>,
}

impl<'a> Reader<'a> {
    /// Reads the header. An array in Fortran order is read into memory.
    pub fn new(mut input: impl Read + 'a) -> Result<Self> {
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
        let places = (0..bytes.len() / width).map(|n| n / (b * c) + a * (n / c % b + b * (n % c)));
        let ordered: Vec<u8> = places.flat_map(|place| &bytes[place * width..][..width]).copied().collect();
        self.input = Box::new(Cursor::new(ordered));
        Ok(())
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[u64] {
        &self.shape
    }

    /// The integer type of the values.
    pub fn data_type(&self) -> &DataType {
        &self.data_type
    }

    /// The next `count` values.
    pub fn values(&mut self, count: u64) -> Result<Vec<i64>> {
        let width = width(&self.data_type);
        let mut bytes = read_bytes(&mut self.input, count.saturating_mul(width as u64))?;
        if self.big_endian {
            bytes.chunks_exact_mut(width).for_each(<[u8]>::reverse);
        }
        macro_rules! widen {
            ($type:ty) => {
                bytes.as_chunks().0.iter().map(|&value| <$type>::from_le_bytes(value).into()).collect()
            };
        }
        let values: Vec<i64> = match self.data_type {
            DataType::Int8 => widen!(i8),
            DataType::Int16 => widen!(i16),
            DataType::Int32 => widen!(i32),
            DataType::UInt8 => widen!(u8),
            DataType::UInt16 => widen!(u16),
            DataType::UInt32 => widen!(u32),
            _ => widen!(i64),
        };
        if self.data_type == DataType::UInt64 && values.iter().any(|&value| value < 0) {
            bail!("a value is above {}", i64::MAX);
        }
        Ok(values)
    }

    /// The next `count` arrays of this shape, which has one or two axes.
    pub fn arrays(&mut self, count: usize, shape: &[u64]) -> Result<TokenArrays> {
        if shape.iter().map(|&axis| axis.max(1)).product::<u64>() > MAX_EXAMPLE {
            bail!("an example has more than 2^28 tokens");
        }
        let size = shape.iter().product::<u64>() as usize;
        let offsets = (0..=count).map(|row| row * size).collect();
        Ok(TokenArrays {
            lists: IntegerLists { values: self.values((count * size) as u64)?, offsets },
            outer: (shape.len() == 2).then(|| vec![shape[0] as usize; count]),
            item_type: self.data_type.clone(),
        })
    }
}

fn width(data_type: &DataType) -> usize {
    data_type.primitive_width().expect("the type is an integer")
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
    shape: Option<Vec<u64>>,
    data_type: DataType,
    rows: u64,
}

impl Writer {
    /// Starts a file. It must be one that can seek, since the header comes last.
    pub fn new(mut output: Output) -> Result<Self> {
        output.write_all(&header("", &[]))?;
        Ok(Self { output, shape: None, data_type: DataType::Int64, rows: 0 })
    }

    /// Appends the arrays, whose values fit their type.
    pub fn write(&mut self, arrays: &TokenArrays) -> Result<()> {
        for row in 0..arrays.len() {
            let (shape, number) = (arrays.shape(row), self.rows + 1);
            let first = self.shape.get_or_insert_with(|| shape.clone());
            if *first != shape {
                bail!("row {number} has shape {shape:?} and row 1 {first:?}, but .npy holds only one");
            }
            self.rows = number;
        }
        fn narrow<const WIDTH: usize>(values: &[i64]) -> Vec<u8> {
            let low = |value: &i64| std::array::from_fn(|byte| value.to_le_bytes()[byte]);
            values.iter().map(low).collect::<Vec<[u8; WIDTH]>>().into_flattened()
        }
        self.data_type = arrays.item_type.clone();
        let narrow =
            [narrow::<1>, narrow::<2>, narrow::<4>, narrow::<8>][width(&self.data_type).ilog2() as usize];
        Ok(self.output.write_all(&narrow(&arrays.lists.values))?)
    }

    /// Completes the file. Unless `stacked`, it holds its one array without an axis of examples.
    pub fn finish(mut self, stacked: bool) -> Result<()> {
        let (code, _) =
            TYPES.into_iter().find(|(_, known)| *known == self.data_type).expect("the type is an integer");
        let shape: Vec<_> =
            stacked.then_some(self.rows).into_iter().chain(self.shape.unwrap_or(vec![0])).collect();
        self.output.seek(io::SeekFrom::Start(0))?;
        self.output.write_all(&header(&format!("<{code}"), &shape))?;
        self.output.finish()
    }
}
