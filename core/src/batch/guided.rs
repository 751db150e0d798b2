//! The first two stages for strings that must end as accepted, or as rejected.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::lanes::{States, Streams};
use super::walk::Walked;
use super::{Blocks, LANES, Lanes, Pick, Rows, Run, Runs, Source, Tile};
use crate::Error;
use crate::automata::law::Words;
use crate::automata::{Element, Examples};
use crate::random::word::Word;
use crate::random::{Chance, Purpose, below};

/// A machine whose tokens are weighted by its state, by how many are still to come, and by whether the
/// string is to be accepted. The `seqmill` crate works out the weights for its `accepted` option.
#[derive(Clone, Copy, Debug)]
pub struct Guided<'a> {
    /// The size of the alphabet.
    pub n_tokens: u32,
    /// The successor for each state and token.
    pub next: &'a [u32],
    /// For each of those moves, its token and the label that it leads to.
    pub runs: &'a [Run<u32, 1>],
    /// The start state.
    pub start: u32,
    /// The chance that a string is to be accepted.
    pub share: Chance,
    /// The lengths that rejected strings can have, and those of accepted ones.
    pub lengths: [&'a [u32]; 2],
    /// A half for rejected strings and a half for accepted ones. Each goes by the number of tokens to
    /// follow and then by state, and holds those of a [`Law::Weighted`](crate::automata::Law::Weighted).
    pub thresholds: &'a [Chance],
}

impl Guided<'_> {
    /// As [`fill`](super::fill).
    ///
    /// # Panics
    ///
    /// May panic if the fields do not fit each other.
    pub fn fill<T: Element>(
        self,
        level: Level,
        examples: &Examples,
        pick: &dyn Fn(usize, &mut [Pick]),
        rows: Rows<T>,
    ) -> Result<(), Error> {
        let (streams, states, places) = Default::default();
        let mut walks = Walks { guided: self, level, examples, streams, states, places };
        Blocks::new(level, examples, examples.lengths.max(), 1).fill(&mut walks, pick, rows)
    }

    fn thresholds_per_position(&self) -> u32 {
        self.next.len() as u32 / self.n_tokens * (self.n_tokens - 1)
    }
}

struct Walks<'a> {
    guided: Guided<'a>,
    level: Level,
    examples: &'a Examples,
    streams: States,
    states: Lanes,
    /// Where the thresholds of each lane's latest position begin.
    places: Lanes,
}

impl Walks<'_> {
    /// Turns the words of `L` lanes, from `first` on, into the numbers of moves. A row that has ended goes
    /// on with any thresholds.
    #[inline(always)]
    fn walk<const L: usize>(&mut self, tile: &mut Tile, first: usize, n_tokens: usize) {
        let Guided { next, thresholds, .. } = self.guided;
        let (per_position, lanes) = (self.guided.thresholds_per_position(), tile.lanes);
        let mut states: [u32; L] = core::array::from_fn(|lane| self.states[first + lane]);
        let places = &mut self.places[first..][..L];
        for codes in tile.codes().chunks_exact_mut(lanes) {
            places.iter_mut().for_each(|place| *place = place.saturating_sub(per_position));
            for ((code, state), &place) in codes[first..][..L].iter_mut().zip(&mut states).zip(&*places) {
                let own = place as usize + *state as usize * (n_tokens - 1);
                let token = match n_tokens {
                    2 => usize::from(*code >= thresholds[own].0),
                    _ => thresholds[own..][..n_tokens - 1].partition_point(|chance| *code >= chance.0),
                };
                let entry = *state as usize * n_tokens + token;
                (*code, *state) = (entry as u32, next[entry]);
            }
        }
        self.states[first..][..L].copy_from_slice(&states);
    }
}

impl Source for Walks<'_> {
    fn open(&mut self, picks: &[Pick; LANES], _: usize, lengths: &mut [u32]) {
        let (guided, examples) = (self.guided, self.examples);
        let kinds = dispatch!(self.level, simd => {
            let mut streams = Streams::open(simd, examples, Purpose::Tokens, picks);
            let kinds = *streams.word().covered_by(guided.share);
            self.streams = streams.save();
            kinds
        });
        self.states = [guided.start; LANES];
        for (lane, length) in lengths.iter_mut().enumerate() {
            let (Pick { index, redraw }, kind) = (picks[lane], kinds[lane]);
            *length = match guided.lengths[kind as usize] {
                &[only] => only,
                lengths => {
                    let mut stream = examples.address(Purpose::Length, index, redraw).stream();
                    lengths[below(&mut stream, lengths.len() as u32) as usize]
                }
            };
            self.places[lane] =
                kind * (guided.thresholds.len() / 2) as u32 + *length * guided.thresholds_per_position();
        }
    }

    fn next(&mut self, tile: &mut Tile) -> Walked<'_> {
        dispatch!(self.level, simd => {
            let mut streams = Streams::load(simd, &self.streams);
            for codes in tile.first[..tile.places * tile.lanes].chunks_exact_mut(tile.lanes) {
                // Below the largest word, one comparison tells whether a chance covers it.
                let words = streams.word().min(u32::MAX - 1);
                match codes.first_chunk_mut() {
                    Some(codes) => *codes = *words,
                    None => codes[0] = words[0],
                }
            }
            self.streams = streams.save();
        });
        // Eight lanes at a time keep their states in registers.
        match (tile.lanes, self.guided.n_tokens as usize) {
            (1, n_tokens) => self.walk::<1>(tile, 0, n_tokens),
            (_, 2) => [0, 8].into_iter().for_each(|first| self.walk::<8>(tile, first, 2)),
            (_, n_tokens) => self.walk::<LANES>(tile, 0, n_tokens),
        }
        Walked::Runs(Runs::One(self.guided.runs))
    }
}
