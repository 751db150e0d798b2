use super::permutation::factorial;
use super::{Automaton, Permutation, PermutationLabel};
use crate::Error;
use crate::error::within;

/// A product of permutations, each new one on the right.
///
/// Token 0 is the identity and token 1 the rotation `[1, 2, ..., 0]`. With three tokens, token 2
/// exchanges the first two items. With more, tokens from 2 on are the other permutations in rank order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Symmetric {
    n: u32,
    n_actions: u32,
    rotation_rank: u32,
    label: PermutationLabel,
}

impl Symmetric {
    /// Permutations of 2 to 12 items, with `n_actions` uniform tokens.
    #[inline]
    pub fn new(n: u32, n_actions: u32, label: PermutationLabel) -> Result<Self, Error> {
        let n = within("n", n, 2, Permutation::MAX_ITEMS)?;
        let n_actions = within("n_actions", n_actions, 1, factorial(n).max(3))?;
        Ok(Self { n, n_actions, rotation_rank: (1..n).map(factorial).sum(), label })
    }
}

impl Automaton for Symmetric {
    type State = Permutation;

    fn n_tokens(&self) -> u32 {
        self.n_actions
    }

    fn n_labels(&self) -> u32 {
        self.label.count(self.n, false)
    }

    fn start(&self) -> Permutation {
        Permutation::IDENTITY
    }

    #[inline(always)]
    fn step(&self, state: Permutation, token: u32) -> Permutation {
        if self.n_actions > 3 {
            return state.after_rank(match token {
                1 => self.rotation_rank,
                2.. if token <= self.rotation_rank => token - 1,
                _ => token,
            });
        }
        match token {
            0 => state,
            1 => state.rotated(self.n),
            _ => state.swapped(self.n, 0, 1),
        }
    }

    #[inline(always)]
    fn label(&self, state: Permutation) -> u32 {
        self.label.of(state, self.n, false)
    }
}
