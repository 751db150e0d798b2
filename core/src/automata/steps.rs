use heapless::VecView;
use rand_core::Rng;

use super::cues::Prompter;
use super::law::Dealer;
use super::{Automaton, Cues, Element, Lengths, check_fit};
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
    pub(super) automaton: &'a A,
    pub(super) state: A::State,
    pub(super) rng: R,
    pub(super) dealer: Dealer<u32>,
    pub(super) prompter: Prompter,
    pub(super) position: u32,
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

    /// Draws an example whose length is already chosen, out of lengths up to `configured_length`.
    #[inline(always)]
    pub fn of_length(automaton: &'a A, length: u32, configured_length: u32, mut rng: R) -> Self {
        let (cues, end) = (automaton.cues(), automaton.row_length(length));
        let prompter = Prompter::new(cues, &mut rng, end, configured_length);
        Self {
            automaton,
            state: automaton.start(),
            rng,
            dealer: Dealer::new(automaton.law(), 0),
            prompter,
            position: 0,
            end,
        }
    }

    /// Writes the remaining steps to the front of two buffers, and returns how many they were.
    ///
    /// From the start of an example, this is several times faster than iterating for a task that
    /// [`is_light`](Automaton::is_light) or has [`leap`](Automaton::leap)s.
    pub fn fill<T: Element>(&mut self, tokens: &mut [T], labels: &mut [T]) -> Result<usize, Error> {
        let length = self.len();
        check_fit::<T>(self.automaton)?;
        let (tokens, labels) =
            tokens.get_mut(..length).zip(labels.get_mut(..length)).ok_or(Error::Capacity)?;
        let done = self.fill_fours(tokens, labels);
        for place in done..length {
            if let (Some(token), Some(label)) = (tokens.get_mut(place), labels.get_mut(place)) {
                let step = self.advance();
                (*token, *label) = (T::from_token(step.token), T::from_label(step.label));
            }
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

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn advance(&mut self) -> Step {
        let (automaton, cues) = (self.automaton, self.automaton.cues());
        let mut draw = self.dealer.deal(automaton.law(), &mut self.rng);
        if cues != Cues::None && self.position == self.prompter.position {
            draw = self.prompter.advance(cues);
        }
        self.position += 1;
        let token = automaton.token(self.state, draw);
        self.state = automaton.step(self.state, token);
        Step { token, label: automaton.label(self.state) }
    }
}

impl<A: Automaton, R: Rng> Iterator for Steps<'_, A, R> {
    type Item = Step;

    #[inline]
    fn next(&mut self) -> Option<Step> {
        (self.position != self.end).then(|| self.advance())
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = (self.end - self.position) as usize;
        (left, Some(left))
    }
}

impl<A: Automaton, R: Rng> ExactSizeIterator for Steps<'_, A, R> {}
