//! Which example stands at an index: a fresh draw, one that is new, or the next in a list.

use std::sync::Arc;

use seqmill_core::batch::{Pick, Rows};

use super::listing::Listing;
use super::{Batch, Id, Task};
use crate::Result;
use crate::error::bail;

#[derive(Clone)]
pub(super) enum Series {
    Drawn,
    /// For each index, the first redraw that gives a new input.
    Unique(Arc<Vec<u32>>),
    All(Arc<Listing>),
}

impl Task {
    /// How many examples it has, unless it is endless.
    pub fn count(&self) -> Option<u64> {
        match &self.series {
            Series::Drawn => None,
            Series::Unique(redraws) => Some(redraws.len() as u64),
            Series::All(listing) => Some(listing.count()),
        }
    }

    /// The first `count` examples, each drawn again until its input is new. A longer series begins with a shorter one.
    pub fn unique(&self, count: u64) -> Result<Self> {
        Ok(Self { series: Series::Unique(Arc::new(self.unique_redraws(count)?)), ..self.clone() })
    }

    /// Every input of the task's length, in dictionary order.
    pub fn all(&self) -> Result<Self> {
        if self.examples.lengths.min() < self.examples.lengths.max() {
            bail!("all lists the inputs of one length, so it does not go with random lengths");
        }
        let mut listing = self.machine.listing(self.width() as u32)?;
        if let Some(splitter) = &self.split {
            listing.keep(splitter.split)?;
        }
        Ok(Self { series: Series::All(Arc::new(listing)), ..self.clone() })
    }

    /// Works the series out again, after a change to what it depends on.
    pub(super) fn with_series_again(self) -> Result<Self> {
        match &self.series {
            Series::Drawn => Ok(self),
            Series::Unique(redraws) => self.unique(redraws.len() as u64),
            Series::All(_) => self.all(),
        }
    }

    pub(super) fn fill_rows<T: Id>(&self, rows: Rows<T>, index: &impl Fn(usize) -> u64) -> Result<()> {
        match (&self.series, &self.split) {
            (Series::All(listing), _) => listing.fill(rows, index),
            (Series::Unique(redraws), _) => {
                self.draw(rows, |row| Pick { index: index(row), redraw: redraws[index(row) as usize] })
            }
            (Series::Drawn, Some(splitter)) => splitter.fill(self, rows, index),
            (Series::Drawn, None) => self.draw(rows, |row| Pick { index: index(row), redraw: 0 }),
        }
    }

    /// Fills each row with one attempt at an example, whatever its split.
    pub(super) fn draw<T: Id>(&self, rows: Rows<T>, pick: impl Fn(usize) -> Pick) -> Result<()> {
        let pick = |first, picks: &mut [Pick]| {
            picks.iter_mut().zip(first..).for_each(|(slot, row)| *slot = pick(row))
        };
        Ok(self.machine.fill(self.level, &self.examples, &pick, T::erase(rows))?)
    }

    pub(super) fn draw_batch<T: Id>(
        &self,
        batch: &mut Batch<T>,
        count: usize,
        pick: impl Fn(usize) -> Pick,
    ) -> Result<()> {
        self.draw(batch.reshape(count, self.width())?, pick)
    }

    /// How many rows stay in the cache together.
    pub(crate) fn block_rows<T>(&self) -> usize {
        match (1 << 15) / (self.width() * size_of::<T>()) {
            0 if self.width() > 1 << 20 => 1,
            rows => rows.max(1).next_multiple_of(16),
        }
    }
}
