use super::select::select;
use super::{Automaton, MAX_IDS};
use crate::Error;
use crate::error::within;

/// A prefix of well-nested brackets of `k` kinds. Token `j` opens kind `j`, and `k + j` closes it.
///
/// Where both are possible, opening and closing are equally likely.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Dyck {
    kinds: u32,
    depth: u32,
    /// The bits that one open bracket takes on the stack.
    bits: u32,
    /// The bits that count the open brackets.
    count_bits: u32,
    label: DyckLabel,
}

/// What a [`Dyck`] label tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum DyckLabel {
    /// How many brackets are open.
    Depth,
    /// Bit `t` is set if token `t` may come next, and bit `2k + 1` if the string may end.
    NextMask,
}

/// The state of [`Dyck`]: in the low bits how many brackets are open, and above that their kinds,
/// the innermost lowest. One word for both lets the kernel keep it in a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct DyckState(u64);

impl Dyck {
    /// Brackets nested at most `depth` deep. Their number and kinds must fit 64 bits together.
    #[inline]
    pub fn new(kinds: u32, depth: u32, label: DyckLabel) -> Result<Self, Error> {
        let kinds = match label {
            DyckLabel::Depth => within("kinds", kinds, 1, 1 << 16),
            DyckLabel::NextMask => within("kinds, for a mask that fits 31 bits,", kinds, 1, 14),
        }?;
        let bits = u32::BITS - (kinds - 1).leading_zeros();
        let count_bits = |depth: u32| u32::BITS - depth.leading_zeros();
        let fits = |depth: &u32| depth * bits + count_bits(*depth) <= u64::BITS;
        let deepest = if bits == 0 { MAX_IDS - 1 } else { (1..64).rfind(fits).unwrap_or(1) };
        let depth = within("depth", depth, 1, deepest)?;
        Ok(Self { kinds, depth, bits, count_bits: count_bits(depth), label })
    }

    #[inline(always)]
    fn open(&self, state: DyckState) -> u32 {
        state.0 as u32 & ((1 << self.count_bits) - 1)
    }

    #[inline(always)]
    fn closer(&self, state: DyckState) -> u32 {
        self.kinds + ((state.0 >> self.count_bits) as u32 & ((1 << self.bits) - 1))
    }

    #[inline(always)]
    fn openers(&self) -> u32 {
        1u32.wrapping_shl(self.kinds) - 1
    }

    #[inline(always)]
    fn mask_when_empty(&self) -> u32 {
        2u32.wrapping_shl(2 * self.kinds) | self.openers()
    }
}

impl Automaton for Dyck {
    type State = DyckState;

    fn n_tokens(&self) -> u32 {
        2 * self.kinds
    }

    fn n_labels(&self) -> u32 {
        match self.label {
            DyckLabel::Depth => self.depth + 1,
            DyckLabel::NextMask => self.mask_when_empty() + 1,
        }
    }

    fn start(&self) -> DyckState {
        DyckState(0)
    }

    #[inline(always)]
    fn step(&self, state: DyckState, token: u32) -> DyckState {
        let (stack, open) = (state.0 >> self.count_bits, u64::from(self.open(state)));
        let pushed = || (stack << self.bits | u64::from(token)) << self.count_bits | (open + 1);
        let popped = || stack >> self.bits << self.count_bits | open.wrapping_sub(1);
        DyckState(select(token < self.kinds, pushed, popped))
    }

    #[inline(always)]
    fn label(&self, state: DyckState) -> u32 {
        let (open, closer) = (self.open(state), || 1u32.wrapping_shl(self.closer(state)));
        let within = || closer() | select(open == self.depth, || 0, || self.openers());
        select(
            self.label == DyckLabel::Depth,
            || open,
            || select(open == 0, || self.mask_when_empty(), within),
        )
    }

    #[inline]
    fn allows(&self, state: DyckState, token: u32) -> bool {
        let closes = (self.open(state) > 0) & (token == self.closer(state));
        (token < self.kinds) & (self.open(state) < self.depth) | closes
    }

    #[inline(always)]
    fn token(&self, state: DyckState, draw: u32) -> u32 {
        let closes = (self.open(state) == self.depth) | (self.open(state) > 0) & (draw >= self.kinds);
        select(closes, || self.closer(state), || draw.min(draw.wrapping_sub(self.kinds)))
    }
}
