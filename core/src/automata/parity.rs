use super::{Automaton, Law};
use crate::random::Chance;

/// The sum of the bits so far, mod 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Parity {
    prob1: Chance,
}

impl Parity {
    /// Each token is 1 with probability `prob1`.
    pub const fn new(prob1: Chance) -> Self {
        Self { prob1 }
    }
}

impl Automaton for Parity {
    type State = u32;

    fn n_tokens(&self) -> u32 {
        2
    }

    fn n_labels(&self) -> u32 {
        2
    }

    fn start(&self) -> u32 {
        0
    }

    #[inline(always)]
    fn step(&self, parity: u32, token: u32) -> u32 {
        parity ^ token
    }

    #[inline(always)]
    fn label(&self, parity: u32) -> u32 {
        parity
    }

    #[inline]
    fn law(&self) -> Law<'_> {
        Law::bits(1, self.prob1)
    }

    #[inline]
    fn is_light(&self) -> bool {
        true
    }
}
