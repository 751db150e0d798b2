//! Files of lines as a source of chunks.

mod body;
mod count;
mod index;
mod input;

use std::path::{Path, PathBuf};

use twox_hash::XxHash3_64;

use self::body::{Body, column_names};
use self::count::Table;
use self::index::{Cut, Index};
use self::input::Input;
use super::{Chunk, Order, Source, workers};
use crate::error::bail;
use crate::text::lines::{RecordEnds, is_csv};
use crate::{Error, Result, threads};

/// How many inputs stay open. Some systems let a process have only 256 files.
const KEPT_OPEN: usize = 32;

/// How [`Files`] reads its input.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileOptions {
    /// Whether each file begins with a header. By default, CSV does.
    pub header: Option<bool>,
    /// Whether the input is CSV, in which a quoted line break stays inside its record. By default,
    /// files named `.csv` are.
    pub csv: Option<bool>,
    /// The JSON list whose items are a record's samples. By default a record is one sample.
    pub samples: Option<String>,
    /// A file in which to save the counting pass, or from which to reuse it.
    pub index: Option<PathBuf>,
    /// The threads that count, or one for each core.
    pub threads: Option<usize>,
}

/// Files of lines, counted and cut into chunks. Each record keeps its newline, or gains one.
pub struct Files {
    bodies: Vec<Body>,
    header: Option<Vec<u8>>,
    cut: Cut,
    table: Table,
}

impl Files {
    /// Opens `paths` and cuts them into the chunks that `order` needs. `-` is standard input.
    pub fn open(paths: &[impl AsRef<Path>], order: Order, options: &FileOptions) -> Result<Self> {
        Self::open_with(paths, order, options, None, |_| Ok(()))
    }

    /// Like [`open`](Self::open), but reuses an [`index`](Self::index) that the caller has kept.
    ///
    /// While it counts, `read` hears how many bytes each block held, and can stop it with an error.
    pub fn open_with(
        paths: &[impl AsRef<Path>],
        order: Order,
        options: &FileOptions,
        kept_index: Option<&[u8]>,
        mut read: impl FnMut(u64) -> Result<()>,
    ) -> Result<Self> {
        let threads = threads::count(options.threads)?;
        if options.samples.is_some() && matches!(order, Order::Fair { .. }) {
            bail!("only the cntk order counts samples; the fair order's window counts bytes");
        }
        let path = options.index.as_deref().filter(|_| kept_index.is_none());
        let at_index = |error: Error| match path {
            Some(path) => error.at(path.display()),
            None => error,
        };
        let outdated = |error: Error| match path {
            Some(_) => at_index(Error::invalid(format!("{error}; delete the index to count again"))),
            None => error,
        };
        let saved = path.map(index::load).transpose().map_err(at_index)?.flatten();
        let mut index = kept_index.or(saved.as_deref()).map(Index::decode).transpose().map_err(at_index)?;
        drop(saved);

        let (chunk_limit, record_overhead) = (order.chunk_limit(), order.record_overhead());
        let cut = Cut { chunk_limit, record_overhead, samples: options.samples.clone() };
        let mut files = Self { bodies: Vec::new(), header: None, cut, table: Table::default() };
        files.find_bodies(paths, options, threads)?;
        if let Some(index) = &mut index
            && let Some(table) = index.take_table(&files.cut, &files.bodies).map_err(outdated)?
        {
            return Ok(Self { table, ..files });
        }

        files.table = count::cut(&files.bodies, order, threads, &mut read)?;
        if let Some(index) = &index {
            index.check(&files.bodies, &files.table.digests).map_err(outdated)?;
        }
        if let Some(field) = &options.samples {
            files.table.samples = count::samples(&files, field, threads, &mut read)?;
        }
        if let Some(path) = path {
            let saved = index::save(path, &files.index());
            // An index that came with a read-only copy of the data is still right about it.
            if index.is_none() {
                saved?;
            }
        }
        Ok(files)
    }

