//! CNTK's chunk randomizer and sequence randomizer, draw for draw.
//!
//! ```
//! use seqmill::shuffle::Chunk;
//! use seqmill::shuffle::cntk::{Reach, Sweep};
//!
//! let chunks = [Chunk { records: 2, samples: 2, bytes: 0 }; 5];
//! let sweep = Sweep::new(&chunks, Reach::Samples(4), 0, 0);
//! let order: Vec<u32> = sweep.map(|sequence| 2 * sequence.chunk + sequence.index).collect();
//! assert_eq!(order, [8, 9, 1, 0, 6, 7, 2, 3, 4, 5]);
//! ```

use std::collections::VecDeque;
use std::ops::Range;
use std::{mem, slice};

use rand_mt::Mt64;

use super::Chunk;
use super::memory::Cache;
use crate::Shard;

const AHEAD: usize = 16;

/// The width of the window within which a sequence may move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// This many samples, half on each side of a chunk's start.
    Samples(u64),
    /// This many chunks.
    Chunks(u64),
}

/// A place in the shuffled list of chunks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slot {
    /// The chunk that it holds.
    pub chunk: u32,
    /// The slots whose sequences may be delivered in this one.
    pub window: Range<u32>,
    /// The positions of its samples, before sequences move.
    pub samples: Range<u64>,
    /// The positions of its sequences.
    pub sequences: Range<u64>,
}

/// Shuffles chunks, of which there must be fewer than 2^32, and gives each its positions and window.
pub fn slots(chunks: &[Chunk], reach: Reach, seed: u64) -> Vec<Slot> {
    let count = u32::try_from(chunks.len()).expect("there are fewer than 2^32 chunks");
    let mut order: Vec<u32> = (0..count).collect();
    let mut generator = Mt64::new(seed);
    // Each draw covers the whole list. This is the bias.
    for slot in 0..order.len() {
        order.swap(slot, draw(generator.next_u64(), &(0..count.into())) as usize);
    }

    let (mut samples, mut sequences) = (0..0_u64, 0..0);
    let mut slots = Vec::with_capacity(order.len());
    for chunk in order {
        let size = chunks[chunk as usize];
        samples = samples.end..samples.end.saturating_add(size.samples);
        sequences = sequences.end..sequences.end + size.records;
        slots.push(Slot { chunk, window: 0..0, samples: samples.clone(), sequences: sequences.clone() });
    }

    let (mut begin, mut end) = (0, 0);
    for slot in 0..count {
        match reach {
            Reach::Samples(range) => {
                let samples = |slot: u32| &slots[slot as usize].samples;
                let start = samples(slot).start;
                while start - samples(begin).start > range / 2 {
                    begin += 1;
                }
                end = end.max(slot + 1);
                while end < count && samples(end).end - start < range / 2 {
                    end += 1;
                }
            }
            Reach::Chunks(range) => {
                let width = range.clamp(1, count.into()) as u32;
                begin = (u64::from(slot).saturating_sub(range / 2) as u32).min(count - width);
                end = begin + width;
            }
        }
        slots[slot as usize].window = begin..end;
    }
    slots
}

fn draw(output: u64, range: &Range<u64>) -> u64 {
    range.start + output % (range.end - range.start)
}

/// Where a sequence comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sequence {
    /// Its chunk.
    pub chunk: u32,
    /// Its place in that chunk.
    pub index: u32,
    /// The slot of that chunk.
    pub home: u32,
}

impl Sequence {
    /// Whether CNTK gives it to this worker. Workers get whole chunks, so their shares are unequal.
    pub fn belongs_to(self, worker: Shard) -> bool {
        worker.has(self.home.into())
    }
}

/// The sequences of one pass over the data, in order. It keeps a few windows' worth of them in memory.
#[derive(Clone, Debug)]
pub struct Sweep {
    slots: Vec<Slot>,
    /// For each slot, the positions at which its sequences may be delivered.
    allowed: Vec<Range<u64>>,
    generator: Mt64,
    /// Its next outputs, from `turn` on and round. They tell which memory will be needed.
    outputs: [u64; AHEAD],
    turn: usize,
    /// The home and index of each sequence that is laid out and not yet delivered.
    pending: VecDeque<(u32, u32)>,
    /// The position of the first of those, and the slot of the last one delivered.
    position: u64,
    slot: usize,
    /// How many slots are laid out, and how many of those have had their draws.
    laid_out: usize,
    shuffled: usize,
}

impl Sweep {
    /// Sweep number `sweep`, whose seed is `seed + sweep`.
    ///
    /// # Panics
    ///
    /// If there are 2^32 chunks or more, or as many sequences in one of them.
    pub fn new(chunks: &[Chunk], reach: Reach, seed: u64, sweep: u64) -> Self {
        assert!(chunks.iter().all(|chunk| chunk.records <= u32::MAX.into()), "a chunk has 2^32 sequences");
        let seed = seed.wrapping_add(sweep);
        let (slots, mut generator) = (slots(chunks, reach, seed), Mt64::new(seed));
        let outputs = [(); AHEAD].map(|()| generator.next_u64());
        // Both ends of the windows only ever rise, so those that hold a slot are a run.
        let allowed = (0..slots.len() as u32).map(|home| {
            let first = slots.partition_point(|slot| slot.window.end <= home);
            let last = slots.partition_point(|slot| slot.window.start <= home) - 1;
            slots[first].sequences.start..slots[last].sequences.end
        });
        Self {
            allowed: allowed.collect(),
            slots,
            generator,
            outputs,
            turn: 0,
            pending: VecDeque::new(),
            position: 0,
            slot: 0,
            laid_out: 0,
            shuffled: 0,
        }
    }

    /// The chunks of this sweep, in order.
    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// Gives each position of the next slot its exchange.
    #[inline(never)]
    fn shuffle_slot(&mut self) {
        let Slot { window, sequences, .. } = self.slots[self.shuffled].clone();
        for home in self.laid_out..window.end as usize {
            let Range { start, end } = self.slots[home].sequences;
            self.pending.extend((0..(end - start) as u32).map(|index| (home as u32, index)));
        }
        self.laid_out = window.end as usize;
        self.shuffled += 1;

        let near = &self.slots[window.start as usize..window.end as usize];
        let candidates = near[0].sequences.start..near[near.len() - 1].sequences.end;
        let cache = Cache::new();
        for position in sequences {
            let here = (position - self.position) as usize;
            loop {
                let later = self.generator.next_u64();
                let needed = &self.pending[(draw(later, &candidates) - self.position) as usize];
                cache.prefetch(slice::from_ref(needed), 0);
                let other = draw(mem::replace(&mut self.outputs[self.turn], later), &candidates);
                self.turn = (self.turn + 1) % AHEAD;
                let there = (other - self.position) as usize;
                if self.allowed[self.pending[here].0 as usize].contains(&other)
                    && window.contains(&self.pending[there].0)
                {
                    self.pending.swap(here, there);
                    break;
                }
            }
        }
    }
}

impl Iterator for Sweep {
    type Item = Sequence;

    #[inline]
    fn next(&mut self) -> Option<Sequence> {
        while self.slots.get(self.slot)?.sequences.end == self.position {
            self.slot += 1;
        }
        // A slot is final once no slot that can reach it has draws left.
        while self.slots.get(self.shuffled).is_some_and(|slot| slot.window.start as usize <= self.slot) {
            self.shuffle_slot();
        }
        let (home, index) = self.pending.pop_front()?;
        self.position += 1;
        Some(Sequence { chunk: self.slots[home as usize].chunk, index, home })
    }
}
