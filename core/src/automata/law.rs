use crate::random::word::Word;
use crate::random::{Chance, NARROW};

/// The distribution from which each position takes its draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Law<'a> {
    /// Uniform on this many outcomes, at least one. One word serves up to 32 draws.
    Uniform(u32),
    /// Independent bits, each from one word, lowest first.
    Bits {
        /// How many bits, from 1 to 31.
        count: u32,
        /// The probability that a bit is set.
        chance: Chance,
    },
    /// Outcome `j` or a lower one has probability `thresholds[j]`. The last outcome has no threshold.
    Weighted(&'a [Chance]),
}

impl Law<'_> {
    /// Independent bits. Fair ones are drawn as a uniform number, which takes far fewer words.
    #[inline]
    pub const fn bits(count: u32, chance: Chance) -> Self {
        match chance {
            Chance::HALF => Self::Uniform(1 << (count % 32)),
            _ => Self::Bits { count, chance },
        }
    }

    /// The largest draw plus one.
    #[inline]
    pub const fn outcomes(&self) -> u32 {
        match *self {
            Self::Uniform(outcomes) => outcomes,
            Self::Bits { count, .. } => 1 << (count % 32),
            Self::Weighted(thresholds) => thresholds.len() as u32 + 1,
        }
    }
}

/// Turns words into the draws of a law.
///
/// Each call names the law again, so that a task's code holds only the rules that it can need.
#[derive(Clone, Debug)]
pub(crate) struct Dealer<W> {
    per_word: u32,
    /// The width of a uniform draw, if the outcomes are a power of two.
    bits: u32,
    /// What earlier draws left of the current word.
    pub rest: W,
    /// How many more draws it serves.
    pub left: u32,
}

impl<W: Word> Dealer<W> {
    /// `shape` is any word; it tells a vector its instruction set.
    #[inline(always)]
    pub fn new(law: Law, shape: W) -> Self {
        let (per_word, bits) = match law {
            Law::Uniform(2) => (32, 1),
            Law::Uniform(outcomes) => packing(outcomes),
            _ => (1, 0),
        };
        Self { per_word, bits, rest: shape, left: 0 }
    }

    #[inline(always)]
    pub fn deal(&mut self, law: Law, words: &mut impl Words<W>) -> W {
        if self.left == 0 {
            (self.rest, self.left) = (words.word(), self.per_word);
        }
        self.left = self.left.wrapping_sub(1);
        let word = self.rest;
        match law {
            Law::Uniform(outcomes @ 2..) if outcomes & (outcomes - 1) == 0 => {
                self.rest = word.left(self.bits);
                word.right(32 - self.bits)
            }
            Law::Uniform(outcomes @ ..=NARROW) => {
                self.rest = word.times(outcomes);
                word.scale(outcomes)
            }
            Law::Uniform(outcomes) => word.scale_wide(words.word(), outcomes),
            Law::Bits { count, chance } => {
                let mut bits = word.covered_by(chance);
                for place in 1..count {
                    bits = bits.plus(words.word().covered_by(chance).left(place));
                }
                bits
            }
            Law::Weighted(thresholds) => {
                let mut passed = word.constant(0);
                for &threshold in thresholds {
                    passed = passed.plus(word.covered_by(threshold).xor(word.constant(1)));
                }
                passed
            }
        }
    }
}

/// How many uniform draws a word serves, and their width. Firmware shares one copy among its tasks.
#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline(always))]
fn packing(outcomes: u32) -> (u32, u32) {
    (draws_per_word(outcomes), outcomes.trailing_zeros())
}

/// The largest power of two, up to 32, for which that many draws together keep the bias bound.
#[inline(always)]
fn draws_per_word(outcomes: u32) -> u32 {
    // Squaring must not pass 2^16, or 2^32 for a power of two, which has no bias and wraps to 0 there.
    let limit = if outcomes & outcomes.wrapping_sub(1) == 0 { 1 << 16 } else { 1 << 8 };
    let (mut draws, mut joint) = (1, outcomes);
    while draws < 32 && joint.wrapping_sub(1) < limit {
        (draws, joint) = (2 * draws, joint.wrapping_mul(joint));
    }
    draws
}

/// A generator of single words or of vectors.
pub(crate) trait Words<W> {
    fn word(&mut self) -> W;
}

impl<R: rand_core::Rng> Words<u32> for R {
    #[inline(always)]
    fn word(&mut self) -> u32 {
        self.next_u32()
    }
}
