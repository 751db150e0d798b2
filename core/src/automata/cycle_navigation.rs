use super::Automaton;

/// A walk around a ring of five places. Token 0 steps back, 1 stays and 2 steps forward.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct CycleNavigation;

impl Automaton for CycleNavigation {
    type State = u32;

    fn n_tokens(&self) -> u32 {
        3
    }

    fn n_labels(&self) -> u32 {
        5
    }

    fn start(&self) -> u32 {
        0
    }

    #[inline(always)]
    fn step(&self, place: u32, token: u32) -> u32 {
        match place + token {
            0 => 4,
            6 => 0,
            ahead => ahead - 1,
        }
    }

    #[inline(always)]
    fn label(&self, place: u32) -> u32 {
        place
    }
}
