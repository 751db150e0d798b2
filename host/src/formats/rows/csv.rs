//! Reads CSV, keeping each cell as it was written, and quotes cells for writing.
//!
//! The `csv` crate would not do: it drops the quotes that a cell had, and it is lenient, so that one stray
//! quote swallows the rows after it.

use std::borrow::Cow;
use std::ops::Range;

use arrow_array::builder::LargeStringBuilder;
use memchr::{memchr, memchr_iter};

use super::batch::{Encoding, Rows};
use super::lines::{Lines, MAX_ROW};
use crate::error::bail;
use crate::{Error, Result};

const MAX_TITLE_ROWS: usize = 20;

pub(super) struct CsvReader {
    lines: Lines,
    /// The separator of a header that has none, and that of a `sep=` line.
    usual: u8,
    declared: Option<u8>,
    separator: u8,
    names: Vec<String>,
    header_line: u64,
    record: String,
    cells: Vec<Range<usize>>,
}

impl CsvReader {
    pub fn new(lines: Lines, usual: u8) -> Result<Self> {
        let (declared, names, header_line, record, cells) = Default::default();
        let mut reader = Self { lines, usual, declared, separator: usual, names, header_line, record, cells };
        reader.read_header()?;
        Ok(reader)
    }

    /// Takes the next row for the header, if there is one. Its separator is the commonest one in it.
    fn read_header(&mut self) -> Result<bool> {
        while self.next_line()? {
            match self.record.trim_end_matches(['\r', '\n']).as_bytes() {
                &[b's', b'e', b'p', b'=', separator] => self.declared = Some(separator),
                _ if self.record.bytes().all(|byte| b",;\t\r\n ".contains(&byte)) => {}
                _ => {
                    self.separator =
                        self.declared.unwrap_or_else(|| find_separator(&self.record, self.usual));
                    self.header_line = self.lines.number;
                    self.split()?;
                    self.take_names().map_err(|error| self.lines.at(self.header_line, error))?;
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// See [`Reader::skip_title`](super::Reader::skip_title).
    pub fn skip_title(&mut self, columns: &[&str]) -> Result<()> {
        let Some(wanted) = columns.first().filter(|_| !self.names.is_empty()) else { return Ok(()) };
        let (missing, mut widest) = (self.read(0)?.find(wanted).map(drop), 0);
        for _ in 0..=MAX_TITLE_ROWS {
            let (header, filled) = (self.read(0)?, self.names.iter().filter(|name| !name.is_empty()).count());
            if filled > widest && columns.iter().any(|name| header.has(name)) {
                return Ok(());
            }
            widest = widest.max(filled);
            // An empty first cell is that of an index, whose header is narrower than its rows.
            if self.names[0].is_empty() || !self.read_header().unwrap_or(false) {
                break;
            }
        }
        missing
    }

    fn take_names(&mut self) -> Result<()> {
        let cells = self.cells.iter().map(|cell| &self.record[cell.clone()]);
        if cells.clone().any(|name| name.contains('\r') && !name.starts_with('"')) {
            bail!("lines end in a bare carriage return; save the file with LF or CRLF");
        }
        if self.record.contains('\0') {
            bail!("this is not UTF-8 text; save it as UTF-8");
        }
        self.names = cells.map(|name| text(name.trim()).into_owned()).collect();
        // Spreadsheets pad every row to the widest.
        while self.names.pop_if(|name| name.is_empty()).is_some() {}
        if self.names.is_empty() {
            bail!("the header names no column");
        }
        Ok(())
    }

    /// Reads rows until they take `budget` bytes.
    pub fn read(&mut self, budget: usize) -> Result<Rows> {
        let column = |name: &String| (name.clone(), LargeStringBuilder::with_capacity(0, 0));
        let mut columns: Vec<_> = self.names.iter().map(column).collect();
        let (mut numbers, mut bytes) = (Vec::new(), 0);
        while bytes < budget && self.next_line()? {
            if self.record.bytes().all(|byte| byte == self.separator || byte.is_ascii_whitespace()) {
                continue;
            }
            let line = self.lines.number;
            self.split()?;
            self.check_width().map_err(|error| self.lines.at(line, error))?;
            for ((_, cells), cell) in columns.iter_mut().zip(&self.cells) {
                cells.append_value(&self.record[cell.clone()]);
            }
            numbers.push(line);
            bytes += self.record.len() + 8 * (columns.len() + 1);
        }
        Rows::from_text(columns, Encoding::Csv(self.separator), self.lines.name.clone(), numbers)
    }

    fn check_width(&self) -> Result<()> {
        let (cells, names, header) = (self.cells.len(), self.names.len(), self.header_line);
        let blank = |cell: &Range<usize>| text(&self.record[cell.clone()]).trim().is_empty();
        if cells < names {
            bail!("the header on line {header} has {names} cells, but this row has {cells}");
        } else if !self.cells[names..].iter().all(blank) {
            bail!(
                "this row has {cells} cells, but the header on line {header} has {names}; \
                 remove any title above the header, and quote cells that hold {:?}",
                char::from(self.separator)
            );
        }
        Ok(())
    }

    fn next_line(&mut self) -> Result<bool> {
        self.record.clear();
        self.append_line()
    }

    fn append_line(&mut self) -> Result<bool> {
        let found = self.lines.advance()?;
        self.record.push_str(self.lines.line());
        Ok(found)
    }

    /// Finds the cells of the record, and reads on where a quoted cell holds a line break.
    fn split(&mut self) -> Result<()> {
        let line = self.lines.number;
        self.cells.clear();
        let mut start = 0;
        loop {
            let spaces = self.record[start..].bytes().take_while(|&byte| byte == b' ').count();
            let quoted = self.record[start + spaces..].starts_with('"');
            let closed = if quoted { self.find_close(start + spaces + 1)? } else { None };
            // Tab-separated files mostly quote nothing, so there a stray quote is text.
            if quoted && closed.is_none() && spaces == 0 && self.separator != b'\t' {
                let cause = "a quoted cell is not closed, or holds a quote that is not doubled";
                return Err(self.lines.at(line, Error::invalid(cause)));
            }
            let from = closed.unwrap_or(start);
            let Some(length) = memchr(self.separator, &self.record.as_bytes()[from..]) else {
                self.cells.push(start..self.record.trim_end_matches(['\r', '\n']).len().max(start));
                return Ok(());
            };
            self.cells.push(start..from + length);
            start = from + length + 1;
        }
    }

    /// Where the quoted text that starts at `from` ends, if its cell ends there too.
    fn find_close(&mut self, mut from: usize) -> Result<Option<usize>> {
        let may_read_on = self.separator != b'\t' && !self.record[..from - 1].ends_with(' ');
        loop {
            let Some(length) = memchr(b'"', &self.record.as_bytes()[from..]) else {
                from = self.record.len();
                if may_read_on && from <= MAX_ROW && self.append_line()? {
                    continue;
                }
                return Ok(None);
            };
            from += length + 1;
            if !self.record[from..].starts_with('"') {
                let next = self.record[from..].bytes().find(|byte| !b" \r\n".contains(byte));
                return Ok(next.is_none_or(|byte| byte == self.separator).then_some(from));
            }
            from += 1;
        }
    }
}

fn find_separator(header: &str, usual: u8) -> u8 {
    let count = |separator: &u8| -> usize {
        let unquoted = header.split('"').step_by(2);
        unquoted.map(|part| memchr_iter(*separator, part.as_bytes()).count()).sum()
    };
    if usual == b'\t' && count(&usual) > 0 {
        return usual;
    }
    // The last of equals wins.
    [b'|', b',', b';', b'\t'].into_iter().filter(|found| count(found) > 0).max_by_key(count).unwrap_or(usual)
}

/// The text that a cell stands for.
pub(super) fn text(cell: &str) -> Cow<'_, str> {
    fn unguard(text: &str) -> &str {
        text.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(text)
    }
    match cell.trim_matches(' ').strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if !inner.contains('"') => unguard(inner).into(),
        Some(inner) if inner.split("\"\"").all(|part| !part.contains('"')) => {
            unguard(inner).replace("\"\"", "\"").into()
        }
        _ => unguard(cell).into(),
    }
}

/// Whether a spreadsheet would run `text`, were it not for the apostrophes that it may start with.
fn is_formula(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['=', '+', '-', '@', '\t', '\r'])
        && !text.bytes().all(|byte| byte.is_ascii_digit() || b"+-., eE".contains(&byte))
}

/// `text`, behind an apostrophe if a spreadsheet would take it for a formula.
fn guarded(text: &str) -> Cow<'_, str> {
    if is_formula(text) { format!("'{text}").into() } else { text.into() }
}

