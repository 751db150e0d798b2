//! The lines of a text file.

use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;

use crate::error::io_at;
use crate::{Error, Result};

/// The longest row of a text file, in bytes.
pub(super) const MAX_ROW: usize = 256 << 20;

pub(super) struct Lines {
    input: BufReader<Box<dyn Read + Send>>,
    bytes: Vec<u8>,
    pub name: Arc<str>,
    /// The number of the line last read, from 1.
    pub number: u64,
}

impl Lines {
    pub fn new(input: Box<dyn Read + Send>, name: Arc<str>) -> Self {
        Self { input: BufReader::with_capacity(1 << 17, input), bytes: Vec::new(), name, number: 0 }
    }

    /// Appends the next line with its line break, or returns false at the end of the file.
    pub fn append_to(&mut self, text: &mut String) -> Result<bool> {
        self.bytes.clear();
        let read = (&mut self.input).take(MAX_ROW as u64 + 1).read_until(b'\n', &mut self.bytes);
        if read.map_err(|cause| io_at(&self.name, cause))? == 0 {
            return Ok(false);
        }
        self.number += 1;
        if self.bytes.len() > MAX_ROW {
            return Err(self.at(self.number, Error::invalid("the line is longer than 256 MiB")));
        }
        let line = str::from_utf8(&self.bytes)
            .map_err(|_| self.at(self.number, Error::invalid("this is not UTF-8 text; save it as UTF-8")))?;
        text.push_str(if self.number == 1 { line.trim_start_matches('\u{FEFF}') } else { line });
        Ok(true)
    }

    pub fn at(&self, line: u64, error: Error) -> Error {
        error.at(format_args!("{}:{line}", self.name))
    }
}
