//! Draws strings uniformly from those that a machine accepts, or from those that it rejects.

use std::sync::Arc;

use seqmill_core::automata::{Cues, Examples, Law, Lengths};
use seqmill_core::batch::{Level, Pick, Rows};
use seqmill_core::rand_core::Rng;
use seqmill_core::random::{Chance, Purpose, Stream, below};

use super::Acceptor;
use crate::Result;
use crate::error::bail;
use crate::tasks::dtype::{AnyRows, with_rows};
use crate::tasks::listing::Listing;
use crate::tasks::machine::{Machine, Picker};
use crate::tasks::tables::{Graph, Moves};
use crate::tasks::{Id, Labelled};

/// The most moves times length. The thresholds then take at most 128 MiB.
const MAX_THRESHOLDS: usize = 1 << 24;

/// In one row each step waits for the one before, so this many rows go side by side.
const SIDE_BY_SIDE: usize = 4;

/// A machine whose examples are accepted with a set probability.
#[derive(Clone)]
pub(super) struct Accepted {
    plain: Arc<dyn Machine>,
    acceptor: Arc<Acceptor>,
    labels: Arc<[u32]>,
    share: Chance,
    /// For rejected strings and for accepted ones.
    guides: Arc<[Guide; 2]>,
    /// The configured lengths that strings of either kind have.
    lengths: [Vec<u32>; 2],
}

impl Accepted {
    /// It draws nothing until it has been given its lengths.
    pub fn new(plain: Arc<dyn Machine>, acceptor: Acceptor, labels: Vec<u32>, share: Chance) -> Self {
        let (guides, lengths) = Default::default();
        Self { plain, acceptor: Arc::new(acceptor), labels: labels.into(), share, guides, lengths }
    }

    fn fill_rows<T: Id>(
        &self,
        examples: &Examples,
        pick: Picker,
        mut rows: Rows<T>,
    ) -> Result<(), seqmill_core::Error> {
        let (width, mut first) = (examples.lengths.max() as usize, 0);
        while !rows.lengths.is_empty() {
            let count = if rows.lengths.len() < SIDE_BY_SIDE { 1 } else { SIDE_BY_SIDE };
            let block;
            (block, rows) = rows.split_at(count);
            let needed = (count - 1) * block.pitch + width;
            if block.pitch < width || block.tokens.len().min(block.labels.len()) < needed {
                return Err(seqmill_core::Error::Capacity);
            }
            let mut picks = [Pick::default(); SIDE_BY_SIDE];
            pick(first, &mut picks[..count]);
            match count {
                1 => self.fill_block::<T, 1>(examples, &picks, block),
                _ => self.fill_block::<T, SIDE_BY_SIDE>(examples, &picks, block),
            }
            first += count;
        }
        Ok(())
    }

    fn fill_block<T: Id, const N: usize>(&self, examples: &Examples, picks: &[Pick], rows: Rows<T>) {
        let (acceptor, width) = (&*self.acceptor, examples.lengths.max() as usize);
        let (next, labels, n_tokens) = (&acceptor.next[..], &self.labels[..], acceptor.n_tokens);
        let per_position = labels.len() * (n_tokens - 1);
        let mut slots = rows.tokens.chunks_mut(rows.pitch).zip(rows.labels.chunks_mut(rows.pitch));
        let mut walks: [_; N] = std::array::from_fn(|row| {
            let (stream, kind, length) = self.begin(examples, picks[row]);
            let (tokens, labels) = slots.next().expect("the block has N rows");
            tokens[length..width].fill(rows.pad);
            labels[length..width].fill(T::IGNORED);
            rows.lengths[row] = length as u32;
            let thresholds = &self.guides[kind].thresholds[..length * per_position];
            let (tokens, labels) = (&mut tokens[..length], &mut labels[..length]);
            Walk { stream, thresholds, state: acceptor.start, tokens, labels }
        });
        for at in 0..walks.iter().fold(0, |longest, walk| walk.tokens.len().max(longest)) {
            for walk in walks.iter_mut().filter(|walk| at < walk.tokens.len()) {
                let (later, now) = walk.thresholds.split_at(walk.thresholds.len() - per_position);
                let word = walk.stream.next_u32();
                let token = match n_tokens {
                    2 => usize::from(!now[walk.state].covers(word)),
                    _ => now[walk.state * (n_tokens - 1)..][..n_tokens - 1]
                        .partition_point(|threshold| !threshold.covers(word)),
                };
                (walk.thresholds, walk.state) = (later, next[walk.state * n_tokens + token] as usize);
                walk.tokens[at] = T::from_token(token as u32);
                walk.labels[at] = T::from_token(labels[walk.state]);
            }
        }
    }

    /// An example's stream, 1 if it is to be accepted, and its length.
    fn begin(&self, examples: &Examples, pick: Pick) -> (Stream, usize, usize) {
        let open = |purpose| examples.address(purpose, pick.index, pick.redraw).stream();
        let mut stream = open(Purpose::Tokens);
        let kind = usize::from(self.share.draw(&mut stream));
        let length = match self.lengths[kind][..] {
            [only] => only,
            ref lengths => lengths[below(&mut open(Purpose::Length), lengths.len() as u32) as usize],
        };
        (stream, kind, length as usize)
    }
}

