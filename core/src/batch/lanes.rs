//! Sixteen streams side by side.

use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u32x16};

use super::{LANES, Pick};
use crate::automata::law::{Dealer, Words};
use crate::automata::{Examples, Law};
use crate::random::word::{Word, mix, threefry};
use crate::random::{Chance, Purpose};

/// The four words of xorshift128, for each lane.
pub(super) type States = [[u32; LANES]; 4];

/// The vector twin of [`Stream`](crate::random::Stream).
#[derive(Clone)]
pub(super) struct Streams<S: Simd>([u32x16<S>; 4]);

impl<S: Simd> Streams<S> {
    #[inline(always)]
    pub fn open(simd: S, examples: &Examples, purpose: Purpose, picks: &[Pick; LANES]) -> Self {
        let shared = examples.address(purpose, 0, 0);
        let ([_, _, seed_low, seed_high], [purpose, length, epoch, _]) = (shared.counter(), shared.key());
        let low = u32x16::from_fn(simd, |lane| picks[lane].index as u32);
        let high = u32x16::from_fn(simd, |lane| (picks[lane].index >> 32) as u32);
        let redraw = u32x16::from_fn(simd, |lane| picks[lane].redraw);
        Self::seed(Self(threefry(
            [low, high, low.constant(seed_low), low.constant(seed_high)],
            [low.constant(purpose), low.constant(length), low.constant(epoch), redraw],
        )))
    }

    /// Xorshift cannot start from zero. This replaces such a state as `rand_xorshift` does.
    #[inline(always)]
    pub fn seed(Self([x, y, z, w]): Self) -> Self {
        let stand_in = (x | y | z | w).simd_eq(0).select(x.constant(0x0BAD_5EED), x.constant(0));
        Self([x | stand_in, y | stand_in, z | stand_in, w | stand_in])
    }

    /// The twin of [`below`](crate::random::below).
    #[inline(always)]
    pub fn below(&mut self, bound: u32) -> u32x16<S> {
        Dealer::new(Law::Uniform(bound), self.0[0]).deal(Law::Uniform(bound), self)
    }

    #[inline(always)]
    pub fn take_where(&mut self, lanes: mask32x16<S>, other: Self) {
        for (word, other) in self.0.iter_mut().zip(other.0) {
            *word = lanes.select(other, *word);
        }
    }

    #[inline(always)]
    pub fn load(simd: S, [x, y, z, w]: &States) -> Self {
        Self([(*x).simd_into(simd), (*y).simd_into(simd), (*z).simd_into(simd), (*w).simd_into(simd)])
    }

    #[inline(always)]
    pub fn save(&self) -> States {
        let [x, y, z, w] = self.0;
        [*x, *y, *z, *w]
    }
}

impl<S: Simd> Words<u32x16<S>> for Streams<S> {
    #[inline(always)]
    fn word(&mut self) -> u32x16<S> {
        let [x, y, z, w] = self.0;
        let t = x ^ (x << 11);
        let word = w ^ (w >> 19) ^ t ^ (t >> 8);
        self.0 = [y, z, w, word];
        mix(word)
    }
}

impl<S: Simd> Word for u32x16<S> {
    #[inline(always)]
    fn constant(self, value: u32) -> Self {
        Self::splat(self.simd, value)
    }
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self + other
    }
    #[inline(always)]
    fn times(self, factor: u32) -> Self {
        self * factor
    }
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        self ^ other
    }
    #[inline(always)]
    fn left(self, bits: u32) -> Self {
        self << bits
    }
    #[inline(always)]
    fn right(self, bits: u32) -> Self {
        self >> bits
    }
    #[inline(always)]
    fn rotate(self, bits: u32) -> Self {
        (self << bits) | (self >> (32 - bits))
    }
    #[inline(always)]
    fn covered_by(self, chance: Chance) -> Self {
        self.min(u32::MAX - 1).simd_lt(chance.0).select(self.constant(1), self.constant(0))
    }
    #[inline(always)]
    fn scale_wide(mut self, high: Self, factor: u32) -> Self {
        for (low, high) in self.iter_mut().zip(*high) {
            *low = low.scale_wide(high, factor);
        }
        self
    }
}
