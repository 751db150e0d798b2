use crate::automata::{Automaton, Cues, Factor, Group};

/// A task's moves, in the form that suits its size.
///
/// With `k` [outcomes](Self::outcomes) and a stride of `m`, a code is `m` draws read as a number in
/// base `k`, first draw highest. Entry `state * k^m + code` tells what that code does in that
/// state. The start state is 0, and entries hold each successor times `k^m`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Table<'a> {
    /// Two states and two tokens, with no cues, where the draw is the token and the state the label.
    /// It holds the successor by state and token, and takes 32 positions at once with no lookup.
    Binary([[bool; 2]; 2]),
    /// Several positions a lookup.
    Strided {
        /// The successor of each entry.
        next: &'a [u32],
        /// The tokens and labels of each entry.
        runs: Runs<'a>,
    },
    /// One position a lookup, in entries small enough to stay near the first-level cache.
    Packed {
        /// From the highest bit down: the token, the label, and the successor.
        entries: &'a [u32],
        /// The width of the label. All ones stand for the ignored label.
        label_bits: u32,
        /// The width of the successor.
        next_bits: u32,
    },
    /// Half the size, where the draw is the token and the state the label, as in a group.
    Direct {
        /// The successor of each entry, not multiplied. Rows are [`pitch`](Self::pitch) apart.
        next: &'a [u16],
        /// `k`, at most 2^16.
        outcomes: u32,
    },
    /// For [`Cues::Resets`] whose draws do the same in every state, so that each has a single entry.
    /// Those stand last, and a state has entries only for the draws below them.
    Resetting {
        /// Where the entries of each successor begin.
        next: &'a [u32],
        /// The token and label of each entry.
        runs: &'a [Run<u32, 1>],
        /// The lowest draw that resets.
        first: u32,
        /// How many do.
        count: u32,
    },
    /// A [`Group`] too large for one table, which is walked a factor at a time.
    Product {
        /// Its factors.
        factors: &'a [Factor],
        /// For each, the `next` of a [`Direct`](Self::Direct) table, or nothing.
        tables: [&'a [u16]; Group::MAX_FACTORS],
    },
    /// Only the token of each draw, where that is slow to work out and the state has no say in it.
    Tokens(&'a [u32]),
}

/// The tokens and labels of `M` consecutive positions.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(8))]
pub struct Run<Id, const M: usize> {
    /// The tokens.
    pub tokens: [Id; M],
    /// The labels.
    pub labels: [Id; M],
}

/// The runs of a table. The longer they are, the smaller their ids must be.
#[derive(Clone, Copy, Debug)]
pub enum Runs<'a> {
    /// Eight positions a lookup.
    Eight(&'a [Run<u8, 8>]),
    /// Four positions a lookup.
    Four(&'a [Run<u8, 4>]),
    /// Two positions a lookup.
    Two(&'a [Run<u16, 2>]),
    /// One position a lookup.
    One(&'a [Run<u32, 1>]),
}

impl Table<'_> {
    /// `k`: the number of different draws, dictated ones included.
    pub fn outcomes(automaton: &impl Automaton) -> u32 {
        automaton.law().outcomes().max(automaton.cues().outcomes())
    }

    /// The distance between the rows of a [`Direct`](Self::Direct) table. A shift is quicker than a product.
    pub fn pitch(outcomes: u32) -> u32 {
        outcomes.next_power_of_two()
    }

    /// Whether the kernel can draw a task's codes with a stride above 1.
    pub fn can_stride(automaton: &impl Automaton, stride: u32) -> bool {
        let outcomes = automaton.law().outcomes();
        let cues_fit = match automaton.cues() {
            Cues::None | Cues::Alternating(_) => true,
            // One digit of a code is replaced, which is quick only for a field of bits.
            Cues::FromEnd { .. } => outcomes.is_power_of_two(),
            Cues::Resets { .. } => false,
        };
        cues_fit
            && outcomes == Self::outcomes(automaton)
            && outcomes.checked_pow(stride).is_some_and(|codes| codes <= 1 << 16)
    }

    pub(super) fn stride(&self) -> u32 {
        match self {
            Self::Binary(_) => 32,
            Self::Strided { runs: Runs::Eight(_), .. } => 8,
            Self::Strided { runs: Runs::Four(_), .. } => 4,
            Self::Strided { runs: Runs::Two(_), .. } => 2,
            _ => 1,
        }
    }
}
