use core::num::NonZeroU32;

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
    modulus: NonZeroU32,
}

/// The state of [`ModularArithmetic`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Expression {
    /// The sum of the finished terms.
    sum: u16,
    /// The product of the current term, with its sign.
    term: u16,
    after_number: bool,
}

impl ModularArithmetic {
    /// A modulus from 2 to 65,536.
    #[inline]
    pub fn new(modulus: u32) -> Result<Self, Error> {
        Ok(Self { modulus: NonZeroU32::MIN.saturating_add(within("modulus", modulus, 2, 1 << 16)? - 1) })
    }

    #[inline(always)]
    fn value(&self, state: Expression) -> u32 {
        let total = u32::from(state.sum) + u32::from(state.term);
        total.checked_sub(self.modulus.get()).unwrap_or(total)
    }
}

impl Automaton for ModularArithmetic {
    type State = Expression;

    fn n_tokens(&self) -> u32 {
        self.modulus.get() + 3
    }

    fn n_labels(&self) -> u32 {
        self.modulus.get()
    }

    fn start(&self) -> Expression {
        Expression { sum: 0, term: 1, after_number: false }
    }

    #[inline(always)]
    fn step(&self, state: Expression, token: u32) -> Expression {
        let (sum, term) = match token.checked_sub(self.modulus.get()) {
            None => (state.sum, (u32::from(state.term) * token % self.modulus) as u16),
            Some(0) => (self.value(state) as u16, 1),
            Some(1) => (self.value(state) as u16, (self.modulus.get() - 1) as u16),
            Some(_) => (state.sum, state.term),
        };
        Expression { sum, term, after_number: !state.after_number }
    }

    #[inline(always)]
    fn label(&self, state: Expression) -> u32 {
        if state.after_number { self.value(state) } else { IGNORED }
    }

    #[inline]
    fn allows(&self, state: Expression, token: u32) -> bool {
        token < self.n_tokens() && (token >= self.modulus.get()) == state.after_number
    }

    #[inline]
    fn law(&self) -> Law<'_> {
        Law::Uniform(3 * self.modulus.get())
    }

    #[inline(always)]
    fn token(&self, state: Expression, draw: u32) -> u32 {
        if state.after_number { self.modulus.get() + draw % 3 } else { draw / 3 }
    }

    fn row_length(&self, length: u32) -> u32 {
        length.saturating_sub(1) | 1
    }
}
