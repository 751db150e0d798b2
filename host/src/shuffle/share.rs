//! Which positions of an epoch a reader delivers.

use std::num::NonZeroU64;

use crate::Shard;

/// Deals a shard out to workers in whole batches, so that taking a batch from each worker in turn
/// gives the shard in order, whatever their number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Batches {
    /// The records in a batch.
    pub size: NonZeroU64,
    /// The batches to keep, counted from the start.
    pub worker: Shard,
}

#[derive(Clone, Copy)]
pub(super) struct Share {
    pub start: u64,
    pub shard: Shard,
    pub batches: Option<Batches>,
}

impl Share {
    /// How many of the positions before `end` are in the share.
    pub fn before(&self, end: u64) -> u64 {
        let in_shard = self.shard.items_before(end).saturating_sub(self.shard.items_before(self.start));
        let Some(Batches { size, worker }) = self.batches else { return in_shard };
        let (batch, rest) = (in_shard / size, in_shard % size);
        worker.items_before(batch) * size.get() + if worker.has(batch) { rest } else { 0 }
    }

    pub fn contains(&self, position: u64) -> bool {
        position >= self.start
            && self.shard.has(position)
            && self.batches.is_none_or(|Batches { size, worker }| {
                worker.has((position - self.start) / self.shard.count() / size)
            })
    }

    /// Whether the share has every position from `first` on.
    pub fn has_all_from(&self, first: u64) -> bool {
        first >= self.start
            && self.shard == Shard::WHOLE
            && self.batches.is_none_or(|batches| batches.worker == Shard::WHOLE)
    }

    /// Whether it can have any of the positions `first`, `first + stride` and so on.
    pub fn may_meet(&self, first: u64, stride: u64) -> bool {
        let (mut divisor, mut rest) = (stride, self.shard.count());
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        first % divisor == self.shard.index() % divisor
    }
}
