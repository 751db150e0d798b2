use super::{Automaton, Cues, IGNORED, Law};
use crate::random::Chance;

/// Instructions and bits in turn. The bit after a read repeats the one last written, and is that read's label.
///
/// Tokens 0, 1 and 2 are write, read and ignore; 3 and 4 are the bits. Other labels are ignored. An
/// example begins with a write and ends with a read, so its length is even and at least 4.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct FlipflopLm {
    /// For the draws write, read, ignore and ignore. An even draw is as likely as an odd one, so they serve for bits too.
    thresholds: [Chance; 3],
}

/// The state of [`FlipflopLm`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct FlipflopLmState {
    /// The token of the bit last written, or `NONE`.
    memory: u32,
    /// The instruction that waits for its bit, or `NONE`.
    pending: u32,
}

const WRITE: u32 = 0;
const READ: u32 = 1;
const IGNORE: u32 = 2;
const ZERO: u32 = 3;
const NONE: u32 = 5;

impl FlipflopLm {
    /// An instruction is ignore with probability `p_ignore`, and otherwise write or read equally.
    pub const fn new(p_ignore: Chance) -> Self {
        let write = Chance::HALF.0 - p_ignore.0.div_ceil(2);
        let thresholds =
            [Chance(write), Chance(write.saturating_mul(2)), Chance(write.saturating_add(Chance::HALF.0))];
        Self { thresholds }
    }
}

impl Automaton for FlipflopLm {
    type State = FlipflopLmState;

    fn n_tokens(&self) -> u32 {
        5
    }

    fn n_labels(&self) -> u32 {
        5
    }

    fn start(&self) -> FlipflopLmState {
        FlipflopLmState { memory: NONE, pending: NONE }
    }

    #[inline(always)]
    fn step(&self, state: FlipflopLmState, token: u32) -> FlipflopLmState {
        match state.pending {
            NONE => FlipflopLmState { pending: token, ..state },
            WRITE => FlipflopLmState { memory: token, pending: NONE },
            _ => FlipflopLmState { pending: NONE, ..state },
        }
    }

    #[inline(always)]
    fn label(&self, state: FlipflopLmState) -> u32 {
        if state.pending == READ { state.memory } else { IGNORED }
    }

    #[inline]
    fn allows(&self, state: FlipflopLmState, token: u32) -> bool {
        match state.pending {
            NONE if state.memory == NONE => token == WRITE,
            NONE => token <= IGNORE,
            READ => token == state.memory,
            _ => token == ZERO || token == ZERO + 1,
        }
    }

    #[inline]
    fn law(&self) -> Law<'_> {
        Law::Weighted(&self.thresholds)
    }

    #[inline]
    fn cues(&self) -> Cues {
        Cues::FromEnd { distance: 2, draw: READ }
    }

    #[inline(always)]
    fn token(&self, state: FlipflopLmState, draw: u32) -> u32 {
        match state.pending {
            NONE if state.memory == NONE => WRITE,
            NONE => draw.min(IGNORE),
            READ => state.memory,
            _ => ZERO + draw % 2,
        }
    }

    fn row_length(&self, length: u32) -> u32 {
        (length & !1).max(4)
    }
}