    fn find_bodies(
        &mut self,
        paths: &[impl AsRef<Path>],
        options: &FileOptions,
        threads: usize,
    ) -> Result<()> {
        let mut found: Vec<_> =
            paths.iter().enumerate().map(|(file, path)| (file, path.as_ref(), None)).collect();
        // Two threads must not share out standard input.
        let many = paths.len() > KEPT_OPEN && paths.iter().all(|path| path.as_ref() != "-");
        let threads = if many { workers::worth(threads, u64::MAX) } else { 1 };
        workers::for_each(threads, &mut found, |(file, path, found), ()| {
            let csv = options.csv.unwrap_or_else(|| is_csv(path));
            let (body, _) = found.insert(Body::find(Input::open(path)?, csv, options.header)?);
            if *file >= KEPT_OPEN {
                body.input.close();
            }
            Ok(())
        })?;

        let mut first_with_header = 0;
        for (file, (mut body, header)) in found.into_iter().filter_map(|(.., found)| found).enumerate() {
            let offset = self.bodies.last().map_or(0, |body| body.extent.end);
            body.extent = offset..offset + body.extent.end;
            match (&self.header, header) {
                (None, header) => (self.header, first_with_header) = (header, file),
                (Some(first), Some(header)) if column_names(first) != column_names(&header) => {
                    let (name, first) = (&body.input.name, &self.bodies[first_with_header].input.name);
                    bail!("{name}: its header differs from that of {first}");
                }
                _ => {}
            }
            self.bodies.push(body);
        }
        Ok(())
    }

    /// The header that the files share, with its newline and any byte-order mark.
    pub fn header(&self) -> Option<&[u8]> {
        self.header.as_deref()
    }

    /// The number of records, headers aside.
    pub fn records(&self) -> u64 {
        self.table.records.iter().copied().map(u64::from).sum()
    }

    /// A hash of every byte of the files, in order, and of where their records start. Names and times
    /// do not count. It stays the same in later releases, so a checkpoint can hold it.
    pub fn fingerprint(&self) -> u64 {
        let files = self.bodies.iter().zip(&self.table.digests);
        let words = files.flat_map(|(body, &digest)| [digest, body.start, body.csv.into()]);
        XxHash3_64::oneshot(&words.flat_map(u64::to_le_bytes).collect::<Vec<u8>>())
    }

    /// The counting pass, as an index file holds it.
    pub fn index(&self) -> Vec<u8> {
        index::encode(&self.cut, &self.bodies, &self.table)
    }

    fn start_of(&self, chunk: u32) -> u64 {
        chunk.checked_sub(1).map_or(0, |before| self.table.ends[before as usize])
    }

    fn body_of(&self, chunk: u32) -> &Body {
        let start = self.start_of(chunk);
        &self.bodies[self.bodies.partition_point(|body| body.extent.end <= start)]
    }

    /// The file and line of a record, where each record is one line.
    fn place(&self, chunk: u32, record: usize) -> String {
        let body = self.body_of(chunk);
        let first = self.table.ends.partition_point(|&end| end <= body.extent.start);
        let before: u64 = self.table.records[first..chunk as usize].iter().copied().map(u64::from).sum();
        format!("{}: line {}", body.input.name, body.first_line + before + record as u64)
    }
}

impl Source for Files {
    fn chunk_count(&self) -> u32 {
        self.table.ends.len() as u32
    }

    fn chunk(&self, chunk: u32) -> Chunk {
        let records = self.table.records[chunk as usize].into();
        let samples = self.table.samples.get(chunk as usize).copied().unwrap_or(records);
        Chunk { records, samples, bytes: self.table.ends[chunk as usize] - self.start_of(chunk) }
    }

    fn read(&self, chunk: u32, bytes: &mut [u8], ends: &mut Vec<usize>) -> Result<()> {
        let body = self.body_of(chunk);
        body.read(self.start_of(chunk), bytes)?;
        RecordEnds::new(body.csv).find(bytes, ends);
        if ends.len() != self.chunk(chunk).records as usize || ends.last() != Some(&bytes.len()) {
            return Err(body.input.changed());
        }
        Ok(())
    }
}
