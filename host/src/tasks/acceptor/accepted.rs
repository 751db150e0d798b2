//! Draws strings uniformly from those that a machine accepts, or from those that it rejects.

use std::sync::Arc;

use seqmill_core::automata::{Cues, Examples, Law, Lengths};
use seqmill_core::batch::{Level, Pick, Rows};
use seqmill_core::rand_core::Rng;
use seqmill_core::random::{Chance, Purpose, below};

use super::Acceptor;
use crate::Result;
use crate::error::bail;
use crate::tasks::Id;
use crate::tasks::dtype::{AnyRows, with_rows};
use crate::tasks::listing::Listing;
use crate::tasks::machine::{Machine, Picker};
use crate::tasks::series::write_row;
use crate::tasks::tables::{Graph, Moves};

/// The most moves times length. The thresholds then take at most 128 MiB.
const MAX_THRESHOLDS: usize = 1 << 24;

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
        let (acceptor, mut picks) = (&*self.acceptor, [Pick::default()]);
        let (states, choices) = (acceptor.accepting.len(), acceptor.n_tokens - 1);
        for row in 0..rows.lengths.len() {
            pick(row, &mut picks);
            let open = |purpose| examples.address(purpose, picks[0].index, picks[0].redraw).stream();
            let mut stream = open(Purpose::Tokens);
            let kind = usize::from(self.share.draw(&mut stream));
            let length = match self.lengths[kind][..] {
                [only] => only,
                ref lengths => lengths[below(&mut open(Purpose::Length), lengths.len() as u32) as usize],
            };
            let (thresholds, mut state) = (&self.guides[kind].thresholds, acceptor.start);
            let steps = (0..length as usize).rev().map(|left| {
                let (thresholds, word) =
                    (&thresholds[(left * states + state) * choices..][..choices], stream.next_u32());
                let token = thresholds.partition_point(|threshold| !threshold.covers(word));
                state = acceptor.moves(state)[token] as usize;
                (token as u32, self.labels[state])
            });
            write_row(&mut rows, row, examples.lengths.max() as usize, steps)?;
        }
        Ok(())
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

    fn label(&self, tokens: &[i64], labels: &mut [i64]) -> Result<(), seqmill_core::Error> {
        self.plain.label(tokens, labels)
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
