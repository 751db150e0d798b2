use heapless::VecView;
use rand_core::Rng;

use super::cues::Prompter;
use super::law::Dealer;
use super::{Automaton, Element, Lengths, check_fit};
use crate::Error;

/// A token and its label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Step {
    /// The token.
    pub token: u32,
    /// Its label, or [`IGNORED`](super::IGNORED).
    pub label: u32,
}

/// One example, generated a token at a time in fixed memory.
#[derive(Clone, Debug)]
pub struct Steps<'a, A: Automaton, R> {
    automaton: &'a A,
    state: A::State,
    rng: R,
    dealer: Dealer<'a, u32>,
    prompter: Prompter,
    position: u32,
    end: u32,
}

impl<'a, A: Automaton, R: Rng> Steps<'a, A, R> {
    /// Draws an example, its length first, from your own generator.
    ///
    /// The generator must not be linear: with raw xorshift, 512-token parity rows have rank 128
    /// over GF(2), and a model could learn the generator in place of the task.
    #[inline]
    pub fn new(automaton: &'a A, lengths: Lengths, mut rng: R) -> Self {
        Self::of_length(automaton, lengths.draw(&mut rng), lengths.max(), rng)
    }

    #[inline]
    pub(super) fn of_length(automaton: &'a A, length: u32, configured_length: u32, mut rng: R) -> Self {
        let (cues, end) = (automaton.cues(), automaton.row_length(length));
        let cue_seed = if cues.are_random() { [(); 4].map(|()| rng.next_u32()) } else { [0; 4] };
        Self {
            automaton,
            state: automaton.start(),
            rng,
            dealer: Dealer::new(automaton.law(), 0),
            prompter: Prompter::new(cues, cue_seed, end, configured_length),
            position: 0,
            end,
        }
    }

    /// Writes the remaining steps to the front of two buffers, and returns how many they were.
    pub fn fill<T: Element>(&mut self, tokens: &mut [T], labels: &mut [T]) -> Result<usize, Error> {
        let length = self.len();
        check_fit::<T>(self.automaton)?;
        if tokens.len() < length || labels.len() < length {
            return Err(Error::Capacity);
        }
        for (step, (token, label)) in self.zip(tokens.iter_mut().zip(labels)) {
            (*token, *label) = (T::from_token(step.token), T::from_label(step.label));
        }
        Ok(length)
    }

    /// Appends the remaining steps to two `heapless` vectors, or nothing if either lacks room.
    pub fn append<T: Element>(
        &mut self,
        tokens: &mut VecView<T>,
        labels: &mut VecView<T>,
    ) -> Result<(), Error> {
        check_fit::<T>(self.automaton)?;
        if tokens.capacity() - tokens.len() < self.len() || labels.capacity() - labels.len() < self.len() {
            return Err(Error::Capacity);
        }
        for step in self {
            tokens.push(T::from_token(step.token)).map_err(|_| Error::Capacity)?;
            labels.push(T::from_label(step.label)).map_err(|_| Error::Capacity)?;
        }
        Ok(())
    }
}

impl<A: Automaton, R: Rng> Iterator for Steps<'_, A, R> {
    type Item = Step;

    #[inline]
    fn next(&mut self) -> Option<Step> {
        if self.position == self.end {
            return None;
        }
        let mut draw = self.dealer.deal(&mut self.rng);
        if self.position == self.prompter.position {
            draw = self.prompter.advance(self.automaton.cues());
        }
        self.position += 1;
        let token = self.automaton.token(self.state, draw);
        self.state = self.automaton.step(self.state, token);
        Some(Step { token, label: self.automaton.label(self.state) })
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = (self.end - self.position) as usize;
        (left, Some(left))
    }
}

impl<A: Automaton, R: Rng> ExactSizeIterator for Steps<'_, A, R> {}
