use super::{Automaton, Element};
use crate::Error;

/// Labels tokens one at a time.
#[derive(Clone, Debug)]
pub struct Labeller<'a, A: Automaton> {
    automaton: &'a A,
    state: A::State,
    position: usize,
}

impl<'a, A: Automaton> Labeller<'a, A> {
    /// Begins in the start state.
    #[inline]
    pub fn new(automaton: &'a A) -> Self {
        Self { automaton, state: automaton.start(), position: 0 }
    }

    /// Reads a token and returns its label. A token that is refused changes nothing.
    #[inline]
    pub fn feed(&mut self, token: u32) -> Result<u32, Error> {
        if !self.automaton.allows(self.state, token) {
            return Err(Error::UnknownToken { position: self.position });
        }
        self.state = self.automaton.step(self.state, token);
        self.position = self.position.wrapping_add(1);
        Ok(self.automaton.label(self.state))
    }

    /// The state after the tokens read so far.
    pub fn state(&self) -> A::State {
        self.state
    }
}

/// Writes the label of each of `tokens` to the front of `labels`.
pub fn label<T: Element, L: Element>(
    automaton: &impl Automaton,
    tokens: &[T],
    labels: &mut [L],
) -> Result<(), Error> {
    if labels.len() < tokens.len() {
        return Err(Error::Capacity);
    }
    if !L::holds(0, automaton.n_labels()) {
        return Err(Error::ElementTooSmall);
    }
    let mut labeller = Labeller::new(automaton);
    for (token, label) in tokens.iter().zip(labels) {
        *label = L::from_label(labeller.feed(token.to_token())?);
    }
    Ok(())
}
