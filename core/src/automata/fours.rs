//! The fast part of [`Steps::fill`]: four steps at a time, while the draws are plain fields of a word.

use rand_core::Rng;

use super::{Automaton, Cues, Element, IGNORED, Law, Steps};

/// What four draws of one bit do in one state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Leap<State> {
    /// The four tokens.
    pub tokens: [u8; 4],
    /// Their labels, with 255 for an ignored one.
    pub labels: [u8; 4],
    /// The state after them.
    pub next: State,
}

/// The draws 0, 1, 0, 1, ...
const ALTERNATION: u32 = 0x5555_5555;

impl<A: Automaton, R: Rng> Steps<'_, A, R> {
    /// Fills the front of two equally long buffers, as far as it can, and returns how far that is.
    #[inline(always)]
    pub(super) fn fill_fours<T: Element>(&mut self, tokens: &mut [T], labels: &mut [T]) -> usize {
        let automaton = self.automaton;
        let (tokens, labels) = (tokens.as_chunks_mut::<4>().0, labels.as_chunks_mut::<4>().0);
        match automaton.law() {
            _ if self.dealer.left != 0 => 0,
            Law::Uniform(2) if automaton.leap(self.state, 0).is_some() => self.leap_through(tokens, labels),
            Law::Uniform(2) if automaton.is_light() => self.step_through::<T, 1>(tokens, labels),
            Law::Uniform(4) if automaton.is_light() => self.step_through::<T, 2>(tokens, labels),
            _ => 0,
        }
    }

    #[inline(always)]
    fn step_through<T: Element, const BITS: u32>(
        &mut self,
        tokens: &mut [[T; 4]],
        labels: &mut [[T; 4]],
    ) -> usize {
        let automaton = self.automaton;
        self.by_fours::<_, BITS>(tokens, labels, |mut state, word, tokens, labels| {
            // Written out, since a compiler that saves space would keep the loop.
            macro_rules! steps {
                ($($place:literal)*) => {$(
                    let token = automaton.token(state, word << (BITS * $place) >> (32 - BITS));
                    tokens[$place] = T::from_token(token);
                    state = automaton.step(state, token);
                    labels[$place] = T::from_label(automaton.label(state));
                )*};
            }
            steps!(0 1 2 3);
            state
        })
    }

    #[inline(always)]
    fn leap_through<T: Element>(&mut self, tokens: &mut [[T; 4]], labels: &mut [[T; 4]]) -> usize {
        let automaton = self.automaton;
        // Most small chips store a whole word only where it is aligned.
        if size_of::<T>() == 1
            && let Ok(tokens) = bytemuck::try_cast_slice_mut::<_, u32>(tokens)
            && let Ok(labels) = bytemuck::try_cast_slice_mut::<_, u32>(labels)
        {
            return self.by_fours::<_, 1>(tokens, labels, |state, word, tokens, labels| {
                let Some(leap) = automaton.leap(state, word >> 28) else { return state };
                (*tokens, *labels) = (u32::from_ne_bytes(leap.tokens), u32::from_ne_bytes(leap.labels));
                leap.next
            });
        }
        self.by_fours::<_, 1>(tokens, labels, |state, word, tokens, labels| {
            let Some(leap) = automaton.leap(state, word >> 28) else { return state };
            let token = |place: usize| T::from_token(leap.tokens[place].into());
            let label = |place: usize| match leap.labels[place] {
                u8::MAX => T::from_label(IGNORED),
                label => T::from_label(label.into()),
            };
            *tokens = [token(0), token(1), token(2), token(3)];
            *labels = [label(0), label(1), label(2), label(3)];
            leap.next
        })
    }

    /// Calls `four` for each pair of slots before the next cue, with their draws at the top of a word.
    #[inline(always)]
    fn by_fours<Slot, const BITS: u32>(
        &mut self,
        tokens: &mut [Slot],
        labels: &mut [Slot],
        four: impl Fn(A::State, u32, &mut Slot, &mut Slot) -> A::State,
    ) -> usize {
        let (cues, free) = (self.automaton.cues(), self.prompter.position.wrapping_sub(self.position));
        let alternates = BITS == 1 && matches!(cues, Cues::Alternating(_)) && free == 0;
        let mut count = tokens.len().min(labels.len());
        if cues != Cues::None && !alternates {
            count = count.min((free / 4) as usize);
        }
        self.position += 4 * count as u32;
        if alternates {
            self.prompter.position = self.position;
        }

        let (mut state, mut word, mut left) = (self.state, 0, 0);
        for (tokens, labels) in tokens.iter_mut().zip(labels).take(count) {
            if left == 0 {
                (word, left) = (self.rng.next_u32(), 8 / BITS);
                if alternates {
                    word = ALTERNATION;
                }
            }
            state = four(state, word, tokens, labels);
            (word, left) = (word << (4 * BITS), left - 1);
        }
        (self.state, self.dealer.rest, self.dealer.left) = (state, word, 4 * left);
        4 * count
    }
}
