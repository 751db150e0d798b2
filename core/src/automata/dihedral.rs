use super::{Automaton, MAX_IDS};
use crate::Error;
use crate::error::within;

/// A walk around a ring. Token 0 turns around, and token 1 takes a step.
///
/// The state is the place while facing forwards, and `n` plus the place while facing backwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Dihedral {
    n: u32,
    label: DihedralLabel,
}

/// What a [`Dihedral`] label tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum DihedralLabel {
    /// `n` × direction + place.
    State,
    /// The direction: 0 is forwards.
    Toggle,
    /// The place.
    Position,
}

impl Dihedral {
    /// A ring of `n` places.
    #[inline]
    pub fn new(n: u32, label: DihedralLabel) -> Result<Self, Error> {
        Ok(Self { n: within("n", n, 1, MAX_IDS / 2)?, label })
    }
}

impl Automaton for Dihedral {
    type State = u32;

    fn n_tokens(&self) -> u32 {
        2
    }

    fn n_labels(&self) -> u32 {
        match self.label {
            DihedralLabel::State => 2 * self.n,
            DihedralLabel::Toggle => 2,
            DihedralLabel::Position => self.n,
        }
    }

    fn start(&self) -> u32 {
        0
    }

    #[inline(always)]
    fn step(&self, state: u32, token: u32) -> u32 {
        let n = self.n;
        match (token, state < n) {
            (0, true) => state + n,
            (0, false) => state - n,
            (_, true) if state + 1 == n => 0,
            (_, true) => state + 1,
            (_, false) if state == n => 2 * n - 1,
            (_, false) => state - 1,
        }
    }

    #[inline(always)]
    fn label(&self, state: u32) -> u32 {
        let backwards = u32::from(state >= self.n);
        match self.label {
            DihedralLabel::State => state,
            DihedralLabel::Toggle => backwards,
            DihedralLabel::Position => state - self.n * backwards,
        }
    }

    #[inline]
    fn is_light(&self) -> bool {
        self.label == DihedralLabel::State
    }
}
