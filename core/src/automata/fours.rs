//! The fast part of [`Steps::fill`]: several steps at a time, while the draws are plain fields of a word.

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

/// Runs its body for each place. A compiler that saves space would keep a loop.
macro_rules! unrolled {
    (for $place:ident in [$($value:literal)*] $body:block) => {
        $({
            let $place: usize = $value;
            $body
        })*
    };
}

impl<A: Automaton, R: Rng> Steps<'_, A, R> {
    /// Fills the front of two equally long buffers, as far as it can, and returns how far that is.
    #[inline(always)]
    pub(super) fn fill_fours<T: Element>(&mut self, tokens: &mut [T], labels: &mut [T]) -> usize {
        let automaton = self.automaton;
        let (tokens, labels) = (tokens.as_chunks_mut::<4>().0, labels.as_chunks_mut::<4>().0);
        let fours = match automaton.law() {
            _ if self.dealer.left != 0 => 0,
            Law::Uniform(2) if automaton.leap(self.state, 0).is_some() => {
                let done = self.leap_aligned(tokens, labels);
                let rest = tokens.get_mut(done..).zip(labels.get_mut(done..)).unwrap_or_default();
                done + self.leap_anywhere(rest.0, rest.1)
            }
            Law::Uniform(2) if automaton.is_light() => self.by_words(tokens, labels, steps::<A, T, 8>),
            Law::Uniform(4) if automaton.is_light() => self.by_words(tokens, labels, steps::<A, T, 4>),
            _ => 0,
        };
        4 * fours
    }

    /// Takes up to `most` runs of `size` positions, before the next cue unless `bits` can follow the
    /// cues. Returns their number, and whether the draws alternate.
    #[inline(always)]
    fn claim(&mut self, most: usize, size: u32, bits: bool) -> (usize, bool) {
        let (cues, free) = (self.automaton.cues(), self.prompter.position.wrapping_sub(self.position));
        let alternates = bits && matches!(cues, Cues::Alternating(_)) && free == 0;
        let count = if cues == Cues::None || alternates { most } else { most.min((free / size) as usize) };
        self.position += size * count as u32;
        if alternates {
            self.prompter.position = self.position;
        }
        (count, alternates)
    }

    /// Gives each whole word to `walk`, with a slot for each four of its draws.
    #[inline(always)]
    fn by_words<Slot, const FOURS: usize>(
        &mut self,
        tokens: &mut [Slot],
        labels: &mut [Slot],
        walk: impl Fn(&A, A::State, u32, &mut [Slot; FOURS], &mut [Slot; FOURS]) -> A::State,
    ) -> usize {
        let (tokens, labels) = (tokens.as_chunks_mut().0, labels.as_chunks_mut().0);
        let (count, alternates) = self.claim(tokens.len(), 4 * FOURS as u32, FOURS == 8);
        for (tokens, labels) in tokens.iter_mut().zip(labels).take(count) {
            let word = self.rng.next_u32();
            let word = if alternates { ALTERNATION } else { word };
            self.state = walk(self.automaton, self.state, word, tokens, labels);
        }
        FOURS * count
    }

    /// Leaps that store four bytes at once, for which most small chips need aligned buffers.
    #[inline(always)]
    fn leap_aligned<T: Element>(&mut self, tokens: &mut [[T; 4]], labels: &mut [[T; 4]]) -> usize {
        let words =
            |fours| bytemuck::try_cast_slice_mut::<_, u32>(fours).ok().filter(|_| size_of::<T>() == 1);
        let (Some(tokens), Some(labels)) = (words(tokens), words(labels)) else { return 0 };
        self.by_words(tokens, labels, aligned_leaps)
    }

    /// Leaps into any buffers, also through part of a word.
    #[inline(always)]
    fn leap_anywhere<T: Element>(&mut self, tokens: &mut [[T; 4]], labels: &mut [[T; 4]]) -> usize {
        let (count, alternates) = self.claim(tokens.len(), 4, true);
        let (mut tokens, mut labels) = (tokens.get_mut(..count).unwrap_or_default(), labels);
        while let fours @ 1.. = tokens.len().min(8) {
            let Some((now, later)) = labels.split_at_mut_checked(fours) else { break };
            let (word, slots) = (self.rng.next_u32(), tokens.split_at_mut(fours));
            let word = if alternates { ALTERNATION } else { word };
            self.state = leaps(self.automaton, self.state, word, slots.0, now);
            (tokens, labels, self.dealer.rest) = (slots.1, later, word);
        }
        let used = 4 * count as u32 % 32;
        (self.dealer.rest, self.dealer.left) = (self.dealer.rest << used, (32 - used) % 32);
        count
    }
}

// The inner loops are functions of their own, so that each has all of a Cortex-M0's few registers.

#[inline(never)]
fn steps<A: Automaton, T: Element, const FOURS: usize>(
    automaton: &A,
    mut state: A::State,
    mut word: u32,
    tokens: &mut [[T; 4]; FOURS],
    labels: &mut [[T; 4]; FOURS],
) -> A::State {
    let bits = 8 / FOURS;
    // The caller knows this already, but the compiler must learn it here.
    if automaton.is_light() {
        for (tokens, labels) in tokens.iter_mut().zip(labels) {
            unrolled!(for place in [0 1 2 3] {
                let token = automaton.token(state, word << (bits * place) >> (32 - bits));
                state = automaton.step(state, token);
                (tokens[place], labels[place]) = (T::from_token(token), T::from_label(automaton.label(state)));
            });
            word <<= 4 * bits;
        }
    }
    state
}

#[inline(never)]
fn aligned_leaps<A: Automaton>(
    automaton: &A,
    mut state: A::State,
    word: u32,
    tokens: &mut [u32; 8],
    labels: &mut [u32; 8],
) -> A::State {
    unrolled!(for place in [0 1 2 3 4 5 6 7] {
        let Some(leap) = automaton.leap(state, word << (4 * place) >> 28) else { return state };
        (tokens[place], labels[place]) = (u32::from_ne_bytes(leap.tokens), u32::from_ne_bytes(leap.labels));
        state = leap.next;
    });
    state
}

#[inline(never)]
fn leaps<A: Automaton, T: Element>(
    automaton: &A,
    mut state: A::State,
    mut word: u32,
    tokens: &mut [[T; 4]],
    labels: &mut [[T; 4]],
) -> A::State {
    for (tokens, labels) in tokens.iter_mut().zip(labels) {
        let Some(leap) = automaton.leap(state, word >> 28) else { break };
        unrolled!(for place in [0 1 2 3] {
            let label = leap.labels[place];
            tokens[place] = T::from_token(leap.tokens[place].into());
            labels[place] = T::from_label(if label == u8::MAX { IGNORED } else { label.into() });
        });
        (state, word) = (leap.next, word << 4);
    }
    state
}
