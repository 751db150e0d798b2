//! Fills batches, on one thread or several.

use std::ops::Range;
use std::sync::Mutex;
use std::{iter, panic, thread};

use seqmill_core::batch::Rows;

use super::{Id, Task};
use crate::error::bail;
use crate::{Error, Result, Shard};

/// Starting a thread takes about as long as generating this many tokens.
const TOKENS_PER_THREAD: usize = 1 << 18;

/// Evenly spaced indices of examples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Indices {
    first: u64,
    step: u64,
    count: u64,
}

impl Indices {
    /// Those of the `size` indices from `start` on that belong to `shard`.
    pub fn new(start: u64, size: u64, shard: Shard) -> Result<Self> {
        let Some(end) = start.checked_add(size) else { bail!("start plus size must be below 2^64") };
        let skipped = shard.items_before(start);
        let first = skipped.wrapping_mul(shard.count()).wrapping_add(shard.index());
        Ok(Self { first, step: shard.count(), count: shard.items_before(end) - skipped })
    }

    /// How many there are.
    pub fn count(self) -> u64 {
        self.count
    }

    /// The index at `place`, from 0.
    pub fn at(self, place: u64) -> u64 {
        self.first.wrapping_add(place.wrapping_mul(self.step))
    }

    /// At most `count` of them, from `place` on.
    #[must_use]
    pub fn part(self, place: u64, count: u64) -> Self {
        Self { first: self.at(place), count: count.min(self.count.saturating_sub(place)), ..self }
    }
}

impl From<Range<u64>> for Indices {
    fn from(range: Range<u64>) -> Self {
        Self { first: range.start, step: 1, count: range.end.saturating_sub(range.start) }
    }
}

/// Examples as rows of equal width. Tokens are padded with 0 and labels with the ignored label.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Batch<T> {
    /// The tokens, row after row.
    pub tokens: Vec<T>,
    /// The labels, row after row.
    pub labels: Vec<T>,
    /// The length of each row without its padding.
    pub lengths: Vec<u32>,
    /// The length of a row with its padding.
    pub width: usize,
}

impl<T> Batch<T> {
    /// The tokens and labels of one row, without padding.
    pub fn row(&self, row: usize) -> (&[T], &[T]) {
        let range = row * self.width..row * self.width + self.lengths[row] as usize;
        (&self.tokens[range.clone()], &self.labels[range])
    }

    /// Every row.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = (&[T], &[T])> + Clone {
        (0..self.lengths.len()).map(|row| self.row(row))
    }
}

impl<T: Id> Batch<T> {
    pub(super) fn reshape(&mut self, count: usize, width: usize) -> Result<Rows<'_, T>> {
        resize(&mut self.tokens, count.saturating_mul(width))?;
        resize(&mut self.labels, count.saturating_mul(width))?;
        resize(&mut self.lengths, count)?;
        self.width = width;
        let Self { tokens, labels, lengths, .. } = self;
        Ok(Rows { tokens, labels, lengths, pitch: width, pad: T::default() })
    }
}

impl Task {
    /// A new batch of these examples.
    pub fn batch<T: Id>(&self, indices: impl Into<Indices>) -> Result<Batch<T>> {
        let mut batch = Batch::default();
        self.refill(&mut batch, indices, 1).map(|()| batch)
    }

    /// Puts these examples in a batch whose memory is used again.
    pub fn refill<T: Id>(
        &self,
        batch: &mut Batch<T>,
        indices: impl Into<Indices>,
        threads: usize,
    ) -> Result<()> {
        let indices = indices.into();
        let rows = batch.reshape(usize::try_from(indices.count).unwrap_or(usize::MAX), self.width())?;
        self.fill(rows, &|row| indices.at(row as u64), threads)
    }

    /// Writes example `index(r)` to row `r` of your own buffers, on up to `threads` threads.
    pub fn fill<T: Id>(
        &self,
        rows: Rows<T>,
        index: &(impl Fn(usize) -> u64 + Sync),
        threads: usize,
    ) -> Result<()> {
        self.check_dtype(T::DTYPE)?;
        if let Some(count) = self.count()
            && let Some(index) = (0..rows.lengths.len()).map(index).find(|&index| index >= count)
        {
            bail!("there is no example {index}: the task has {count}");
        }
        let tokens = rows.lengths.len().saturating_mul(self.width());
        self.machine.expect(tokens as u64);
        match threads.min(tokens / TOKENS_PER_THREAD) {
            0 | 1 => self.fill_rows(rows, index),
            threads => self.fill_together(rows, index, threads),
        }
    }

    /// Tells the task how many examples are coming, so that it builds its table first if they are worth it.
    pub fn expect(&self, examples: u64) {
        self.machine.expect(examples.saturating_mul(self.width() as u64));
    }

    /// Each thread takes rows as it needs them, so this one is at work while the others start.
    fn fill_together<T: Id>(
        &self,
        rows: Rows<T>,
        index: &(impl Fn(usize) -> u64 + Sync),
        threads: usize,
    ) -> Result<()> {
        let (count, left) = (rows.lengths.len(), Mutex::new(Some(rows)));
        let take = || {
            let mut left = left.lock().ok()?;
            let rows = left.take().filter(|rows| !rows.lengths.is_empty())?;
            let (first, share) = (count - rows.lengths.len(), rows.lengths.len().div_ceil(2 * threads));
            let (taken, rest) = rows.split_at(share.next_multiple_of(self.block_rows::<T>()));
            *left = Some(rest);
            Some((first, taken))
        };
        let work = || {
            iter::from_fn(take).try_for_each(|(first, rows)| self.fill_rows(rows, &|row| index(first + row)))
        };
        thread::scope(|scope| {
            // The work of a thread that cannot be started falls to the others.
            let others: Vec<_> =
                (1..threads).flat_map(|_| thread::Builder::new().spawn_scoped(scope, work)).collect();
            work()?;
            others
                .into_iter()
                .try_for_each(|other| other.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
        })
    }
}

fn resize<T: Clone + Default>(buffer: &mut Vec<T>, length: usize) -> Result<()> {
    let too_large = |_| Error::invalid("the batch is too large for memory");
    buffer.try_reserve_exact(length.saturating_sub(buffer.len())).map_err(too_large)?;
    buffer.resize(length, T::default());
    Ok(())
}
