use super::permutation::factorial;
use super::{Automaton, Law, Permutation, PermutationLabel};
use crate::Error;
use crate::error::within;

/// The word problem of one symmetric or alternating group, numbered as in [`Group`](super::Group).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct PermutationGroup {
    n: u32,
    only_even: bool,
    max_moved: u32,
    n_tokens: u32,
    /// How many of the tokens are in use.
    n_draws: u32,
}

impl PermutationGroup {
    /// The even permutations of 1 to 12 items.
    #[inline]
    pub fn alternating(n: u32) -> Result<Self, Error> {
        let order = factorial(within("n", n, 1, Permutation::MAX_ITEMS)?).div_ceil(2);
        Ok(Self { n, only_even: true, max_moved: n, n_tokens: order, n_draws: order })
    }

    /// The permutations of 1 to 12 items. Only those that move at most `max_moved` items are tokens.
    pub fn symmetric(n: u32, max_moved: u32) -> Result<Self, Error> {
        let max_moved = max_moved.min(within("n", n, 1, Permutation::MAX_ITEMS)?);
        // The last of them in dictionary order exchanges as many outer pairs as it may.
        let last =
            (0..max_moved / 2).fold(Permutation::IDENTITY, |last, item| last.swapped(n, item, n - 1 - item));
        let n_draws = (0..max_moved + 1).map(|moved| subsets(n, moved) * derangements(moved)).sum();
        Ok(Self { n, only_even: false, max_moved, n_tokens: last.rank() + 1, n_draws })
    }

    /// Numbers the permutations by how many items they move, then by which, then by how.
    fn few_moved(&self, mut draw: u32) -> Permutation {
        let mut count = 0;
        while let Some(later) = draw.checked_sub(subsets(self.n, count) * derangements(count))
            && count < self.max_moved
        {
            (draw, count) = (later, count + 1);
        }
        let (mut subset, mut way) = divide(draw, derangements(count));

        // The moved items as hexadecimal digits, the smallest lowest.
        let (mut items, mut wanted) = (0u64, count);
        for item in (0..self.n).rev() {
            if let Some(later) = subset.checked_sub(subsets(item, wanted))
                && wanted > 0
            {
                (items, subset, wanted) = (items << 4 | u64::from(item), later, wanted - 1);
            }
        }

        // The smallest item takes a partner. They form a pair, or the partner stays in a longer cycle.
        let mut permutation = Permutation::IDENTITY;
        while count >= 2 {
            let (first, partner);
            (first, items) = (items as u32 & 0xF, items >> 4);
            (way, partner) = divide(way, count - 1);
            permutation = permutation.swapped(self.n, first, (items >> (4 * partner)) as u32 & 0xF);
            if let Some(later) = way.checked_sub(derangements(count - 2)) {
                (way, count) = (later, count - 1);
            } else {
                let before = (1 << (4 * partner)) - 1;
                (items, count) = (items & before | items >> 4 & !before, count - 2);
            }
        }
        permutation
    }
}

fn divide(dividend: u32, divisor: u32) -> (u32, u32) {
    (dividend.checked_div(divisor).unwrap_or(0), dividend.checked_rem(divisor).unwrap_or(0))
}

/// The ways to choose `k` of `n` items.
fn subsets(n: u32, k: u32) -> u32 {
    const PASCAL: [[u16; 13]; 13] = {
        let (mut rows, mut cell) = ([[0; 13]; 13], 0);
        while cell < 13 * 13 {
            let (n, k) = (cell / 13, cell % 13);
            rows[n][k] = if k == 0 {
                1
            } else if n == 0 {
                0
            } else {
                rows[n - 1][k - 1] + rows[n - 1][k]
            };
            cell += 1;
        }
        rows
    };
    PASCAL.get(n as usize).and_then(|row| row.get(k as usize)).map_or(0, |&ways| ways.into())
}

/// The permutations of `n` items that move them all.
fn derangements(n: u32) -> u32 {
    (1..n + 1).fold(1, |ways, n| if n % 2 == 0 { n * ways + 1 } else { n * ways - 1 })
}

impl Automaton for PermutationGroup {
    type State = Permutation;

    fn n_tokens(&self) -> u32 {
        self.n_tokens
    }

    fn n_labels(&self) -> u32 {
        PermutationLabel::State.count(self.n, self.only_even)
    }

    fn start(&self) -> Permutation {
        Permutation::IDENTITY
    }

    #[inline(always)]
    fn step(&self, state: Permutation, token: u32) -> Permutation {
        state.after_rank(if self.only_even { Permutation::even_rank(token) } else { token })
    }

    #[inline(always)]
    fn label(&self, state: Permutation) -> u32 {
        PermutationLabel::State.of(state, self.n, self.only_even)
    }

    #[inline]
    fn allows(&self, _: Permutation, token: u32) -> bool {
        token < self.n_tokens
            && (self.max_moved == self.n || Permutation::of_rank(token).moved() <= self.max_moved)
    }

    #[inline]
    fn law(&self) -> Law<'_> {
        Law::Uniform(self.n_draws)
    }

    #[inline(always)]
    fn token(&self, _: Permutation, draw: u32) -> u32 {
        if self.max_moved == self.n { draw } else { self.few_moved(draw).rank() }
    }
}
