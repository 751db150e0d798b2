//! Writes the [`Cues`] of sixteen rows over their draws.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x16};

use super::lanes::{States, Streams};
use super::{Job, LANES, Lanes, TILE, Tile};
use crate::automata::Cues;
use crate::automata::cues::gap_count;
use crate::automata::law::Words;
use crate::random::word::Word;

#[derive(Default)]
pub(super) struct Prompters {
    /// The seeds of the streams that random cues are drawn from, and later their states.
    pub seeds: States,
    /// Where the next cue of each lane stands: past the end when there is none.
    positions: Lanes,
}

impl Prompters {
    #[inline(always)]
    pub fn open(&mut self, job: &Job, lengths: &[u32]) {
        match job.cues {
            Cues::None => {}
            Cues::FromEnd { distance, .. } => {
                self.positions = [u32::MAX; LANES];
                for (position, length) in self.positions.iter_mut().zip(lengths) {
                    *position = length.wrapping_sub(distance);
                }
            }
            Cues::Alternating(chance) => dispatch!(job.blocks.level, simd => {
                self.positions = *(Streams::seed(Streams::load(simd, &self.seeds)).word().covered_by(chance) - 1);
            }),
            Cues::Resets { .. } => dispatch!(job.blocks.level, simd => {
                self.seeds = Streams::seed(Streams::load(simd, &self.seeds)).save();
                self.positions = [0; LANES];
            }),
        }
    }

    #[inline(always)]
    pub fn prompt(&mut self, job: &Job, tile: &mut Tile) {
        match job.cues {
            Cues::None => {}
            Cues::FromEnd { draw, .. } => self.replace(job, tile, draw),
            Cues::Alternating(_) if tile.lanes == 1 => self.alternate::<1>(job, tile),
            Cues::Alternating(_) => dispatch!(job.blocks.level, _ => self.alternate::<LANES>(job, tile)),
            Cues::Resets { first, count } => {
                dispatch!(job.blocks.level, simd => self.reset(simd, job, tile, first, count))
            }
        }
    }

    fn replace(&self, job: &Job, tile: &mut Tile, draw: u32) {
        let (start, lanes, stride) = (tile.position, tile.lanes, job.blocks.stride);
        let bits = if stride == 1 { 32 } else { job.law.outcomes().trailing_zeros() };
        let digit = ((1u64 << bits) - 1) as u32;
        for (lane, position) in self.positions.iter().enumerate().take(lanes) {
            let offset = position.wrapping_sub(start);
            let place = ((offset >> stride.trailing_zeros()) as usize).min(TILE);
            if let Some(code) = tile.codes().get_mut(place * lanes + lane) {
                let shift = bits * (!offset & (stride - 1));
                *code = *code & !(digit << shift) | draw << shift;
            }
        }
    }

    #[inline(always)]
    fn alternate<const L: usize>(&self, job: &Job, tile: &mut Tile) {
        let outcomes = job.law.outcomes();
        let code_from = |first: u32| {
            (first..first + job.blocks.stride).fold(0, |code, position| code * outcomes + position % 2)
        };
        let patterns = [code_from(0), code_from(job.blocks.stride)];
        for (place, codes) in tile.codes().as_chunks_mut::<L>().0.iter_mut().enumerate() {
            // A position is all zeros in a lane that alternates, and all ones in the others.
            for (code, keep) in codes.iter_mut().zip(self.positions) {
                *code = *code & keep | patterns[place % 2] & !keep;
            }
        }
    }

    #[inline(always)]
    fn reset<S: Simd>(&mut self, simd: S, job: &Job, tile: &mut Tile, first: u32, count: u32) {
        let mut streams = Streams::load(simd, &self.seeds);
        let mut positions = u32x16::load_array(simd, self.positions);
        let lane = u32x16::from_fn(simd, |lane| lane as u32);
        let (end, gaps) = (tile.position + tile.places as u32, gap_count(job.examples.lengths.max()));
        loop {
            let due = positions.simd_lt(end) & lane.simd_lt(tile.lanes as u32);
            if !due.any_true() {
                break;
            }
            let mut advanced = streams.clone();
            let draws = advanced.below(count) + first;
            // The lanes that are not due write past the codes, which spares a branch for each.
            let places = due
                .select((positions - tile.position) * tile.lanes as u32 + lane, lane.constant(TILE as u32));
            for (place, draw) in places.iter().zip(*draws) {
                tile.first[(*place as usize).min(TILE)] = draw;
            }
            positions = due.select(positions + (lane.constant(1) << advanced.below(gaps)), positions);
            streams.take_where(due, advanced);
        }
        (self.seeds, self.positions) = (streams.save(), *positions);
    }
}
