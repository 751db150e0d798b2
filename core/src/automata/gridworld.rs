use super::{Automaton, Law, MAX_IDS};
use crate::Error;
use crate::error::within;
use crate::random::Chance;

/// A walk on a line of cells, from cell 0. Token 1 steps up and token 0 down; the ends are walls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Gridworld {
    last: u32,
    prob1: Chance,
    label: GridworldLabel,
}

/// What a [`Gridworld`] label tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum GridworldLabel {
    /// The cell.
    State,
    /// The cell mod 2.
    Parity,
    /// 1 in the first and the last cell, else 0.
    Boundary,
}

impl Gridworld {
    /// A line of `n` cells, on which each step is up with probability `prob1`.
    #[inline]
    pub fn new(n: u32, prob1: Chance, label: GridworldLabel) -> Result<Self, Error> {
        Ok(Self { last: within("n", n, 1, MAX_IDS)? - 1, prob1, label })
    }
}

impl Automaton for Gridworld {
    type State = u32;

    fn n_tokens(&self) -> u32 {
        2
    }

    fn n_labels(&self) -> u32 {
        match self.label {
            GridworldLabel::State => self.last + 1,
            GridworldLabel::Parity | GridworldLabel::Boundary => 2,
        }
    }

    fn start(&self) -> u32 {
        0
    }

    #[inline(always)]
    fn step(&self, cell: u32, token: u32) -> u32 {
        // A step down from 0 wraps around, so one comparison finds both walls.
        let moved = (cell + 2 * token).wrapping_sub(1);
        if moved <= self.last { moved } else { cell }
    }

    #[inline(always)]
    fn label(&self, cell: u32) -> u32 {
        match self.label {
            GridworldLabel::State => cell,
            GridworldLabel::Parity => cell % 2,
            GridworldLabel::Boundary => u32::from(cell == 0 || cell == self.last),
        }
    }

    #[inline]
    fn law(&self) -> Law<'_> {
        Law::bits(1, self.prob1)
    }

    #[inline]
    fn is_light(&self) -> bool {
        self.label == GridworldLabel::State
    }
}
