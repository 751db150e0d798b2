//! Where the records of a file of lines end, and which files are not lines at all.

use std::path::Path;

use super::Delimiters;
use crate::Result;
use crate::error::bail;

/// UTF-8's byte-order mark, which belongs to a file and not to its first record.
pub const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// What spreadsheets put between the fields of a CSV file, or of a TSV file.
pub const SEPARATORS: &[u8] = b"\t,;|";

/// How many of a file's first bytes [`check_start`] needs.
pub const SIGNATURE_BYTES: usize = 10;

/// Whether the file's name says that it is CSV.
pub fn is_csv(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv"))
}

/// `record` without its LF or CRLF.
pub fn without_line_end(record: &[u8]) -> &[u8] {
    let record = record.strip_suffix(b"\n").unwrap_or(record);
    record.strip_suffix(b"\r").unwrap_or(record)
}

/// Refuses a file that begins as a compressed or binary one does: cutting it at LF would destroy it.
pub fn check_start(start: &[u8]) -> Result<()> {
    let (kind, program) = match start {
        [0x1F, 0x8B, 8, ..] => ("compressed with gzip", "gzip -dc"),
        [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => {
            ("compressed with zstd", "zstd -dc")
        }
        [0xFD, b'7', b'z', b'X', b'Z', 0, ..] | [0x5D, 0, 0, _, _, 0xFF, 0xFF, 0xFF, ..] => {
            ("compressed with xz", "xz -dc")
        }
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', b'&', ..]
        | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, 0x72, 0x45, ..] => ("compressed with bzip2", "bzip2 -dc"),
        [4, 0x22, 0x4D, 0x18, ..] => ("compressed with lz4", "lz4 -dc"),
        [b'P', b'K', 3, 4, ..] => ("compressed with zip", "unzip -p"),
        [b'7', b'z', 0xBC, 0xAF, 0x27, 0x1C, ..] => ("compressed with 7-Zip", "7z x -so"),
        [0xFF, 0xFE, 1..=127, 0, 1..=127, 0, ..] | [0xFE, 0xFF, 0, 1..=127, 0, 1..=127, ..] => {
            ("UTF-16", "iconv -f UTF-16 -t UTF-8")
        }
        [b'P', b'A', b'R', b'1', 0x15, ..] => bail!("the input is a Parquet file, which has no lines"),
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => bail!("the input is a NumPy file, which has no lines"),
        _ => return Ok(()),
    };
    bail!("the input is {kind}; pipe it through `{program}` first")
}

/// Finds the ends of records in text that comes block by block, from the start of a record.
///
/// A record ends at LF, unless that stands in a quoted field of a CSV file.
#[derive(Clone, Debug)]
pub struct RecordEnds {
    csv: bool,
    marks: Delimiters,
    /// The line on which the open quoted field began.
    quoted_since: Option<u64>,
    /// The line of the next byte, from 0. Only CSV keeps count.
    line: u64,
    /// Whether a quote at the start of the next block would open a field, or go on with one.
    may_open: bool,
}

impl RecordEnds {
    pub fn new(csv: bool) -> Self {
        let marks = Delimiters::new(if csv { b"\n\"" } else { b"\n" });
        Self { csv, marks, quoted_since: None, line: 0, may_open: true }
    }

    /// Sets `ends` to the offset just past each record that ends in the next block.
    pub fn find(&mut self, block: &[u8], ends: &mut Vec<usize>) {
        self.find_candidates(block, ends);
        self.sift(block, ends);
    }

    /// The costly half of [`find`](Self::find), which can take blocks in any order.
    pub fn find_candidates(&self, block: &[u8], ends: &mut Vec<usize>) {
        ends.clear();
        self.marks.find_ends(block, ends);
    }

    /// The other half: keeps those candidates of the next block that end a record.
    pub fn sift(&mut self, block: &[u8], ends: &mut Vec<usize>) {
        if !self.csv {
            return;
        }
        // A quote within a bare field, as in `5" disk`, is text. One straight after a closing quote
        // makes a doubled quote with it.
        let mut closed = self.may_open.then_some(0);
        let may_open = |offset: usize, closed| {
            closed == Some(offset)
                || block[..offset].last().is_some_and(|byte| *byte == b'\n' || SEPARATORS.contains(byte))
        };
        ends.retain(|&end| {
            if block[end - 1] == b'\n' {
                self.line += 1;
                return self.quoted_since.is_none();
            }
            if self.quoted_since.take().is_some() {
                closed = Some(end);
            } else if may_open(end - 1, closed) {
                self.quoted_since = Some(self.line);
            }
            false
        });
        self.may_open = may_open(block.len(), closed);
    }

    /// Refuses text that ended within quotes. It began on line `first_line` of its file.
    pub fn finish(&self, first_line: u64) -> Result<()> {
        match self.quoted_since {
            Some(line) => bail!("line {}: a quoted field is never closed", first_line + line),
            None => Ok(()),
        }
    }
}

/// Whether a line of a table has nothing but separators and whitespace.
pub fn is_empty_row(line: &[u8]) -> bool {
    line.iter().all(|byte| byte.is_ascii_whitespace() || SEPARATORS.contains(byte))
}

/// Refuses a table whose first row has text in its first cell alone, while most of the next have several.
pub fn check_for_title<'a>(rows: impl Iterator<Item = &'a [u8]>) -> Result<()> {
    let filled = |row: &[u8]| -> Vec<bool> {
        let mut quoted = false;
        let cells = row.split(|byte| {
            quoted ^= *byte == b'"';
            !quoted && SEPARATORS.contains(byte)
        });
        cells.map(|cell| !cell.trim_ascii().is_empty()).collect()
    };
    let top: Vec<_> = rows.filter(|row| !is_empty_row(row)).take(16).map(filled).collect();
    let Some((first, rest)) = top.split_first() else { return Ok(()) };
    let wide = rest.iter().filter(|row| row[1..].contains(&true)).count();
    if !first[1..].contains(&true) && 2 * wide > rest.len() {
        bail!("its first line looks like a title; remove what is above the header, or pass --header");
    }
    Ok(())
}

/// Refuses text that has several CRs and no LF.
pub fn check_line_ends(text: &[u8]) -> Result<()> {
    if memchr::memchr(b'\n', text).is_none() && memchr::memchr_iter(b'\r', text).nth(1).is_some() {
        bail!("the input is text whose lines end in CR alone; change that to LF");
    }
    Ok(())
}
