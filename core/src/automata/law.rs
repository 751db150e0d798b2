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
#[derive(Clone, Debug)]
pub(crate) struct Dealer<'a, W> {
    rule: Rule<'a>,
    per_word: u32,
    /// What earlier draws left of the current word, and how many more it serves.
    rest: W,
    left: u32,
}

#[derive(Clone, Copy, Debug)]
enum Rule<'a> {
    /// Uniform on a power of two: this many bits from the top of the word.
    Top(u32),
    Narrow(u32),
    Wide(u32),
    Bits(u32, Chance),
    Weighted(&'a [Chance]),
}

impl<'a, W: Word> Dealer<'a, W> {
    /// `shape` is any word; it tells a vector its instruction set.
    #[inline(always)]
    pub fn new(law: Law<'a>, shape: W) -> Self {
        let (rule, per_word) = match law {
            Law::Uniform(outcomes) => (Rule::uniform(outcomes), draws_per_word(outcomes)),
            Law::Bits { count, chance } => (Rule::Bits(count, chance), 1),
            Law::Weighted(thresholds) => (Rule::Weighted(thresholds), 1),
        };
        Self { rule, per_word, rest: shape, left: 0 }
    }

    /// Deals `stride` uniform draws at once, as the digits of one number, first draw highest.
    ///
    /// The stride is a power of two, and the number has at most 2^16 values if it is above 1.
    #[cfg(feature = "batch")]
    #[inline(always)]
    pub fn of_codes(outcomes: u32, stride: u32, shape: W) -> Self {
        let rule = Rule::uniform(outcomes.wrapping_pow(stride));
        Self { rule, per_word: draws_per_word(outcomes) >> stride.trailing_zeros(), rest: shape, left: 0 }
    }

    #[inline(always)]
    pub fn deal(&mut self, words: &mut impl Words<W>) -> W {
        if self.left == 0 {
            (self.rest, self.left) = (words.word(), self.per_word);
        }
        self.left = self.left.wrapping_sub(1);
        let word = self.rest;
        match self.rule {
            Rule::Top(bits) => {
                self.rest = word.left(bits);
                word.right(32 - bits)
            }
            Rule::Narrow(outcomes) => {
                self.rest = word.times(outcomes);
                word.scale(outcomes)
            }
            Rule::Wide(outcomes) => word.scale_wide(words.word(), outcomes),
            Rule::Bits(count, chance) => {
                let mut bits = word.covered_by(chance);
                for place in 1..count {
                    bits = bits.plus(words.word().covered_by(chance).left(place));
                }
                bits
            }
            Rule::Weighted(thresholds) => {
                let mut passed = word.constant(0);
                for &threshold in thresholds {
                    passed = passed.plus(word.covered_by(threshold).xor(word.constant(1)));
                }
                passed
            }
        }
    }
}

impl Rule<'_> {
    #[inline(always)]
    fn uniform(outcomes: u32) -> Self {
        if outcomes > 1 && outcomes.is_power_of_two() {
            Self::Top(outcomes.trailing_zeros())
        } else if outcomes <= NARROW {
            Self::Narrow(outcomes)
        } else {
            Self::Wide(outcomes)
        }
    }
}

/// The largest power of two, up to 32, for which that many draws together keep the bias bound.
#[inline(always)]
fn draws_per_word(outcomes: u32) -> u32 {
    // Squaring must not pass 2^16, or 2^32 for a power of two, which has no bias.
    let limit = if outcomes.is_power_of_two() { 1 << 16 } else { 1 << 8 };
    let (mut draws, mut joint) = (1, outcomes);
    while draws < 32 && joint <= limit {
        (draws, joint) = (2 * draws, if joint == 1 << 16 { u32::MAX } else { joint * joint });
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
