use rand_core::Rng;

use crate::Error;

/// A probability as a 32-bit threshold, so that it means the same with and without a floating-point unit.
///
/// `Chance(t)` is `t` / 2^32, except that `Chance(u32::MAX)` is certain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(transparent)]
pub struct Chance(pub u32);

impl Chance {
    /// Probability 0.
    pub const NEVER: Self = Self(0);
    /// Probability 1/2.
    pub const HALF: Self = Self(1 << 31);
    /// Probability 1.
    pub const ALWAYS: Self = Self(u32::MAX);

    /// Rounds `probability * 2^32` to the nearest integer, halves up, and caps it at `u32::MAX`.
    ///
    /// In a `const` this costs firmware no floating-point code.
    pub const fn new(probability: f64) -> Result<Self, Error> {
        if probability >= 0.0 && probability <= 1.0 {
            // The sum is exact enough: a threshold has 32 bits and an `f64` 53. The cast saturates.
            Ok(Self((probability * 4_294_967_296.0 + 0.5) as u32))
        } else {
            Err(Error::BadConfig("a probability must be from 0 to 1"))
        }
    }

    /// Whether `word` lies below the threshold.
    #[inline(always)]
    pub const fn covers(self, word: u32) -> bool {
        (word < self.0) | (self.0 == u32::MAX)
    }

    /// Draws one word, and is true with this probability.
    #[inline]
    pub fn draw(self, rng: &mut (impl Rng + ?Sized)) -> bool {
        self.covers(rng.next_u32())
    }
}
