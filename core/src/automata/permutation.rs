use crate::Error;

/// A permutation of up to 12 items, in one word.
///
/// A shorter one is kept as a permutation of 12 that fixes the leading items. That leaves its rank
/// as it is, so no operation needs the length, and each is the same straight-line code for every
/// `n`, which the kernel runs on whole vectors. A slot has a fifth bit for [`rank`](Self::rank).
// The long operations are inlined for the kernel's sake, but firmware shares one copy of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(transparent)]
pub struct Permutation(u64);

const SLOTS: u32 = Permutation::MAX_ITEMS;
const WIDTH: u32 = 5;
const SLOT: u64 = (1 << WIDTH) - 1;
/// 1 in every slot.
const ONES: u64 = ((1 << (WIDTH * SLOTS)) - 1) / SLOT;
/// What each smaller item after a slot adds to the rank.
const PLACE_VALUES: [u32; SLOTS as usize - 1] =
    [39_916_800, 3_628_800, 362_880, 40_320, 5040, 720, 120, 24, 6, 2, 1];

/// `n!`, for `n` up to 12.
#[inline]
pub(super) const fn factorial(n: u32) -> u32 {
    let (mut product, mut factor) = (1u32, 2);
    while factor <= n {
        (product, factor) = (product.wrapping_mul(factor), factor + 1);
    }
    product
}

impl Permutation {
    /// The most items. 12! is the last factorial that fits an `i32`.
    pub const MAX_ITEMS: u32 = 12;

    /// Moves nothing.
    pub const IDENTITY: Self = Self(ONES.wrapping_mul(ONES << WIDTH) & (ONES * SLOT));

    /// The permutation that takes `i` to `items[i]`.
    pub const fn new(items: &[u8]) -> Result<Self, Error> {
        if items.len() > SLOTS as usize {
            return Err(Error::BadConfig("a permutation has at most 12 items"));
        }
        let n = items.len() as u32;
        let (mut packed, mut seen, mut rest) = (Self::IDENTITY.0 & below(SLOTS - n), 0u32, items);
        while let [item, later @ ..] = rest {
            if *item as u32 >= n || seen >> *item & 1 == 1 {
                return Err(Error::BadConfig("a permutation of n items holds each of 0 to n - 1 once"));
            }
            packed |= ((SLOTS - n + *item as u32) as u64) << (WIDTH * (SLOTS - rest.len() as u32));
            (seen, rest) = (seen | 1 << *item, later);
        }
        Ok(Self(packed))
    }

    /// Its place in dictionary order, from 0.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn rank(self) -> u32 {
        // Compare every slot with the one `distance` later, all at once: the fifth bit survives
        // the subtraction where the later one is smaller.
        let (mut later, mut compared, mut smaller) = (self.0, ONES << 4, 0);
        for _distance in 1..SLOTS {
            (later, compared) = (later >> WIDTH, compared >> WIDTH);
            smaller += ((self.0 | ONES << 4) - later) & compared;
        }
        let (mut digits, mut rank) = (smaller >> 4, 0);
        for place_value in &PLACE_VALUES {
            rank += place_value * (digits & SLOT) as u32;
            digits >>= WIDTH;
        }
        rank
    }

    /// The permutation of this rank, which is below 12!.
    #[inline(always)]
    pub(super) fn of_rank(rank: u32) -> Self {
        Self::IDENTITY.after_rank(rank)
    }

    /// The rank of the permutation that has this place among the even ones.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn even_rank(place: u32) -> u32 {
        // A rank's digits add up to its inversions. Written in the quotients by the place values, that
        // sum has an odd multiple of only every second one, and the last digit evens it out.
        let rank = 2 * place;
        rank + (rank / 3_628_800 + rank / 40_320 + rank / 720 + rank / 24 + rank / 2) % 2
    }

    /// `self ∘ g`, where `g` has this rank.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn after_rank(self, rank: u32) -> Self {
        // Unranking picks items out of a sorted list. Picking them out of `self` composes as well.
        let (mut pool, mut picked, mut higher) = (self.0, 0, 0);
        for (place_value, radix) in PLACE_VALUES.iter().zip((2..SLOTS + 1).rev()) {
            let leading = rank.checked_div(*place_value).unwrap_or(0);
            let digit = leading - higher * radix;
            higher = leading;
            picked = picked >> WIDTH | Self(pool).slot(digit) << (WIDTH * (SLOTS - 1));
            pool = pool & below(digit) | pool >> WIDTH & !below(digit);
        }
        Self(picked >> WIDTH | pool << (WIDTH * (SLOTS - 1)))
    }

    /// `self ∘ other`, which takes `i` to `self[other[i]]`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn after(self, other: Self) -> Self {
        let mut packed = 0;
        for slot in (0..SLOTS).rev() {
            packed = packed << WIDTH | self.slot(other.slot(slot) as u32);
        }
        Self(packed)
    }

    /// The first of `n` items.
    #[inline(always)]
    fn first(self, n: u32) -> u32 {
        self.slot(SLOTS - n) as u32 - (SLOTS - n)
    }

    /// Moves the first of `n` items to the end.
    #[inline(always)]
    pub(super) fn rotated(self, n: u32) -> Self {
        let fixed = below(SLOTS - n);
        Self(self.0 & fixed | self.0 >> WIDTH & !fixed | self.slot(SLOTS - n) << (WIDTH * (SLOTS - 1)))
    }

    /// Exchanges items `i` and `j` of `n`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn swapped(self, n: u32, i: u32, j: u32) -> Self {
        let (i, j) = (SLOTS - n + i, SLOTS - n + j);
        let difference = self.slot(i) ^ self.slot(j);
        Self(self.0 ^ difference.wrapping_shl(WIDTH * i) ^ difference.wrapping_shl(WIDTH * j))
    }

    /// How many items are out of place.
    #[inline(always)]
    pub(super) fn moved(self) -> u32 {
        // Adding 15 carries into the fifth bit of each slot that differs.
        (((self.0 ^ Self::IDENTITY.0) + 15 * ONES) & ONES << 4).count_ones()
    }

    /// Whether this is a permutation of `n` items.
    pub(super) fn has_items(self, n: u32) -> bool {
        (self.0 ^ Self::IDENTITY.0) & below(SLOTS - n) == 0
    }

    #[inline(always)]
    fn slot(self, slot: u32) -> u64 {
        self.0.wrapping_shr(WIDTH * slot) & SLOT
    }
}

/// The bits of the slots before `slot`.
#[inline(always)]
const fn below(slot: u32) -> u64 {
    !u64::MAX.wrapping_shl(WIDTH * slot)
}

/// What the label of a permutation tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum PermutationLabel {
    /// Its place among the group's elements in dictionary order.
    State,
    /// Its first item.
    FirstChair,
}

impl PermutationLabel {
    /// The label of a permutation of `n` items. Even permutations are every second one.
    #[inline(always)]
    pub(super) fn of(self, state: Permutation, n: u32, only_even: bool) -> u32 {
        match self {
            Self::State => state.rank() >> u32::from(only_even),
            Self::FirstChair => state.first(n),
        }
    }

    pub(super) fn count(self, n: u32, only_even: bool) -> u32 {
        match self {
            Self::State => (factorial(n) >> u32::from(only_even)).max(1),
            Self::FirstChair => n,
        }
    }
}
