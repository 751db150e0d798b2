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

/// The state of [`Dyck`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct DyckState {
    /// The open kinds, the innermost lowest.
    stack: u64,
    /// As wide as the stack, so that states fill vectors without gaps.
    open: u64,
}

impl Dyck {
    /// Brackets nested at most `depth` deep. The stack has 64 bits, and a mask 31.
    #[inline]
    pub fn new(kinds: u32, depth: u32, label: DyckLabel) -> Result<Self, Error> {
        let kinds = match label {
            DyckLabel::Depth => within("kinds", kinds, 1, 1 << 16),
            DyckLabel::NextMask => within("kinds, for a mask that fits 31 bits,", kinds, 1, 14),
        }?;
        let bits = u32::BITS - (kinds - 1).leading_zeros();
        let depth = within("depth", depth, 1, u64::BITS.checked_div(bits).unwrap_or(MAX_IDS - 1))?;
        Ok(Self { kinds, depth, bits, label })
    }

    #[inline(always)]
    fn closer(&self, state: DyckState) -> u32 {
        self.kinds + (state.stack as u32 & ((1 << self.bits) - 1))
    }

    #[inline(always)]
    fn mask_when_empty(&self) -> u32 {
        2 << (2 * self.kinds) | ((1 << self.kinds) - 1)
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
        DyckState { stack: 0, open: 0 }
    }

    #[inline(always)]
    fn step(&self, DyckState { stack, open }: DyckState, token: u32) -> DyckState {
        if token < self.kinds {
            DyckState { stack: stack << self.bits | u64::from(token), open: open + 1 }
        } else {
            DyckState { stack: stack >> self.bits, open: open - 1 }
        }
    }

    #[inline(always)]
    fn label(&self, state: DyckState) -> u32 {
        match self.label {
            DyckLabel::Depth => state.open as u32,
            DyckLabel::NextMask if state.open == 0 => self.mask_when_empty(),
            DyckLabel::NextMask if state.open as u32 == self.depth => 1 << self.closer(state),
            DyckLabel::NextMask => 1 << self.closer(state) | ((1 << self.kinds) - 1),
        }
    }

    #[inline]
    fn allows(&self, state: DyckState, token: u32) -> bool {
        if token < self.kinds {
            state.open < self.depth.into()
        } else {
            state.open > 0 && token == self.closer(state)
        }
    }

    #[inline(always)]
    fn token(&self, state: DyckState, draw: u32) -> u32 {
        if (state.open as u32 == self.depth) | (state.open > 0) & (draw >= self.kinds) {
            self.closer(state)
        } else {
            draw.checked_sub(self.kinds).unwrap_or(draw)
        }
    }
}
