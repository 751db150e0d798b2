use crate::Error;
use crate::random::word::{Word, mix};

/// A share of all input sequences, chosen by a hash of the sequence alone.
///
/// The hash sorts sequences into 100 equally likely buckets, and a split is a range of buckets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Split {
    first: u8,
    end: u8,
}

impl Split {
    /// 80% of the sequences.
    pub const TRAIN: Self = Self { first: 0, end: 80 };
    /// 10% of the sequences.
    pub const VALIDATION: Self = Self { first: 80, end: 90 };
    /// 10% of the sequences.
    pub const TEST: Self = Self { first: 90, end: 100 };

    /// How many examples are tried for one index. All of them miss a 1% split less than once in 10^17 times.
    pub const ATTEMPTS: u32 = 4096;

    /// The buckets from `first` up to, but not including, `end`, which is at most 100.
    pub const fn new(first: u32, end: u32) -> Result<Self, Error> {
        if first < end && end <= 100 {
            Ok(Self { first: first as u8, end: end as u8 })
        } else {
            Err(Error::BadConfig("a split takes at least one of 100 buckets"))
        }
    }

    /// Whether a sequence belongs to this split.
    #[inline]
    pub fn contains(self, tokens: impl IntoIterator<Item = u32>) -> bool {
        let (mut sum, mut length) = (0u32, 0u32);
        for token in tokens {
            (sum, length) = (sum.plus(token.times(Self::weight(length))), length.plus(1));
        }
        self.contains_sum(sum, length)
    }

    /// What each unit of the token at `position` adds to a sequence's sum, which wraps.
    #[inline(always)]
    pub fn weight(position: u32) -> u32 {
        mix(position.plus(0x9E37_79B9)) | 1
    }

    /// Whether the sequence with this length and this sum of weighted tokens belongs to this split.
    #[inline(always)]
    pub fn contains_sum(self, sum: u32, length: u32) -> bool {
        (u32::from(self.first)..u32::from(self.end)).contains(&mix(sum.plus(mix(length))).scale(100))
    }
}
