use super::Automaton;

/// 0 while the latest bit equals the first, else 1: whether `01` and `10` have come an odd number of times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct EvenPairs;

/// Any other state is twice the first bit plus the latest.
const EMPTY: u32 = 4;

impl Automaton for EvenPairs {
    type State = u32;

    fn n_tokens(&self) -> u32 {
        2
    }

    fn n_labels(&self) -> u32 {
        2
    }

    fn start(&self) -> u32 {
        EMPTY
    }

    #[inline(always)]
    fn step(&self, ends: u32, token: u32) -> u32 {
        if ends == EMPTY { 3 * token } else { ends & 2 | token }
    }

    #[inline(always)]
    fn label(&self, ends: u32) -> u32 {
        (ends >> 1 ^ ends) & 1
    }

    #[inline]
    fn is_light(&self) -> bool {
        true
    }
}
