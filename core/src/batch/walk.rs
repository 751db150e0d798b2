//! The second stage: from codes to tokens and labels.

use fearless_simd::{Level, dispatch};

use super::{LANES, Lanes, Runs, Table, Tile};
use crate::automata::Automaton;

/// What a walk leaves in the two planes of a tile.
pub(super) enum Walked<'a> {
    /// Tokens and labels.
    Ids,
    /// In the first plane, entries of a [`Table::Packed`].
    Packed { label_bits: u32, next_bits: u32 },
    /// 32 tokens and 32 labels a word, the first in the lowest bit.
    Bits,
    /// In the first plane, the numbers of these runs.
    Runs(Runs<'a>),
}

/// One machine for each lane.
pub(super) trait Walker {
    fn restart(&mut self);
    fn walk(&mut self, level: Level, tile: &mut Tile) -> Walked<'_>;
}

pub(super) struct TableWalker<'a> {
    table: Table<'a>,
    states: Lanes,
}

impl<'a> TableWalker<'a> {
    pub fn new(table: Table<'a>) -> Self {
        Self { table, states: [0; LANES] }
    }

    /// Runs `step` on each state and code. Eight lanes at a time keep their states in registers.
    #[inline(always)]
    fn follow(&mut self, tile: &mut Tile, step: impl Fn(u32, &mut u32) -> u32) {
        if tile.lanes == 1 {
            self.states[0] = tile.codes().iter_mut().fold(self.states[0], step);
            return;
        }
        for (half, saved) in self.states.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            let mut states = *saved;
            for codes in tile.codes().as_chunks_mut::<LANES>().0 {
                for (state, code) in states.iter_mut().zip(&mut codes[8 * half..]) {
                    *state = step(*state, code);
                }
            }
            *saved = states;
        }
    }

    /// Each token acts as `state -> state & keep ^ flip`, and such maps compose by doubling.
    #[inline(always)]
    fn scan<const L: usize>(&mut self, tile: &mut Tile, next: [[bool; 2]; 2]) {
        let [[zero_0, zero_1], [one_0, one_1]] =
            next.map(|row| row.map(|state| u32::from(state).wrapping_neg()));
        let mut states = self.states;
        for (tokens, labels) in tile.planes::<L>() {
            for lane in 0..L {
                let ones = tokens[lane].reverse_bits();
                let mut flip = !ones & zero_0 | ones & zero_1;
                let mut keep = flip ^ (!ones & one_0 | ones & one_1);
                for distance in [1, 2, 4, 8, 16] {
                    flip ^= keep & flip << distance;
                    keep &= !(!keep << distance);
                }
                (tokens[lane], labels[lane]) = (ones, states[lane] & keep ^ flip);
                states[lane] = (labels[lane] >> 31).wrapping_neg();
            }
        }
        self.states = states;
    }
}

impl Walker for TableWalker<'_> {
    fn restart(&mut self) {
        self.states = [0; LANES];
    }

    fn walk(&mut self, level: Level, tile: &mut Tile) -> Walked<'_> {
        match self.table {
            Table::Binary(next) => {
                match tile.lanes {
                    1 => self.scan::<1>(tile, next),
                    _ => dispatch!(level, _ => self.scan::<LANES>(tile, next)),
                }
                Walked::Bits
            }
            Table::Strided { next, runs } => {
                self.follow(tile, |state, code| {
                    *code += state;
                    next[*code as usize]
                });
                Walked::Runs(runs)
            }
            Table::Packed { entries, label_bits, next_bits } => {
                let next_mask = (1 << next_bits) - 1;
                self.follow(tile, |state, code| {
                    *code = entries[(state + *code) as usize];
                    *code & next_mask
                });
                Walked::Packed { label_bits, next_bits }
            }
            Table::Direct { next, outcomes } => {
                let shift = Table::pitch(outcomes).ilog2();
                self.follow(tile, |state, code| {
                    let successor = next[((state as usize) << shift) + *code as usize].into();
                    *code = *code << 16 | successor;
                    successor
                });
                Walked::Packed { label_bits: 16, next_bits: 0 }
            }
            Table::Resetting { next, runs, first, count } => {
                let shared = next.len() as u32 - count - first;
                self.follow(tile, |state, code| {
                    *code += core::hint::select_unpredictable(*code < first, state, shared);
                    next[*code as usize]
                });
                Walked::Runs(Runs::One(runs))
            }
            Table::Product { .. } | Table::Tokens(_) => unreachable!("they have walkers of their own"),
        }
    }
}

/// Runs a task's own functions, which the compiler spreads over the lanes of a vector.
pub(super) struct Stepper<'a, A: Automaton> {
    automaton: &'a A,
    tokens: Option<&'a [u32]>,
    states: [A::State; LANES],
}

impl<'a, A: Automaton> Stepper<'a, A> {
    pub fn new(automaton: &'a A, tokens: Option<&'a [u32]>) -> Self {
        Self { automaton, tokens, states: [automaton.start(); LANES] }
    }

    /// Leaves tokens and labels in a tile. Its codes are draws, unless they `are_tokens` already.
    pub fn advance(
        automaton: &A,
        states: &mut [A::State; LANES],
        are_tokens: bool,
        level: Level,
        tile: &mut Tile,
    ) {
        // Labels wait for no other label, so they are made apart from the steps, even in a single lane.
        let mut visited = [automaton.start(); 16 * LANES];
        let (lanes, used) = (tile.lanes, tile.places * tile.lanes);
        let planes = tile.first[..used].chunks_mut(visited.len()).zip(tile.second.chunks_mut(visited.len()));
        for (codes, labels) in planes {
            match lanes {
                1 => step::<A, 1>(automaton, states, are_tokens, codes, &mut visited),
                _ => {
                    dispatch!(level, _ => step::<A, LANES>(automaton, states, are_tokens, codes, &mut visited))
                }
            }
            dispatch!(level, _ => label(automaton, &visited[..codes.len()], labels));
        }
    }
}

impl<A: Automaton> Walker for Stepper<'_, A> {
    fn restart(&mut self) {
        self.states = [self.automaton.start(); LANES];
    }

    fn walk(&mut self, level: Level, tile: &mut Tile) -> Walked<'_> {
        if let Some(tokens) = self.tokens {
            tile.codes().iter_mut().for_each(|code| *code = tokens[*code as usize]);
        }
        Self::advance(self.automaton, &mut self.states, self.tokens.is_some(), level, tile);
        Walked::Ids
    }
}

#[inline(always)]
fn step<A: Automaton, const L: usize>(
    automaton: &A,
    saved: &mut [A::State; LANES],
    are_tokens: bool,
    codes: &mut [u32],
    visited: &mut [A::State],
) {
    let mut states = *saved;
    for (codes, visited) in codes.as_chunks_mut::<L>().0.iter_mut().zip(visited.as_chunks_mut::<L>().0) {
        if !are_tokens {
            for lane in 0..L {
                codes[lane] = automaton.token(states[lane], codes[lane]);
            }
        }
        // A loop of its own, so that it is vectorised even where drawing a token cannot be.
        for lane in 0..L {
            states[lane] = automaton.step(states[lane], codes[lane]);
            visited[lane] = states[lane];
        }
    }
    *saved = states;
}

#[inline(always)]
fn label<A: Automaton>(automaton: &A, states: &[A::State], labels: &mut [u32]) {
    for (&state, label) in states.iter().zip(labels) {
        *label = automaton.label(state);
    }
}
