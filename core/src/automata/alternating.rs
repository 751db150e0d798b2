use super::{Automaton, Permutation, PermutationLabel};
use crate::Error;
use crate::error::within;

/// A product of even permutations, each new one on the right.
///
/// Token 0 is the identity, and token `t` is the cycle that takes 0 to 1, 1 to `t + 1`, and that to 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Alternating {
    n: u32,
    label: PermutationLabel,
}

impl Alternating {
    /// Even permutations of 1 to 12 items.
    #[inline]
    pub fn new(n: u32, label: PermutationLabel) -> Result<Self, Error> {
        Ok(Self { n: within("n", n, 1, Permutation::MAX_ITEMS)?, label })
    }
}

impl Automaton for Alternating {
    type State = Permutation;

    fn n_tokens(&self) -> u32 {
        (self.n - 1).max(1)
    }

    fn n_labels(&self) -> u32 {
        self.label.count(self.n, true)
    }

    fn start(&self) -> Permutation {
        Permutation::IDENTITY
    }

    #[inline(always)]
    fn step(&self, state: Permutation, token: u32) -> Permutation {
        if token == 0 { state } else { state.swapped(self.n, 0, 1).swapped(self.n, 1, token + 1) }
    }

    #[inline(always)]
    fn label(&self, state: Permutation) -> u32 {
        self.label.of(state, self.n, true)
    }
}
