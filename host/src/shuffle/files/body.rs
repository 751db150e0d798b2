//! The records of one file: what is left after its byte-order mark and its header.

use std::ops::Range;

use super::input::Input;
use crate::error::bail;
use crate::text::lines::{self, BYTE_ORDER_MARK, RecordEnds, without_line_end};
use crate::{Error, Result};

const FIRST_READ: usize = 4 << 10;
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
        let top = input.peek(0, FIRST_READ)?;
        lines::check_start(&top).map_err(|error| error.at(&input.name))?;
        let mark = if top.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { b"" };
        let first_line = top[mark.len()..].split(|&byte| byte == b'\n').next().unwrap_or_default();
        if matches!(first_line.trim_ascii(), b"[" | b"{") && is_json(&input.name) {
            bail!(
                "{}: the input is JSON that spans lines; make it JSON Lines first, as `jq -c '.[]'` does",
                input.name
            );
        }
        let mut body = Self { input, csv, start: mark.len() as u64, first_line: 1, extent: 0..0 };
        let size = body.input.size;
        let last =
            if top.len() as u64 == size { top.last().copied() } else { body.input.peek(size - 1, 1)?.pop() };
        let unended = last != Some(b'\n');
        if unended && (csv || !top.contains(&b'\n')) {
            body.check_line_ends()?;
        }
        let header = if header.unwrap_or(csv) { body.take_header(header.is_none())? } else { None };
        if body.start < size {
            body.extent.end = size - body.start + u64::from(unended);
        }
        Ok((body, header.map(|header| [mark, &header].concat())))
    }

    /// Refuses lines that end in CR alone, which would pass for one record.
    fn check_line_ends(&self) -> Result<()> {
        let mut top = self.input.peek(0, 1 << 20)?;
        if self.csv {
            // A spreadsheet that ends its rows so still breaks the lines of a cell with LF.
            top = top.split(|&byte| byte == b'"').step_by(2).collect::<Vec<_>>().concat();
        }
        lines::check_line_ends(&top).map_err(|error| error.at(&self.input.name))
    }

    /// Moves the start past the first row that is not empty, and returns it.
    fn take_header(&mut self, assumed: bool) -> Result<Option<Vec<u8>>> {
        let (mut length, mut ends) = (FIRST_READ, Vec::new());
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

fn is_json(name: &str) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, end)| ["json", "jsonl", "ndjson"].contains(&&*end.to_ascii_lowercase()))
}

/// What two headers must agree in.
pub fn column_names(header: &[u8]) -> &[u8] {
    without_line_end(header.strip_prefix(BYTE_ORDER_MARK).unwrap_or(header))
}
