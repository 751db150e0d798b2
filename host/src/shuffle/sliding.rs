//! Reads CNTK's order: each chunk is loaded when first needed, and dropped when the window leaves it.

use std::collections::BTreeSet;
use std::ops::Range;

use super::cntk::{Reach, Sequence, Sweep};
use super::memory::Cache;
use super::source::{self, Chunk, Loaded, Source};
use super::window::Refill;
use super::workers;
use crate::error::bail;
use crate::{Result, Shard};

/// The most positions that are delivered at once: few enough for their lists to stay in the cache.
const RUN: usize = 1 << 15;

pub struct Sliding {
    sweep: Sweep,
    /// Takes whole chunks, as CNTK's workers do.
    worker: Shard,
    /// The positions that are left of the current slot.
    in_slot: Range<u64>,
    next_slot: usize,
    /// The chunk of each slot, which is empty unless it is needed, and how many slots have been left behind.
    held: Vec<Loaded>,
    dropped: usize,
}

impl Sliding {
    pub fn new(
        source: &(impl Source + ?Sized),
        reach: Reach,
        seed: u64,
        epoch: u32,
        worker: Shard,
    ) -> Result<Self> {
        let chunks: Vec<Chunk> = source::chunks(source).collect();
        if chunks.iter().all(|chunk| chunk.records == 0) {
            bail!("the input has no records, and the cntk order needs at least one");
        }
        if chunks.iter().any(|chunk| chunk.records > u32::MAX.into()) {
            bail!("the cntk order needs chunks of fewer than 2^32 records");
        }
        let held = chunks.iter().map(|_| Loaded::default()).collect();
        Ok(Self {
            sweep: Sweep::new(&chunks, reach, seed, epoch.into()),
            worker,
            in_slot: 0..0,
            next_slot: 0,
            held,
            dropped: 0,
        })
    }

    /// Fills `window` with what the share has in the next run of positions, and says if there was one.
    pub fn advance(
        &mut self,
        Refill { source, share, threads, window }: Refill<impl Source + ?Sized>,
    ) -> Result<bool> {
        if self.in_slot.is_empty() {
            let Some(slot) = self.sweep.slots().get(self.next_slot) else { return Ok(false) };
            self.held[self.dropped..slot.window.start as usize].fill_with(Loaded::default);
            (self.in_slot, self.dropped) = (slot.sequences.clone(), slot.window.start as usize);
            self.next_slot += 1;
        }
        let wanted: Vec<Sequence> = (self.in_slot.by_ref().take(RUN).zip(&mut self.sweep))
            .filter(|(position, sequence)| share.contains(*position) && sequence.belongs_to(self.worker))
            .map(|(_, sequence)| sequence)
            .collect();
        self.load(source, threads, &wanted)?;

        let (mut records, mut bytes, cache) = (Vec::with_capacity(wanted.len()), 0, Cache::new());
        for group in wanted.chunks(64) {
            for &Sequence { home, index, .. } in group {
                cache.prefetch(&self.held[home as usize].bounds, index as usize);
            }
            for &Sequence { home, index, .. } in group {
                let record = self.held[home as usize].record(index as usize);
                bytes += record.len() as u64;
                records.push(record);
            }
        }
        window.refill(records.len() as u64, bytes)?.copy(records.iter().copied().enumerate());
        Ok(true)
    }

    /// Reads those chunks of these sequences that are not held yet.
    fn load(&mut self, source: &(impl Source + ?Sized), threads: usize, wanted: &[Sequence]) -> Result<()> {
        let missing = wanted.iter().filter(|sequence| self.held[sequence.home as usize].bounds.is_empty());
        let missing: BTreeSet<_> = missing.map(|sequence| (sequence.home, sequence.chunk)).collect();
        let bytes = missing.iter().map(|&(_, chunk)| source.chunk(chunk).bytes).sum();
        let mut loads: Vec<_> =
            missing.into_iter().map(|(home, chunk)| (home, chunk, Loaded::default())).collect();
        workers::for_each(workers::worth(threads, bytes), &mut loads, |(_, chunk, loaded), ()| {
            loaded.load(source, *chunk)
        })?;
        loads.into_iter().for_each(|(home, _, loaded)| self.held[home as usize] = loaded);
        Ok(())
    }
}
