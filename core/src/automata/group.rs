use core::num::NonZeroU32;

use super::permutation::factorial;
use super::{Automaton, MAX_IDS, Permutation};
use crate::Error;
use crate::error::within;

/// The word problem of a product of groups: the product of the tokens so far, each new one on the right.
///
/// Every element is a token, and tokens and labels share one numbering, in which the first factor
/// is the most significant digit. It needs no table. For a single factor, [`Cyclic`](super::Cyclic)
/// and [`PermutationGroup`](super::PermutationGroup) give the same examples in fewer steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Group {
    /// Each factor with its order, from the last to the first, and then trivial ones.
    factors: [(Factor, NonZeroU32); Group::MAX_FACTORS],
    order: u32,
}

/// One factor of a [`Group`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Factor {
    /// The residues mod `n`.
    Cyclic(u32),
    /// The permutations of `n` items, numbered by rank.
    Symmetric(u32),
    /// The even permutations of `n` items, numbered by half their rank.
    Alternating(u32),
}

impl Factor {
    pub(crate) fn order(self) -> Result<u32, Error> {
        let items = |n| within("the degree of a permutation group", n, 1, Permutation::MAX_ITEMS);
        match self {
            Self::Cyclic(n) => within("the order of a cyclic group", n, 1, MAX_IDS),
            Self::Symmetric(n) => Ok(factorial(items(n)?)),
            Self::Alternating(n) => Ok(factorial(items(n)?).div_ceil(2)),
        }
    }

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn multiply(self, left: u32, right: u32) -> u32 {
        let (left, right, halving) = match self {
            Self::Cyclic(n) => return (left + right).checked_sub(n).unwrap_or(left + right),
            Self::Symmetric(_) => (left, right, 0),
            Self::Alternating(_) => (Permutation::even_rank(left), Permutation::even_rank(right), 1),
        };
        Permutation::of_rank(left).after_rank(right).rank() >> halving
    }
}

impl Group {
    /// The most factors.
    pub const MAX_FACTORS: usize = 8;

    /// The product of 1 to 8 factors, with at most 2^31 elements.
    pub fn new(factors: &[Factor]) -> Result<Self, Error> {
        within(
            "the number of factors",
            factors.len().try_into().unwrap_or(u32::MAX),
            1,
            Self::MAX_FACTORS as u32,
        )?;
        let mut group = Self { factors: [(Factor::Cyclic(1), NonZeroU32::MIN); Self::MAX_FACTORS], order: 1 };
        for (slot, &factor) in group.factors.iter_mut().zip(factors.iter().rev()) {
            let order = factor.order()?;
            *slot = (factor, NonZeroU32::MIN.saturating_add(order - 1));
            group.order = within("the order of the group", group.order.saturating_mul(order), 1, MAX_IDS)?;
        }
        Ok(group)
    }
}

impl Automaton for Group {
    /// An element of each factor, from the last to the first.
    type State = [u32; Group::MAX_FACTORS];

    fn n_tokens(&self) -> u32 {
        self.order
    }

    fn n_labels(&self) -> u32 {
        self.order
    }

    fn start(&self) -> Self::State {
        [0; Self::MAX_FACTORS]
    }

    #[cfg_attr(target_os = "none", inline(always))]
    #[cfg_attr(not(target_os = "none"), inline)]
    fn step(&self, mut state: Self::State, mut token: u32) -> Self::State {
        for (element, &(factor, order)) in state.iter_mut().zip(&self.factors) {
            if token == 0 {
                break;
            }
            (*element, token) = (factor.multiply(*element, token % order), token / order);
        }
        state
    }

    #[inline(always)]
    fn label(&self, state: Self::State) -> u32 {
        state
            .iter()
            .zip(&self.factors)
            .rev()
            .fold(0, |label, (element, (_, order))| label * order.get() + element)
    }
}