/// Appends a cell of text.
pub(super) fn print_text(text: &str, separator: u8, out: &mut Vec<u8>) -> Result<()> {
    print_cell(&guarded(text), separator, out)
}

/// Appends the name of a column. In quotes, no reader trims it or takes part of it for the separator.
pub(super) fn print_name(name: &str, separator: u8, out: &mut Vec<u8>) -> Result<()> {
    if (name.contains([';', '|', '\t', ',']) || name.trim() != name) && !name.contains('\n') {
        print_quoted(&guarded(name), out);
        return Ok(());
    }
    print_text(name, separator, out)
}

/// Appends a cell, in quotes if it needs them.
pub(super) fn print_cell(text: &str, separator: u8, out: &mut Vec<u8>) -> Result<()> {
    if separator == b'\t' && text.contains('\n') {
        bail!("a tab-separated file cannot hold a line break; write .csv");
    }
    if text
        .bytes()
        .fold(false, |found, byte| found | (byte == separator) | matches!(byte, b'"' | b'\r' | b'\n'))
    {
        print_quoted(text, out);
    } else {
        out.extend_from_slice(text.as_bytes());
    }
    Ok(())
}

fn print_quoted(text: &str, out: &mut Vec<u8>) {
    out.push(b'"');
    out.extend_from_slice(text.replace('"', "\"\"").as_bytes());
    out.push(b'"');
}
