use crate::automata::Step;

/// A running checksum of 32-bit words. Any change to one word changes it. It is not cryptographic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(transparent)]
pub struct Checksum(pub u32);

impl Checksum {
    /// The checksum of nothing.
    pub const NEW: Self = Self(1);

    /// Adds one word.
    #[inline]
    #[must_use]
    pub const fn with_word(self, word: u32) -> Self {
        Self((self.0.rotate_left(13) ^ word).wrapping_mul(0x9E37_79B1))
    }

    /// Adds each token and then its label, and at the end the number of tokens.
    #[inline]
    #[must_use]
    pub fn with_example(mut self, steps: impl IntoIterator<Item = Step>) -> Self {
        let mut length = 0u32;
        for step in steps {
            (self, length) = (self.with_word(step.token).with_word(step.label), length.wrapping_add(1));
        }
        self.with_word(length)
    }
}
