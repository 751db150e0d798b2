//! The stream's arithmetic, written once for a single word and for a vector of them.

use super::Chance;

/// A `u32`, or one in each lane of a vector. All arithmetic wraps.
pub(crate) trait Word: Copy {
    /// `value` in the shape of `self`.
    fn constant(self, value: u32) -> Self;
    fn plus(self, other: Self) -> Self;
    fn times(self, factor: u32) -> Self;
    fn xor(self, other: Self) -> Self;
    fn left(self, bits: u32) -> Self;
    fn right(self, bits: u32) -> Self;
    fn rotate(self, bits: u32) -> Self;
    /// The high half of the product with a factor up to 2^16. Two narrow products serve where there
    /// is no wide one: in vectors, and on the Cortex-M0.
    #[inline(always)]
    fn scale(self, factor: u32) -> Self {
        let low = self.left(16).right(16).times(factor).right(16);
        self.right(16).times(factor).plus(low).right(16)
    }
    /// 1 if the word lies below the threshold, else 0.
    fn covered_by(self, chance: Chance) -> Self;
    /// The top 32 bits of the 96-bit product of `factor` and the number whose low half this is.
    fn scale_wide(self, high: Self, factor: u32) -> Self;
}

impl Word for u32 {
    #[inline(always)]
    fn constant(self, value: u32) -> Self {
        value
    }
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self.wrapping_add(other)
    }
    #[inline(always)]
    fn times(self, factor: u32) -> Self {
        self.wrapping_mul(factor)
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
        self.rotate_left(bits)
    }
    // Of the Arm cores, those without a wide product are those without atomics.
    #[cfg(any(not(target_arch = "arm"), target_has_atomic = "32"))]
    #[inline(always)]
    fn scale(self, factor: u32) -> Self {
        ((u64::from(self) * u64::from(factor)) >> 32) as u32
    }
    #[inline(always)]
    fn covered_by(self, chance: Chance) -> Self {
        chance.covers(self).into()
    }
    #[inline(always)]
    fn scale_wide(self, high: Self, factor: u32) -> Self {
        let carry = (u64::from(self) * u64::from(factor)) >> 32;
        ((u64::from(high) * u64::from(factor) + carry) >> 32) as u32
    }
}

/// Threefry-4x32 with 13 rounds (Salmon et al., "Parallel Random Numbers: As Easy as 1, 2, 3").
#[inline(always)]
pub(crate) fn threefry<W: Word>(counter: [W; 4], key: [W; 4]) -> [W; 4] {
    const ROTATIONS: [[u8; 2]; 8] =
        [[10, 26], [11, 21], [13, 27], [23, 5], [6, 20], [17, 11], [25, 10], [18, 20]];
    let [mut a, mut b, mut c, mut d] = counter;
    let [k0, k1, k2, k3] = key;
    let keys = [k0, k1, k2, k3, k0.xor(k1).xor(k2).xor(k3).xor(k0.constant(0x1BD1_1BDA))];
    // Written out, even where the compiler saves space: a loop is as large and three times as slow.
    macro_rules! rounds {
        ($($round:literal)*) => {$(
            if $round % 4 == 0 {
                const TURN: usize = $round / 4;
                [a, b, c] = [a.plus(keys[TURN]), b.plus(keys[(TURN + 1) % 5]), c.plus(keys[(TURN + 2) % 5])];
                d = d.plus(keys[(TURN + 3) % 5]).plus(d.constant(TURN as u32));
            }
            let [first, second] = ROTATIONS[$round % 8];
            [a, c] = [a.plus(b), c.plus(d)];
            [d, b] = [b.rotate(first.into()).xor(a), d.rotate(second.into()).xor(c)];
        )*};
    }
    rounds!(0 1 2 3 4 5 6 7 8 9 10 11 12);
    // Each round exchanged `b` and `d`, and there was an odd number of them.
    [a, d, c, b]
}

/// Chris Wellons's `lowbias32`: a bijection that hides the linearity of xorshift.
#[inline(always)]
pub(crate) fn mix<W: Word>(word: W) -> W {
    let word = word.xor(word.right(16)).times(0x7FEB_352D);
    let word = word.xor(word.right(15)).times(0x846C_A68B);
    word.xor(word.right(16))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threefry_gives_the_known_answers_of_random123() {
        assert_eq!(threefry([0; 4], [0; 4]), [0x531C_7E4F, 0x3949_1EE5, 0x2C85_5A92, 0x3D6A_BF9A]);
        assert_eq!(
            threefry([u32::MAX; 4], [u32::MAX; 4]),
            [0xC418_9358, 0x1C9C_C83A, 0xD588_1C67, 0x6A0A_89E0]
        );
        assert_eq!(
            threefry(
                [0x243F_6A88, 0x85A3_08D3, 0x1319_8A2E, 0x0370_7344],
                [0xA409_3822, 0x299F_31D0, 0x082E_FA98, 0xEC4E_6C89]
            ),
            [0x4AA7_1D8F, 0x7347_38C2, 0x431F_C6A8, 0xAE6D_EBF1]
        );
    }
}
