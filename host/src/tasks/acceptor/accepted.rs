//! Draws strings uniformly from those that a machine accepts, or from those that it rejects.

use std::sync::Arc;

use seqmill_core::automata::{Cues, Examples, Law, Lengths};
use seqmill_core::batch::{Guided, Level, Run};
use seqmill_core::random::Chance;

use super::Acceptor;
use crate::Result;
use crate::error::bail;
use crate::tasks::Labelled;
use crate::tasks::dtype::{AnyRows, with_rows};
use crate::tasks::listing::Listing;
use crate::tasks::machine::{Machine, Picker};
use crate::tasks::tables::{Graph, Moves};

/// The most moves times length. The thresholds then take at most 128 MiB.
const MAX_THRESHOLDS: usize = 1 << 24;

/// A machine whose examples are accepted with a set probability.
#[derive(Clone)]
pub(super) struct Accepted {
    plain: Arc<dyn Machine>,
    acceptor: Arc<Acceptor>,
    runs: Arc<[Run<u32, 1>]>,
    share: Chance,
    guide: Arc<Guide>,
    /// The configured lengths that rejected strings have, and accepted ones.
    lengths: [Vec<u32>; 2],
}

impl Accepted {
    /// It draws nothing until it has been given its lengths.
    pub fn new(plain: Arc<dyn Machine>, acceptor: Acceptor, labels: &[u32], share: Chance) -> Self {
        let (guide, lengths) = Default::default();
        let tokens = (0..acceptor.n_tokens as u32).cycle();
        let run = |(&next, token): (&u32, u32)| Run { tokens: [token], labels: [labels[next as usize]] };
        let runs = acceptor.next.iter().zip(tokens).map(run).collect();
        Self { plain, acceptor: Arc::new(acceptor), runs, share, guide, lengths }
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
        level: Level,
        examples: &Examples,
        pick: Picker,
        rows: AnyRows,
    ) -> Result<(), seqmill_core::Error> {
        let guided = Guided {
            n_tokens: self.acceptor.n_tokens as u32,
            next: &self.acceptor.next,
            runs: &self.runs,
            start: self.acceptor.start as u32,
            share: self.share,
            lengths: self.lengths.each_ref().map(Vec::as_slice),
            thresholds: &self.guide.thresholds,
        };
        with_rows!(rows => guided.fill(level, examples, pick, rows))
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
        if machine.guide.possible[0].len() < max as usize {
            let mut guide = Guide::default();
            [false, true].into_iter().for_each(|accepted| guide.add(&machine.acceptor, accepted, max));
            machine.guide = Arc::new(guide);
        }
        for (kind, (name, unwanted)) in
            [("rejects", Chance::ALWAYS), ("accepts", Chance::NEVER)].into_iter().enumerate()
        {
            let possible = &machine.guide.possible[kind];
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

/// Weighs each token by how many wanted strings go on with it, which makes all of them equally likely.
#[derive(Default)]
struct Guide {
    /// As [`Guided`] has them.
    thresholds: Vec<Chance>,
    /// For each length from 1, whether any rejected string has it, and any accepted one.
    possible: [Vec<bool>; 2],
}

impl Guide {
    fn add(&mut self, acceptor: &Acceptor, accepted: bool, longest: u32) {
        let ends = acceptor
            .accepting
            .iter()
            .map(|&accepting| Count { fraction: f64::from(accepting == accepted), exponent: 0 });
        let (mut endings, mut sums) = (ends.collect::<Vec<_>>(), Vec::new());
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
                self.thresholds.extend(shares);
                Count::new(total, exponent)
            });
            endings = longer.collect();
            self.possible[usize::from(accepted)].push(endings[acceptor.start].fraction > 0.0);
        }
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
