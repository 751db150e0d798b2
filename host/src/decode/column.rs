//! Builds one column of a batch.

use std::mem::take;
use std::sync::Arc;

use arrow_array::{ArrayRef, BinaryArray, StringArray};
use arrow_buffer::{Buffer, OffsetBuffer};
use arrow_schema::DataType;

use super::Dtype;
use crate::Result;
use crate::error::bail;
use crate::formats::rows::nest;
use crate::formats::{numbers, swap_bytes};
use crate::text::decode_base64;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    Label { classes: u64 },
    Base64(Option<Dtype>),
}

pub struct Column {
    pub name: String,
    pub kind: Kind,
    /// Cell `i` is `bytes[bounds[i]..bounds[i + 1]]`.
    bytes: Vec<u8>,
    bounds: Vec<i32>,
}

impl Column {
    pub fn text(name: String) -> Self {
        Self { name, kind: Kind::Text, bytes: Vec::new(), bounds: vec![0] }
    }

    /// Adds a cell, or leaves the column as it was.
    pub fn push(&mut self, field: &[u8]) -> Result<()> {
        let start = self.bytes.len();
        match self.kind {
            Kind::Text if str::from_utf8(field).is_err() => bail!("this is not UTF-8 text"),
            Kind::Text => self.bytes.extend_from_slice(field),
            Kind::Label { classes } => self.bytes.extend(label(field, classes)?.to_ne_bytes()),
            Kind::Base64(dtype) => {
                decode_base64(field.trim_ascii_end(), &mut self.bytes)?;
                let length = self.bytes.len() - start;
                if let Some(dtype) = dtype.filter(|dtype| !length.is_multiple_of(dtype.width())) {
                    self.bytes.truncate(start);
                    bail!("{length} bytes are not a whole number of {} values", dtype.name());
                }
            }
        }
        self.bounds.push(self.bytes.len() as i32);
        Ok(())
    }

    pub fn pop(&mut self) {
        self.bounds.pop();
        self.bytes.truncate(self.bounds[self.bounds.len() - 1] as usize);
    }

    /// Takes the cells out.
    pub fn finish(&mut self) -> Result<ArrayRef> {
        let (mut bytes, bounds) = (take(&mut self.bytes), take(&mut self.bounds));
        // The next batch is about as large.
        self.bytes.reserve(bytes.len() + bytes.len() / 8);
        self.bounds.push(0);
        let offsets = |bounds: Vec<i32>| OffsetBuffer::new(bounds.into());
        Ok(match self.kind {
            Kind::Text => Arc::new(StringArray::try_new(offsets(bounds), Buffer::from_vec(bytes), None)?),
            Kind::Label { .. } => numbers(&DataType::Int64, bytes)?,
            Kind::Base64(None) => {
                Arc::new(BinaryArray::try_new(offsets(bounds), Buffer::from_vec(bytes), None)?)
            }
            Kind::Base64(Some(dtype)) => {
                swap_bytes(&mut bytes, dtype.arrow(), false);
                let lengths =
                    bounds.array_windows().map(|[start, end]| (end - start) as usize / dtype.width());
                nest(numbers(dtype.arrow(), bytes)?, lengths, None)?
            }
        })
    }
}

fn label(field: &[u8], classes: u64) -> Result<u64> {
    let digits = field.trim_ascii();
    let shown = || digits[..digits.len().min(40)].escape_ascii();
    if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
        bail!("the label '{}' is not an unsigned decimal number", shown());
    }
    match str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok()) {
        Some(label) if label < classes => Ok(label),
        _ => bail!("the label {} is not below {classes}", shown()),
    }
}
