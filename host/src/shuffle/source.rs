use super::memory;
use crate::Result;
use crate::error::bail;

/// The size of a run of consecutive records that is read as a whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Chunk {
    /// Its records, which CNTK calls sequences.
    pub records: u64,
    /// The time steps in those records. Only CNTK's window in samples looks at this.
    pub samples: u64,
    /// The length of all its records together.
    pub bytes: u64,
}

/// Records of bytes, stored in chunks that can be read in any order and by several threads.
///
/// For the fair order, cut chunks to [`Order::chunk_limit`](super::Order::chunk_limit).
///
/// ```
/// use seqmill::shuffle::{Chunk, Order, Reader, Shuffle, Source};
///
/// /// The numbers below 200, ten to a chunk.
/// struct Numbers;
///
/// impl Source for Numbers {
///     fn chunk_count(&self) -> u32 {
///         20
///     }
///     fn chunk(&self, _: u32) -> Chunk {
///         Chunk { records: 10, samples: 10, bytes: 10 }
///     }
///     fn read(&self, chunk: u32, bytes: &mut [u8], ends: &mut Vec<usize>) -> seqmill::Result<()> {
///         bytes.iter_mut().zip(10 * chunk as u8..).for_each(|(byte, number)| *byte = number);
///         ends.extend(1..=10);
///         Ok(())
///     }
/// }
///
/// let mut numbers = Vec::new();
/// Reader::new(&Numbers, &Shuffle::new(Order::default(), 0))?.write_to(&mut numbers, |_| Ok(()))?;
/// numbers.sort();
/// assert!(numbers.into_iter().eq(0..200));
/// # Ok::<(), seqmill::Error>(())
/// ```
pub trait Source: Sync {
    /// The number of chunks.
    fn chunk_count(&self) -> u32;

    /// The size of a chunk, known without reading it.
    fn chunk(&self, chunk: u32) -> Chunk;

    /// Fills `bytes`, which has the chunk's length, with its records. Pushes the offset just past
    /// each record to `ends`, which is empty.
    fn read(&self, chunk: u32, bytes: &mut [u8], ends: &mut Vec<usize>) -> Result<()>;
}

/// The sizes of all of a source's chunks.
pub(super) fn chunks(source: &(impl Source + ?Sized)) -> impl Iterator<Item = Chunk> {
    (0..source.chunk_count()).map(|chunk| source.chunk(chunk))
}

/// Reads a chunk, and holds the source to its word. Record `i` is then `bounds[i]..bounds[i + 1]`.
pub(super) fn read(
    source: &(impl Source + ?Sized),
    chunk: u32,
    bytes: &mut [u8],
    bounds: &mut Vec<usize>,
) -> Result<()> {
    let records = source.chunk(chunk).records as usize;
    bounds.clear();
    memory::reserve(bounds, records.saturating_add(1))?;
    source.read(chunk, bytes, bounds)?;
    bounds.insert(0, 0);
    if bounds.len() != records + 1 || bounds[records] != bytes.len() || !bounds.is_sorted() {
        bail!("chunk {chunk} does not hold the {records} records that its source announced");
    }
    Ok(())
}

/// A chunk in memory.
#[derive(Default)]
pub(super) struct Loaded {
    pub bytes: Vec<u8>,
    pub bounds: Vec<usize>,
}

impl Loaded {
    pub fn load(&mut self, source: &(impl Source + ?Sized), chunk: u32) -> Result<()> {
        let length = source.chunk(chunk).bytes as usize;
        memory::reserve(&mut self.bytes, length)?;
        self.bytes.resize(length, 0);
        read(source, chunk, &mut self.bytes, &mut self.bounds)
    }

    #[inline]
    pub fn record(&self, record: usize) -> &[u8] {
        &self.bytes[self.bounds[record]..self.bounds[record + 1]]
    }
}
