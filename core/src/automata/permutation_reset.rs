use super::permutation::factorial;
use super::{Automaton, Cues, Law, Permutation};
use crate::Error;
use crate::error::within;
use crate::random::Chance;

/// A permutation that is now and then replaced, labelled by its rank.
///
/// A token below `n!` resets it to the permutation of that rank. Token `n! + j` multiplies it by
/// generator `j`, on the left. The storage may be borrowed slices, arrays or vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct PermutationReset<Generators, Thresholds> {
    order: u32,
    generators: Generators,
    thresholds: Thresholds,
}

impl<G: AsRef<[Permutation]>, T: AsRef<[Chance]>> PermutationReset<G, T> {
    /// Permutations of 1 to 12 items, with 1 to 4,096 generators.
    ///
    /// `thresholds` is empty for uniform generators, and otherwise as in [`Law::Weighted`].
    #[inline]
    pub fn new(n: u32, generators: G, thresholds: T) -> Result<Self, Error> {
        let n = within("n", n, 1, Permutation::MAX_ITEMS)?;
        let (listed, cumulative) = (generators.as_ref(), thresholds.as_ref());
        within("the number of generators", listed.len().try_into().unwrap_or(u32::MAX), 1, 4096)?;
        if !listed.iter().all(|generator| generator.has_items(n)) {
            return Err(Error::BadConfig("each generator must be a permutation of n items"));
        }
        // The slice's own `is_sorted` has a path to a panic.
        let rising = cumulative.iter().is_sorted();
        if !(cumulative.is_empty() || cumulative.len() + 1 == listed.len() && rising) {
            return Err(Error::BadConfig("thresholds must rise, and be one fewer than the generators"));
        }
        Ok(Self { order: factorial(n), generators, thresholds })
    }

    #[inline(always)]
    fn n_generators(&self) -> u32 {
        self.generators.as_ref().len() as u32
    }
}

impl<G: AsRef<[Permutation]>, T: AsRef<[Chance]>> Automaton for PermutationReset<G, T> {
    type State = Permutation;

    fn n_tokens(&self) -> u32 {
        self.order + self.n_generators()
    }

    fn n_labels(&self) -> u32 {
        self.order
    }

    fn start(&self) -> Permutation {
        Permutation::IDENTITY
    }

    #[inline(always)]
    fn step(&self, state: Permutation, token: u32) -> Permutation {
        match self.generators.as_ref().get(token.wrapping_sub(self.order) as usize) {
            Some(generator) => generator.after(state),
            None => Permutation::of_rank(token),
        }
    }

    #[inline(always)]
    fn label(&self, state: Permutation) -> u32 {
        state.rank()
    }

    #[inline]
    fn law(&self) -> Law<'_> {
        match self.thresholds.as_ref() {
            [] => Law::Uniform(self.n_generators()),
            thresholds => Law::Weighted(thresholds),
        }
    }

    #[inline]
    fn cues(&self) -> Cues {
        Cues::Resets { first: self.n_generators(), count: self.order }
    }

    #[inline(always)]
    fn token(&self, _: Permutation, draw: u32) -> u32 {
        draw.checked_sub(self.n_generators()).unwrap_or(self.order + draw)
    }
}
