use super::{Automaton, Cues, Law};
use crate::random::Chance;

/// Recognises copies of `0101`. States 0 to 3 follow the pattern, from 3; any other move ends in state 4.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Abab {
    positive: Chance,
    prob1: Chance,
    label: AbabLabel,
}

/// What an [`Abab`] label tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum AbabLabel {
    /// The state.
    State,
    /// 1 after whole copies of `0101`, else 0.
    Boundary,
}

const COMPLETE: u32 = 3;
const DEAD: u32 = 4;

impl Abab {
    /// An example is `0101...` with probability `positive`. Otherwise each token is 1 with probability `prob1`.
    pub const fn new(positive: Chance, prob1: Chance, label: AbabLabel) -> Self {
        Self { positive, prob1, label }
    }
}

impl Automaton for Abab {
    type State = u32;

    fn n_tokens(&self) -> u32 {
        2
    }

    fn n_labels(&self) -> u32 {
        match self.label {
            AbabLabel::State => 5,
            AbabLabel::Boundary => 2,
        }
    }

    fn start(&self) -> u32 {
        COMPLETE
    }

    #[inline(always)]
    fn step(&self, state: u32, token: u32) -> u32 {
        if state != DEAD && token != state % 2 { (state + 1) % 4 } else { DEAD }
    }

    #[inline(always)]
    fn label(&self, state: u32) -> u32 {
        match self.label {
            AbabLabel::State => state,
            AbabLabel::Boundary => u32::from(state == COMPLETE),
        }
    }

    #[inline]
    fn law(&self) -> Law<'_> {
        Law::bits(1, self.prob1)
    }

    #[inline]
    fn cues(&self) -> Cues {
        Cues::Alternating(self.positive)
    }
}
