//! Reads CNTK's order: each chunk is loaded when first needed, and dropped when the window leaves it.

use std::sync::OnceLock;

use super::cntk::{Reach, Sequence, Sweep};
use super::share::Share;
use super::source::{self, Chunk, Loaded, Source};
use super::window::Window;
use super::workers;
use crate::error::bail;
use crate::{Result, Shard};

pub struct Sliding {
    sweep: Sweep,
    /// Takes whole chunks, as CNTK's workers do.
    worker: Shard,
    next_slot: usize,
    /// The chunk of each slot, while it is needed, and how many slots have been left behind.
    held: Vec<OnceLock<Loaded>>,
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
        let held = chunks.iter().map(|_| OnceLock::new()).collect();
        Ok(Self {
            sweep: Sweep::new(&chunks, reach, seed, epoch.into()),
            worker,
            next_slot: 0,
            held,
            dropped: 0,
        })
    }

    /// Fills `window` with what the share has in the next slot, and says if there was one.
    pub fn advance(
        &mut self,
        source: &(impl Source + ?Sized),
        share: &Share,
        threads: usize,
        window: &mut Window,
    ) -> Result<bool> {
        let Some(slot) = self.sweep.slots().get(self.next_slot).cloned() else { return Ok(false) };
        self.next_slot += 1;
        self.held[self.dropped..slot.window.start as usize].fill_with(OnceLock::new);
        self.dropped = slot.window.start as usize;

        let wanted: Vec<Sequence> = (slot.sequences.zip(&mut self.sweep))
            .filter(|(position, sequence)| share.contains(*position) && sequence.belongs_to(self.worker))
            .map(|(_, sequence)| sequence)
            .collect();
        let held = |home: u32| &self.held[home as usize];
        let missing = wanted.iter().filter(|sequence| held(sequence.home).get().is_none());
        let mut missing: Vec<_> = missing.map(|sequence| (sequence.home, sequence.chunk)).collect();
        missing.sort_unstable();
        missing.dedup();
        let bytes = missing.iter().map(|&(_, chunk)| source.chunk(chunk).bytes).sum();
        workers::for_each(workers::worth(threads, bytes), &mut missing, |&mut (home, chunk), ()| {
            let mut loaded = Loaded::default();
            loaded.load(source, chunk)?;
            held(home).get_or_init(|| loaded);
            Ok(())
        })?;

        let records: Vec<&[u8]> = wanted
            .iter()
            .map(|sequence| held(sequence.home).wait().record(sequence.index as usize))
            .collect();
        let bytes = records.iter().map(|record| record.len() as u64).sum();
        window.refill(records.len() as u64, bytes)?.copy(records.iter().copied().enumerate());
        Ok(true)
    }
}
