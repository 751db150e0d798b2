use super::{Automaton, Cues, Law};
use crate::Error;
use crate::error::within;
use crate::random::Chance;

/// Column addition of `k` numbers with digits 0 and 1, in base `k`, lowest column first.
///
/// Bit `j` of a token is the digit of addend `j`. An example ends with an extra token 0, which flushes the carry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Add {
    addends: u32,
    prob1: Chance,
    label: AddLabel,
}

/// What an [`Add`] label tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum AddLabel {
    /// The column's total: digit + `k` × carry.
    State,
    /// The digit of the sum.
    Digit,
    /// The carry out of the column.
    Carry,
}

impl Add {
    /// A sum of 2 to 31 addends, each of whose digits is 1 with probability `prob1`.
    #[inline]
    pub fn new(n_addends: u32, prob1: Chance, label: AddLabel) -> Result<Self, Error> {
        Ok(Self { addends: within("n_addends", n_addends, 2, 31)?, prob1, label })
    }

    #[inline(always)]
    fn carry(&self, total: u32) -> u32 {
        u32::from(total >= self.addends)
    }
}

impl Automaton for Add {
    type State = u32;

    fn n_tokens(&self) -> u32 {
        self.law().outcomes()
    }

    fn n_labels(&self) -> u32 {
        match self.label {
            AddLabel::State => self.addends + 2,
            AddLabel::Digit => self.addends,
            AddLabel::Carry => 2,
        }
    }

    fn start(&self) -> u32 {
        0
    }

    #[inline(always)]
    fn step(&self, total: u32, token: u32) -> u32 {
        token.count_ones() + self.carry(total)
    }

    #[inline(always)]
    fn label(&self, total: u32) -> u32 {
        match self.label {
            AddLabel::State => total,
            AddLabel::Digit => total - self.addends * self.carry(total),
            AddLabel::Carry => self.carry(total),
        }
    }

    #[inline]
    fn law(&self) -> Law<'_> {
        Law::bits(self.addends, self.prob1)
    }

    #[inline]
    fn cues(&self) -> Cues {
        Cues::FromEnd { distance: 1, draw: 0 }
    }

    fn row_length(&self, length: u32) -> u32 {
        length.saturating_add(1)
    }
}
