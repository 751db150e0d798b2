//! The lines of a text file.

use std::io::{BufRead, BufReader, Read};
use std::ops::Range;
use std::sync::Arc;

use memchr::{memchr, memchr_iter, memrchr};

use crate::error::io_at;
use crate::text::lines::check_start;
use crate::{Error, Result};

/// The longest row of a text file, in bytes.
pub(super) const MAX_ROW: usize = 256 << 20;
const BLOCK: usize = 256 << 10;

pub(super) struct Lines {
    input: BufReader<Box<dyn Read + Send>>,
    /// Whole lines, checked at once.
    block: String,
    line: Range<usize>,
    pub name: Arc<str>,
    /// The number of the current line, from 1.
    pub number: u64,
}

impl Lines {
    pub fn new(input: Box<dyn Read + Send>, name: Arc<str>) -> Self {
        Self { input: BufReader::new(input), block: String::new(), line: 0..0, name, number: 0 }
    }

    /// Moves to the next line, or returns false at the end of the file.
    pub fn advance(&mut self) -> Result<bool> {
        if self.line.end == self.block.len() {
            self.read_block()?;
        }
        let (start, rest) = (self.line.end, &self.block.as_bytes()[self.line.end..]);
        self.line = start..start + memchr(b'\n', rest).map_or(rest.len(), |length| length + 1);
        self.number += u64::from(!rest.is_empty());
        Ok(!rest.is_empty())
    }

    /// The current line, with its line break.
    pub fn line(&self) -> &str {
        &self.block[self.line.clone()]
    }

    pub fn at(&self, line: u64, error: Error) -> Error {
        error.at(format_args!("{}:{line}", self.name))
    }

    fn read_block(&mut self) -> Result<()> {
        let mut bytes = std::mem::take(&mut self.block).into_bytes();
        bytes.clear();
        self.line = 0..0;
        let named = |cause| io_at(&self.name, cause);
        let filled = (&mut self.input).take(BLOCK as u64).read_to_end(&mut bytes).map_err(named)? == BLOCK;
        let last_line = memrchr(b'\n', &bytes).map_or(0, |end| end + 1);
        if filled {
            (&mut self.input).take(MAX_ROW as u64 + 1).read_until(b'\n', &mut bytes).map_err(named)?;
        }
        if self.number == 0 {
            check_start(&bytes).map_err(|error| error.at(&self.name))?;
        }
        let fault = |before: &[u8], cause| {
            self.at(self.number + 1 + memchr_iter(b'\n', before).count() as u64, Error::invalid(cause))
        };
        if bytes.len() - last_line > MAX_ROW {
            return Err(fault(&bytes[..last_line], "the line is longer than 256 MiB"));
        }
        let mut text = String::from_utf8(bytes).map_err(|cause| {
            fault(
                &cause.as_bytes()[..cause.utf8_error().valid_up_to()],
                "this is not UTF-8 text; save it as UTF-8",
            )
        })?;
        if self.number == 0 {
            // Without any LF this is the whole file, and its lines may end as on an old Mac.
            if last_line == 0 && !text.ends_with('\n') {
                text = text.replace('\r', "\n");
            }
            self.line.end = text.len() - text.trim_start_matches('\u{FEFF}').len();
        }
        self.block = text;
        Ok(())
    }
}
