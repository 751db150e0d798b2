use super::{Automaton, IGNORED, MAX_IDS};
use crate::Error;
use crate::error::within;

/// Any automaton with up to 65,536 states, given as a table, with uniform tokens and start state 0.
///
/// The storage may be borrowed slices, arrays or vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Dfa<Moves, Labels> {
    n_tokens: u32,
    n_labels: u32,
    moves: Moves,
    labels: Labels,
}

impl<M: AsRef<[u16]>, L: AsRef<[u32]>> Dfa<M, L> {
    /// `moves[state * n_tokens + token]` is the successor, and `labels[state]` the label.
    pub fn new(n_tokens: u32, moves: M, labels: L) -> Result<Self, Error> {
        let n_tokens = within("the number of tokens", n_tokens, 1, 1 << 16)?;
        let n_states = labels.as_ref().len();
        within("the number of states", n_states.try_into().unwrap_or(u32::MAX), 1, 1 << 16)?;
        if Some(moves.as_ref().len()) != n_states.checked_mul(n_tokens as usize)
            || moves.as_ref().iter().any(|&state| usize::from(state) >= n_states)
        {
            return Err(Error::BadConfig("each state needs a move to a known state for each token"));
        }
        let largest = labels.as_ref().iter().filter(|&&label| label != IGNORED).max();
        let n_labels = within("a label", largest.copied().unwrap_or(0), 0, MAX_IDS - 1)? + 1;
        Ok(Self { n_tokens, n_labels, moves, labels })
    }
}

impl<M: AsRef<[u16]>, L: AsRef<[u32]>> Automaton for Dfa<M, L> {
    type State = u32;

    fn n_tokens(&self) -> u32 {
        self.n_tokens
    }

    fn n_labels(&self) -> u32 {
        self.n_labels
    }

    fn start(&self) -> u32 {
        0
    }

    #[inline(always)]
    fn step(&self, state: u32, token: u32) -> u32 {
        self.moves.as_ref().get((state * self.n_tokens + token) as usize).map_or(0, |&next| next.into())
    }

    #[inline(always)]
    fn label(&self, state: u32) -> u32 {
        self.labels.as_ref().get(state as usize).copied().unwrap_or(IGNORED)
    }
}
