use super::{Automaton, Law, MAX_IDS};
use crate::Error;
use crate::error::within;

/// A memory cell. Token 0, drawn half of the time, keeps its value; any other token replaces it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Flipflop {
    values: u32,
}

impl Flipflop {
    /// A cell that can be set to the values 1 to `n`.
    #[inline]
    pub fn new(n: u32) -> Result<Self, Error> {
        Ok(Self { values: within("n", n, 1, MAX_IDS - 1)? })
    }
}

impl Automaton for Flipflop {
    type State = u32;

    fn n_tokens(&self) -> u32 {
        self.values + 1
    }

    fn n_labels(&self) -> u32 {
        self.values + 1
    }

    fn start(&self) -> u32 {
        0
    }

    #[inline(always)]
    fn step(&self, value: u32, token: u32) -> u32 {
        if token == 0 { value } else { token }
    }

    #[inline(always)]
    fn label(&self, value: u32) -> u32 {
        value
    }

    #[inline]
    fn law(&self) -> Law<'_> {
        Law::Uniform(2 * self.values)
    }

    #[inline(always)]
    fn token(&self, _: u32, draw: u32) -> u32 {
        (draw + 1).saturating_sub(self.values)
    }
}
