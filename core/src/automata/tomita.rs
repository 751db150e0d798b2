use super::Automaton;
use crate::Error;
use crate::error::within;

/// One of Tomita's seven languages over the tokens 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
// Aligned, it is copied without `memcpy`.
#[repr(align(4))]
pub struct Tomita {
    /// For each state, its successor on token 0 in the low four bits, and on token 1 in the high ones.
    moves: [u8; 5],
    n_states: u8,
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

const LANGUAGES: [Tomita; 7] = [
    Tomita::of_moves(&[0x01, 0x11], 0b1),
    Tomita::of_moves(&[0x12, 0x20, 0x22], 0b1),
    Tomita::of_moves(&[0x10, 0x03, 0x13, 0x42, 0x44], 0b111),
    Tomita::of_moves(&[0x01, 0x02, 0x03, 0x33], 0b111),
    Tomita::of_moves(&[0x21, 0x30, 0x03, 0x12], 0b1),
    Tomita::of_moves(&[0x21, 0x02, 0x10], 0b1),
    Tomita::of_moves(&[0x10, 0x12, 0x32, 0x34, 0x44], 0b1111),
];

impl Tomita {
    /// Language 1 to 7.
    #[inline]
    pub fn new(grammar: u32, label: AcceptorLabel) -> Result<Self, Error> {
        let language = LANGUAGES.get(within("grammar", grammar, 1, 7)? as usize - 1);
        Ok(Self { label, ..*language.unwrap_or(&LANGUAGES[0]) })
    }

    const fn of_moves(listed: &[u8], accepting: u8) -> Self {
        let (mut moves, mut alive, mut round) = ([0; 5], accepting, 0);
        while round < listed.len() * listed.len() {
            let state = round % listed.len();
            moves[state] = listed[state];
            alive |= ((alive >> (moves[state] & 0xF) | alive >> (moves[state] >> 4)) & 1) << state;
            round += 1;
        }
        Self { moves, n_states: listed.len() as u8, accepting, alive, label: AcceptorLabel::Accept }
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
            AcceptorLabel::State => self.n_states.into(),
            AcceptorLabel::NextMask => 4,
        }
    }

    fn start(&self) -> u32 {
        0
    }

    #[inline(always)]
    fn step(&self, state: u32, token: u32) -> u32 {
        self.moves.get(state as usize).map_or(0, |&moves| u32::from(moves) >> (4 * token) & 0xF)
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
