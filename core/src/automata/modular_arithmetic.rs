use super::select::select;
use super::{Automaton, IGNORED, Law};
use crate::Error;
use crate::error::within;

/// The value so far of numbers and operators in turn, mod `m`, with × before + and -.
///
/// Tokens below `m` are numbers, and `m`, `m + 1` and `m + 2` are +, - and ×. An operator's label is
/// ignored. An example ends with a number, so an even length is shortened by one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct ModularArithmetic {
    modulus: u32,
    /// 2^32 / m, rounded down. Neither vectors nor the Cortex-M0 can divide.
    reciprocal: u32,
}

/// The state of [`ModularArithmetic`]. One word for all of it lets the kernel keep it in a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Expression(u64);

impl Expression {
    /// `sum` is that of the finished terms, and `term` the product of the current one, with its sign.
    #[inline(always)]
    fn new(sum: u32, term: u32, after_number: bool) -> Self {
        Self(u64::from(sum << 16 | term) | u64::from(after_number) << 32)
    }

    #[inline(always)]
    fn parts(self) -> (u32, u32, bool) {
        (self.0 as u32 >> 16, self.0 as u32 & 0xFFFF, self.0 >> 32 != 0)
    }
}

impl ModularArithmetic {
    /// A modulus from 2 to 65,536.
    #[inline]
    pub fn new(modulus: u32) -> Result<Self, Error> {
        let modulus = within("modulus", modulus, 2, 1 << 16)?;
        Ok(Self { modulus, reciprocal: modulus.wrapping_neg().checked_div(modulus).unwrap_or(0) + 1 })
    }

    /// A number below `2m`, mod `m`.
    #[inline(always)]
    fn wrap(&self, number: u32) -> u32 {
        number.min(number.wrapping_sub(self.modulus))
    }

    /// Barrett's reduction: the quotient is at most one too small.
    #[inline(always)]
    fn times(&self, left: u32, right: u32) -> u32 {
        let product = left.wrapping_mul(right);
        let quotient = ((u64::from(product) * u64::from(self.reciprocal)) >> 32) as u32;
        self.wrap(product - quotient * self.modulus)
    }
}

impl Automaton for ModularArithmetic {
    type State = Expression;

    fn n_tokens(&self) -> u32 {
        self.modulus + 3
    }

    fn n_labels(&self) -> u32 {
        self.modulus
    }

    fn start(&self) -> Expression {
        Expression::new(0, 1, false)
    }

    #[inline(always)]
    fn step(&self, state: Expression, token: u32) -> Expression {
        let (sum, term, after_number) = state.parts();
        // Below 2 for + and -, 2 for ×, and huge for a number.
        let operator = token.wrapping_sub(self.modulus);
        let product = || select(operator == 2, || term, || self.times(term, token));
        let sign = || select(operator == 0, || 1, || self.modulus - 1);
        let sum = select(operator < 2, || self.wrap(sum + term), || sum);
        Expression::new(sum, select(operator < 2, sign, product), !after_number)
    }

    #[inline(always)]
    fn label(&self, state: Expression) -> u32 {
        let (sum, term, after_number) = state.parts();
        select(after_number, || self.wrap(sum + term), || IGNORED)
    }

    #[inline]
    fn allows(&self, state: Expression, token: u32) -> bool {
        token < self.n_tokens() && (token >= self.modulus) == state.parts().2
    }

    #[inline]
    fn law(&self) -> Law<'_> {
        Law::Uniform(3 * self.modulus)
    }

    #[inline(always)]
    fn token(&self, state: Expression, draw: u32) -> u32 {
        select(state.parts().2, || self.modulus + draw % 3, || draw / 3)
    }

    fn row_length(&self, length: u32) -> u32 {
        length.saturating_sub(1) | 1
    }
}
