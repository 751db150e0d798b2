//! The records of one file: what is left after its byte-order mark and its header.

use std::ops::Range;

use super::input::Input;
use crate::Result;
use crate::error::bail;
use crate::text::lines::{self, BYTE_ORDER_MARK, RecordEnds, SIGNATURE_BYTES, without_line_end};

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
    /// The body that follows `offset` bytes of other bodies, and its header if it has one.
    pub fn find(
        input: Input,
        csv: bool,
        header: Option<bool>,
        offset: u64,
    ) -> Result<(Self, Option<Vec<u8>>)> {
        let signature = input.peek(0, SIGNATURE_BYTES)?;
        lines::check_start(&signature).map_err(|error| error.at(&input.name))?;
        let mark = if signature.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { b"" };
        let mut body = Self { input, csv, start: mark.len() as u64, first_line: 1, extent: offset..offset };
        let header = if header.unwrap_or(csv) { body.take_header(header.is_none())? } else { None };

        let size = body.input.size;
        if body.start < size {
            body.extent.end += size - body.start + u64::from(body.input.peek(size - 1, 1)? != b"\n");
        }
        Ok((body, header.map(|header| [mark, &header].concat())))
    }

    /// Moves the start past the first record that is not blank, and returns it.
    fn take_header(&mut self, assumed: bool) -> Result<Option<Vec<u8>>> {
        let (mut length, mut ends) = (1 << 10, Vec::new());
        loop {
            let mut top = self.input.peek(self.start, length)?;
            let whole = top.len() < length;
            if whole && !top.ends_with(b"\n") {
                top.push(b'\n');
            }
            let mut finder = RecordEnds::new(self.csv);
            finder.find(&top, &mut ends);
            let starts = [0].into_iter().chain(ends.iter().copied());
            let records = starts.zip(&ends).map(|(start, &end)| (&top[start..end], end));
            let mut records = records.filter(|(record, _)| !record.trim_ascii().is_empty());
            let name = &self.input.name;
            match (records.next(), records.next()) {
                (_, None) if !whole && length < LONGEST_HEADER => length *= 4,
                (None, _) if !whole => bail!("{name}: the header does not end within 16 MiB"),
                (None, _) => {
                    finder.finish(1).map_err(|error| error.at(name))?;
                    self.start = self.input.size;
                    return Ok(None);
                }
                (Some((header, _)), None) if without_line_end(header).contains(&b'\r') && assumed => {
                    bail!("{name}: its lines end in CR alone; change that to LF")
                }
                (Some((header, _)), Some((next, _))) if assumed && lines::is_title(header, next) => bail!(
                    "{name}: its first line looks like a title above the header; \
                     remove it, or pass --header if it is the header"
                ),
                (Some((header, end)), _) => {
                    self.first_line += memchr::memchr_iter(b'\n', &top[..end]).count() as u64;
                    self.start = self.input.size.min(self.start + end as u64);
                    return Ok(Some(header.to_vec()));
                }
            }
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
