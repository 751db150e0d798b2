//! The records of one file: what is left after its byte-order mark and its header.

use std::ops::Range;

use super::input::Input;
use crate::error::bail;
use crate::text::lines::{self, BYTE_ORDER_MARK, RecordEnds, SIGNATURE_BYTES, without_line_end};
use crate::{Error, Result};

const LONGEST_HEADER: usize = 16 << 20;

pub struct Body {
    pub input: Input,
    pub csv: bool,
    /// The offset and the line of its first record.
    pub start: u64,
    pub first_line: u64,
    /// Where it lies among all the bodies, with the newline that its last record may lack.
    pub extent: Range<u64>,
}

impl Body {
    /// The body of a file, as if it came first, and its header if it has one.
    pub fn find(input: Input, csv: bool, header: Option<bool>) -> Result<(Self, Option<Vec<u8>>)> {
        let signature = input.peek(0, SIGNATURE_BYTES)?;
        lines::check_start(&signature).map_err(|error| error.at(&input.name))?;
        let mark = if signature.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { b"" };
        let mut body = Self { input, csv, start: mark.len() as u64, first_line: 1, extent: 0..0 };
        let header = if header.unwrap_or(csv) { body.take_header(header.is_none())? } else { None };

        let size = body.input.size;
        if body.start < size {
            let last = body.input.peek(size - 1, 1)?;
            if last == b"\r" {
                lines::check_line_ends(&body.input.peek(0, 1 << 20)?)
                    .map_err(|error| error.at(&body.input.name))?;
            }
            body.extent.end += size - body.start + u64::from(last != b"\n");
        }
        Ok((body, header.map(|header| [mark, &header].concat())))
    }

    /// Moves the start past the first row that is not empty, and returns it.
    fn take_header(&mut self, assumed: bool) -> Result<Option<Vec<u8>>> {
        let (mut length, mut ends) = (4 << 10, Vec::new());
        loop {
            let mut top = self.input.peek(self.start, length)?;
            let at_file = |error: Error| error.at(&self.input.name);
            lines::check_line_ends(&top).map_err(at_file)?;
            let whole = top.len() < length;
            if whole && !top.ends_with(b"\n") {
                top.push(b'\n');
            }
            let mut finder = RecordEnds::new(self.csv);
            finder.find(&top, &mut ends);
            let rows = [&0].into_iter().chain(&ends).zip(&ends).map(|(&start, &end)| (&top[start..end], end));
            let rows = rows.filter(|(row, _)| !lines::is_empty_row(row));
            // The rows after the header tell whether it is a title.
            if !whole && length < LONGEST_HEADER && rows.clone().nth(3).is_none() {
                length *= 4;
                continue;
            }
            let Some((header, end)) = rows.clone().next() else {
                if !whole {
                    bail!("{}: the header does not end within 16 MiB", self.input.name);
                }
                finder.finish(1).map_err(at_file)?;
                self.start = self.input.size;
                return Ok(None);
            };
            if assumed {
                lines::check_for_title(rows.map(|(row, _)| row)).map_err(at_file)?;
            }
            self.first_line += memchr::memchr_iter(b'\n', &top[..end]).count() as u64;
            self.start = self.input.size.min(self.start + end as u64);
            return Ok(Some(header.to_vec()));
        }
    }

    /// Fills `bytes` from `offset`, which counts among all the bodies.
    pub fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        let offset = self.start + offset - self.extent.start;
        let (stored, missing) = bytes.split_at_mut(bytes.len().min((self.input.size - offset) as usize));
        missing.fill(b'\n');
        self.input.read(offset, stored)
    }
}

/// What two headers must agree in.
pub fn column_names(header: &[u8]) -> &[u8] {
    without_line_end(header.strip_prefix(BYTE_ORDER_MARK).unwrap_or(header))
}
