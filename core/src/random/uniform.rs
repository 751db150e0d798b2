use rand_core::Rng;

use super::word::Word;

/// The most outcomes that one word can serve within the bias bound, unless they are a power of two.
pub(crate) const NARROW: u32 = 1 << 16;

/// A uniform draw from `0..bound`, or 0 if `bound` is 0.
///
/// Each outcome's probability is off by at most 2^-16 of itself. The draw takes one word if
/// `bound` is at most 2^16 or a power of two, and otherwise two, low word first. Nothing is rejected.
#[inline]
pub fn below(rng: &mut (impl Rng + ?Sized), bound: u32) -> u32 {
    let word = rng.next_u32();
    if bound <= NARROW {
        return word.scale(bound);
    }
    let (low, high) = if bound & (bound - 1) == 0 { (0, word) } else { (word, rng.next_u32()) };
    low.scale_wide(high, bound)
}
