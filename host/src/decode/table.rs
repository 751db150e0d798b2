//! Reads delimited text in blocks of whole records, and splits them into fields.

use std::cell::Cell;
use std::io::Read;

use csv_core::{ReaderBuilder, Terminator};

use crate::Result;
use crate::error::bail;
use crate::text::Delimiters;
use crate::text::lines::{self, BYTE_ORDER_MARK, RecordEnds, SEPARATORS, without_line_end};

const BLOCK: u64 = 1 << 20;
const LONGEST_RECORD: usize = 256 << 20;

pub struct Table<'a> {
    pub name: String,
    input: Box<dyn Read + Send + 'a>,
    finder: RecordEnds,
    /// The block's records, which `ends` marks, and then the start of the next one.
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// An offset in the block and its line, from which later ones are counted.
    known_line: Cell<(usize, u64)>,
}

pub fn is_blank(text: &[u8]) -> bool {
    text.iter().all(u8::is_ascii_whitespace)
}

impl<'a> Table<'a> {
    /// Reads the first block.
    pub fn open(
        mut input: Box<dyn Read + Send + 'a>,
        name: &str,
        delimiters: Option<&[u8]>,
    ) -> Result<(Self, Splitter)> {
        let mut bytes = Vec::new();
        input.by_ref().take(BLOCK).read_to_end(&mut bytes)?;
        lines::check_start(&bytes)?;
        if bytes.starts_with(BYTE_ORDER_MARK) {
            bytes.drain(..BYTE_ORDER_MARK.len());
        }
        let first_line = bytes.split(|&byte| byte == b'\n').find(|line| !is_blank(line)).unwrap_or_default();
        lines::check_line_ends(&bytes)?;
        let usual = [usual_separator(first_line)];
        let delimiters = delimiters.unwrap_or(&usual);
        let quoting = match *delimiters {
            [only @ (b',' | b';')] => Some(only),
            [only] if lines::is_csv(name.as_ref()) => Some(only),
            // As R saves tables.
            [only] if matches!(first_line.trim_ascii(), [b'"', .., b'"']) => Some(only),
            _ => None,
        };

        let (mut finder, mut ends) = (RecordEnds::new(quoting.is_some()), Vec::new());
        finder.find(&bytes, &mut ends);
        let mut table = Self { name: name.into(), input, finder, bytes, ends, known_line: Cell::new((0, 1)) };
        // A header and the record after it settle the columns.
        while table.records().filter(|record| !is_blank(record)).nth(1).is_none() && table.read_more()? {}
        let csv = quoting.map(|delimiter| {
            Box::new(ReaderBuilder::new().delimiter(delimiter).terminator(Terminator::Any(b'\n')).build())
        });
        Ok((
            table,
            Splitter { delimiters: Delimiters::new(delimiters), csv, text: Vec::new(), ends: Vec::new() },
        ))
    }

    /// The records of the block, with their line ends.
    pub fn records(&self) -> impl Iterator<Item = &[u8]> {
        [&0].into_iter().chain(&self.ends).zip(&self.ends).map(|(&start, &end)| &self.bytes[start..end])
    }

    /// The line on which a record of the block starts. Ask for them in order.
    pub fn line_of(&self, record: usize) -> u64 {
        let start = record.checked_sub(1).map_or(0, |before| self.ends[before]);
        let (known, line) = self.known_line.get();
        let line = line + memchr::memchr_iter(b'\n', &self.bytes[known..start]).count() as u64;
        self.known_line.set((start, line));
        line
    }

    /// Moves to the next block, and says if there was one.
    pub fn advance(&mut self) -> Result<bool> {
        self.known_line.set((0, self.line_of(self.ends.len())));
        self.bytes.drain(..self.ends.last().copied().unwrap_or(0));
        self.ends.clear();
        while self.ends.is_empty() && self.read_more()? {}
        Ok(!self.ends.is_empty())
    }

    /// Adds to the block, and says if the input had more.
    fn read_more(&mut self) -> Result<bool> {
        let old = self.bytes.len();
        if old > LONGEST_RECORD {
            bail!("line {}: the record is longer than 256 MiB", self.line_of(self.ends.len()));
        }
        self.bytes.reserve(BLOCK as usize + 1);
        if self.input.by_ref().take(BLOCK).read_to_end(&mut self.bytes)? == 0 {
            self.finder.finish(1)?;
            if self.ends.last().copied().unwrap_or(0) == old {
                return Ok(false);
            }
            self.bytes.push(b'\n');
        }
        let mut ends = Vec::new();
        self.finder.find(&self.bytes[old..], &mut ends);
        self.ends.extend(ends.iter().map(|end| old + end));
        Ok(true)
    }
}

/// A tab if the line has one between fields, or else its most frequent separator outside quotes.
fn usual_separator(line: &[u8]) -> u8 {
    if line.trim_ascii_end().contains(&b'\t') {
        return b'\t';
    }
    let unquoted = || line.split(|&byte| byte == b'"').step_by(2).flatten();
    let count = |separator: &&u8| unquoted().filter(|byte| byte == separator).count();
    SEPARATORS.iter().rev().max_by_key(count).copied().unwrap_or(b'\t')
}

pub struct Splitter {
    delimiters: Delimiters,
    /// For a table with quoting: its parser, and the text and ends of the fields that it last read.
    csv: Option<Box<csv_core::Reader>>,
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl Splitter {
    /// Gives `take` the fields of a record. `fields` is scratch space.
    pub fn split<'a, T>(
        &mut self,
        record: &'a [u8],
        fields: &mut Vec<&'a [u8]>,
        take: impl FnOnce(&[&[u8]]) -> Result<T>,
    ) -> Result<T> {
        let record = without_line_end(record);
        fields.clear();
        self.delimiters.split(record, fields);
        let Some(csv) = self.csv.as_mut().filter(|_| fields.iter().any(|field| field.starts_with(b"\"")))
        else {
            return take(fields);
        };
        self.text.resize(record.len(), 0);
        self.ends.resize(fields.len(), 0);
        csv.reset();
        let (_, _, length, count) = csv.read_record(record, &mut self.text, &mut self.ends);
        let ends = self.ends[..count].iter().copied().chain([length]);
        let starts = [0].into_iter().chain(ends.clone());
        take(&starts.zip(ends).map(|(start, end)| &self.text[start..end]).collect::<Vec<_>>())
    }
}
