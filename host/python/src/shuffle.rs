//! Counted files and their readers, behind `seqmill.Shuffle`.

use std::io::Write;
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use seqmill::shuffle::cntk::Reach;
use seqmill::shuffle::{Batches, FileOptions, Files, Order, Reader, Shuffle};
use seqmill::{Output, Shard};

use crate::convert::{Result, Whole, check_signals};

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<CountedFiles>()?;
    module.add_class::<RecordReader>()
}

/// Lets Ctrl-C stop a job of many short steps, without waiting for the GIL at each.
fn interruptible() -> impl FnMut(u64) -> seqmill::Result<()> {
    let mut checked = Instant::now();
    move |_| {
        if checked.elapsed() > Duration::from_millis(50) {
            check_signals()?;
            checked = Instant::now();
        }
        Ok(())
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    order: String,
    window: Option<String>,
    chunk_size: Option<String>,
    header: Option<bool>,
    csv: Option<bool>,
    samples: Option<String>,
    index: Option<PathBuf>,
}

#[pyclass(frozen, module = "seqmill._native")]
struct CountedFiles {
    files: Arc<Files>,
    order: Order,
    threads: Option<usize>,
}

#[pymethods]
impl CountedFiles {
    #[new]
    fn new(
        py: Python,
        paths: Vec<PathBuf>,
        settings: Settings,
        threads: Option<Whole<usize>>,
        kept_index: Option<&[u8]>,
    ) -> Result<Self> {
        let Settings { order, window, chunk_size, header, csv, samples, index } = settings;
        let order = Order::parse(&order, window.as_deref(), chunk_size.as_deref())?;
        let threads = threads.map(|threads| threads.0);
        let options = FileOptions { header, csv, samples, index, threads };
        let files = py.detach(|| Files::open_with(&paths, order, &options, kept_index, interruptible()))?;
        Ok(Self { files: Arc::new(files), order, threads })
    }

    fn __len__(&self) -> usize {
        self.files.records() as usize
    }

    fn header(&self) -> Option<&[u8]> {
        self.files.header()
    }

    fn fingerprint(&self) -> u64 {
        self.files.fingerprint()
    }

    fn index(&self) -> Vec<u8> {
        self.files.index()
    }

    /// The order, in one spelling that checkpoints hold.
    fn order(&self) -> String {
        match self.order {
            Order::Fair { window } => format!("fair {window}"),
            Order::Cntk { window: Reach::Chunks(n), chunk_size } => format!("cntk {n}chunks {chunk_size}"),
            Order::Cntk { window: Reach::Samples(n), chunk_size } => format!("cntk {n}samples {chunk_size}"),
            Order::Unshuffled => "none".into(),
        }
    }

    /// With `turns`, it reads a batch of that size for the first of that many workers, on one thread
    /// if there are several.
    fn reader(
        &self,
        py: Python,
        seed: Whole,
        epoch: Whole<u32>,
        start: Whole,
        shard: (Whole, Whole),
        turns: Option<(NonZeroU64, u64)>,
    ) -> Result<RecordReader> {
        let batches =
            turns.map(|(size, workers)| Shard::new(0, workers).map(|worker| Batches { size, worker }));
        let shuffle = Shuffle {
            epoch: epoch.0,
            start: start.0,
            shard: Shard::new(shard.0.0, shard.1.0)?,
            batches: batches.transpose()?,
            threads: if matches!(turns, Some((_, 2..))) { Some(1) } else { self.threads },
            ..Shuffle::new(self.order, seed.0)
        };
        Ok(RecordReader(Some(py.detach(|| Reader::new(self.files.clone(), &shuffle))?)))
    }
}

/// An iterator of records. It lets go of its window when it ends.
#[pyclass(module = "seqmill._native")]
struct RecordReader(Option<Reader<Arc<Files>>>);

#[pymethods]
impl RecordReader {
    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__<'py>(&mut self, py: Python<'py>) -> Result<Option<Bound<'py, PyBytes>>> {
        let Some(reader) = &mut self.0 else { return Ok(None) };
        if reader.buffered() == 0 && !py.detach(|| reader.fill())? {
            self.0 = None;
            return Ok(None);
        }
        Ok(reader.next_record()?.map(|record| PyBytes::new(py, record)))
    }

    /// The next `count` records, or as many as are left.
    fn take<'py>(&mut self, py: Python<'py>, count: usize) -> Result<Vec<Bound<'py, PyBytes>>> {
        (0..count).map_while(|_| self.__next__(py).transpose()).collect()
    }

    /// Writes `header` and the remaining records to a file that appears whole or not at all.
    fn write(&mut self, py: Python, path: PathBuf, header: &[u8]) -> Result<()> {
        let reader = self.0.take();
        Ok(py.detach(|| {
            let mut output = Output::create(Some(&path))?;
            output.write_all(header)?;
            reader.map_or(Ok(()), |reader| reader.write_to(&mut output, interruptible()))?;
            output.finish()
        })?)
    }
}