impl Machine for Accepted {
    fn n_tokens(&self) -> u32 {
        self.plain.n_tokens()
    }

    fn n_labels(&self) -> u32 {
        self.plain.n_labels()
    }

    fn row_length(&self, length: u32) -> u32 {
        length
    }

    fn expect(&self, _: u64) {}

    fn fill(
        &self,
        _: Level,
        examples: &Examples,
        pick: Picker,
        rows: AnyRows,
    ) -> Result<(), seqmill_core::Error> {
        with_rows!(rows => self.fill_rows(examples, pick, rows))
    }

    fn label(&self, level: Level, rows: &mut [Labelled]) -> Result<(), (usize, seqmill_core::Error)> {
        self.plain.label(level, rows)
    }

    fn for_lengths(self: Arc<Self>, range: Lengths) -> Result<Arc<dyn Machine>> {
        let (min, max, moves) = (range.min(), range.max(), self.acceptor.next.len());
        if moves.saturating_mul(max as usize) > MAX_THRESHOLDS {
            bail!(
                "accepted is limited to length {} for a machine with {moves} moves",
                MAX_THRESHOLDS / moves
            );
        }
        let mut machine = Arc::unwrap_or_clone(self);
        if machine.guides[0].possible.len() < max as usize {
            machine.guides =
                Arc::new([false, true].map(|accepted| Guide::new(&machine.acceptor, accepted, max)));
        }
        for (kind, (name, unwanted)) in
            [("rejects", Chance::ALWAYS), ("accepts", Chance::NEVER)].into_iter().enumerate()
        {
            let possible = &machine.guides[kind].possible;
            machine.lengths[kind] = (min..=max).filter(|&length| possible[length as usize - 1]).collect();
            if machine.lengths[kind].is_empty() && machine.share != unwanted {
                let lengths = if min == max { max.to_string() } else { format!("{min} to {max}") };
                bail!("accepted: the machine {name} no string of length {lengths}");
            }
        }
        Ok(Arc::new(machine))
    }

    fn graph(&self, limit: usize) -> Option<Graph> {
        self.plain.graph(limit)
    }

    fn moves(&self, _: usize) -> Option<(Moves, Law<'_>, Cues)> {
        None
    }

    fn listing(&self, _: u32) -> Result<Listing> {
        bail!("all lists every input, so it does not go with accepted")
    }
}

/// One row on its way.
struct Walk<'a, T> {
    stream: Stream,
    /// Those of the positions still to come, the next one last.
    thresholds: &'a [Chance],
    state: usize,
    tokens: &'a mut [T],
    labels: &'a mut [T],
}

/// Weighs each token by how many wanted strings go on with it, which makes all of them equally likely.
#[derive(Default)]
struct Guide {
    /// By the number of tokens to follow, then state, as in [`Law::Weighted`].
    thresholds: Vec<Chance>,
    /// For each length from 1, whether any wanted string has it.
    possible: Vec<bool>,
}

impl Guide {
    fn new(acceptor: &Acceptor, accepted: bool, longest: u32) -> Self {
        let ends = acceptor
            .accepting
            .iter()
            .map(|&accepting| Count { fraction: f64::from(accepting == accepted), exponent: 0 });
        let (mut guide, mut endings) = (Self::default(), ends.collect::<Vec<_>>());
        let mut sums = Vec::new();
        for _ in 0..longest {
            let longer = (0..endings.len()).map(|state| {
                let counts = acceptor.moves(state).iter().map(|&next| endings[next as usize]);
                let exponent = counts.clone().map(|count| count.exponent).max().unwrap_or(0);
                let mut total = 0.0;
                sums.clear();
                sums.extend(counts.map(|count| {
                    total += count.scaled(exponent);
                    total
                }));
                // With no wanted ending, no draw comes here.
                let shares = sums[..sums.len() - 1]
                    .iter()
                    .map(|sum| Chance::new(sum / total).unwrap_or(Chance::NEVER));
                guide.thresholds.extend(shares);
                Count::new(total, exponent)
            });
            endings = longer.collect();
            guide.possible.push(endings[acceptor.start].fraction > 0.0);
        }
        guide
    }
}

/// `fraction * 2^(256 * exponent)`, since counts of strings outgrow an `f64` past a thousand tokens.
#[derive(Clone, Copy)]
struct Count {
    fraction: f64,
    exponent: u32,
}

impl Count {
    const UNIT: f64 = f64::from_bits((1023 + 256) << 52);

    fn new(fraction: f64, exponent: u32) -> Self {
        if fraction < Self::UNIT {
            Self { fraction, exponent }
        } else {
            Self::new(fraction / Self::UNIT, exponent + 1)
        }
    }

    fn scaled(self, exponent: u32) -> f64 {
        match exponent - self.exponent {
            0 => self.fraction,
            1 => self.fraction / Self::UNIT,
            _ => 0.0,
        }
    }
}
