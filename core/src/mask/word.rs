use super::{Draws, Fraction, Span};
use crate::Error;

/// The choice of a few consecutive words, as for training a model to edit speech.
///
/// ```
/// use seqmill_core::mask::{Fraction, Given, PhoneKind, Span, WordMasking, runs, words};
///
/// let names = ["SIL", "h_B", "i_E", "a_S"];
/// let kind_of = |id: u32| Some(PhoneKind::of(names.get(id as usize)?, &PhoneKind::DEFAULT_PAUSES));
/// let spoken = words(runs(&[0, 3, 0, 1, 1, 2, 0, 3]), kind_of);
///
/// // One word, the second of the three, at two codec frames for each of the alignment.
/// let span = WordMasking::new(Fraction::new(2, 1)).draw(spoken, 16, &mut Given(&[1, 1]))?;
/// assert_eq!(span, Span { start: 6, end: 12 });
/// # Ok::<(), seqmill_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct WordMasking {
    /// The fewest words, at least 1.
    pub min_words: u32,
    /// The most words.
    pub max_words: u32,
    /// An utterance of at most this many words is taken whole.
    pub take_all_up_to: u32,
    /// Codec frames per alignment frame.
    pub frame_ratio: Fraction,
}

impl WordMasking {
    /// One or two words, at this many codec frames per alignment frame.
    pub const fn new(frame_ratio: Fraction) -> Self {
        Self { min_words: 1, max_words: 2, take_all_up_to: 2, frame_ratio }
    }

    /// Whether the settings are valid.
    pub const fn check(&self) -> Result<(), Error> {
        if self.min_words == 0 || self.min_words > self.max_words {
            Err(Error::BadConfig("min_words must be from 1 to max_words"))
        } else if self.frame_ratio.numerator == 0 || self.frame_ratio.denominator == 0 {
            Err(Error::BadConfig("frame_ratio must be above 0"))
        } else {
            Ok(())
        }
    }

    /// Chooses among [`words`](super::words), and gives their alignment frames with any pause between them.
    pub fn choose(
        &self,
        words: impl Iterator<Item = Result<Span, Error>> + Clone,
        draws: &mut (impl Draws + ?Sized),
    ) -> Result<Option<Span>, Error> {
        self.check()?;
        let total = words.clone().try_fold(0_u32, |total, word| word.map(|_| total.saturating_add(1)))?;
        let (mut first, mut count) = (0, total);
        if total > self.take_all_up_to {
            count = draws.between(self.min_words.min(total), self.max_words.min(total))?;
            first = draws.between(0, total - count)?;
        }
        let chosen = words.flatten().skip(first as usize).take(count as usize);
        Ok(chosen.reduce(|first, last| Span { end: last.end, ..first }))
    }

    /// Chooses words, and gives the codec frames that they touch, of which there are `frames`.
    ///
    /// The span is empty if there are no words.
    pub fn draw(
        &self,
        words: impl Iterator<Item = Result<Span, Error>> + Clone,
        frames: u32,
        draws: &mut (impl Draws + ?Sized),
    ) -> Result<Span, Error> {
        let Span { start, end } = self.choose(words, draws)?.unwrap_or_default();
        let ratio = self.frame_ratio;
        Ok(Span { start: ratio.of(start, 0, frames), end: ratio.of(end, ratio.denominator - 1, frames) })
    }
}
