use super::Automaton;
use crate::Error;
use crate::error::within;

/// One of Tomita's seven languages over the tokens 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Tomita {
    /// Hexadecimal digit `2 * state + token`, from the right, is the successor.
    moves: u64,
    /// A bit for each accepting state.
    accepting: u8,
    /// A bit for each state from which an accepting one can be reached.
    alive: u8,
    label: AcceptorLabel,
}

/// What the label of a machine with accepting states tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum AcceptorLabel {
    /// 1 if the tokens so far are accepted, else 0.
    Accept,
    /// The state.
    State,
    /// Bit `t` is set if an accepted string goes on with token `t`.
    NextMask,
}

impl Tomita {
    /// Language 1 to 7.
    #[inline]
    pub fn new(grammar: u32, label: AcceptorLabel) -> Result<Self, Error> {
        let (moves, accepting) = match within("grammar", grammar, 1, 7)? {
            1 => (0x1101, 0b1),
            2 => (0x22_20_12, 0b1),
            3 => (0x44_42_13_03_10, 0b111),
            4 => (0x33_03_02_01, 0b111),
            5 => (0x12_03_30_21, 0b1),
            6 => (0x10_02_21, 0b1),
            _ => (0x44_34_32_12_10, 0b1111),
        };
        let mut tomita = Self { moves, accepting, alive: accepting, label };
        let states = tomita.n_states();
        for _ in 0..states {
            for state in 0..states {
                tomita.alive |= u8::from(tomita.next_mask(state) != 0) << state;
            }
        }
        Ok(tomita)
    }

    /// The last state's moves are never both to state 0, so the highest digits count the states.
    fn n_states(&self) -> u32 {
        (u64::BITS - self.moves.leading_zeros()).div_ceil(8)
    }

    #[inline(always)]
    fn next_mask(&self, state: u32) -> u32 {
        let alive = |token| u32::from(self.alive) >> self.step(state, token) & 1;
        alive(0) | alive(1) << 1
    }
}

impl Automaton for Tomita {
    type State = u32;

    fn n_tokens(&self) -> u32 {
        2
    }

    fn n_labels(&self) -> u32 {
        match self.label {
            AcceptorLabel::Accept => 2,
            AcceptorLabel::State => self.n_states(),
            AcceptorLabel::NextMask => 4,
        }
    }

    fn start(&self) -> u32 {
        0
    }

    #[inline(always)]
    fn step(&self, state: u32, token: u32) -> u32 {
        (self.moves >> (8 * state + 4 * token)) as u32 & 0xF
    }

    #[inline(always)]
    fn label(&self, state: u32) -> u32 {
        match self.label {
            AcceptorLabel::Accept => u32::from(self.accepting) >> state & 1,
            AcceptorLabel::State => state,
            AcceptorLabel::NextMask => self.next_mask(state),
        }
    }
}
