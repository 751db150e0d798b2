use super::span::join;
use super::{Draws, Fraction, Mask, Span};
use crate::Error;

/// Spans that hide a target fraction of the frames, after wav2vec 2.0 (Baevski et al., 2020).
///
/// ```
/// use seqmill_core::mask::{Example, Span, SpanMasking};
/// use seqmill_core::random::Purpose;
///
/// let mut stream = Example { seed: 1, index: 42, epoch: 0 }.stream(Purpose::SpanMask, 200);
/// let mut room = [Span::EMPTY; 10];
/// let mask = SpanMasking::DEFAULT.draw(200, &mut stream, &mut room)?;
/// assert_eq!(mask.apply_in_place(&mut [7; 200], 1, 0)?, 100);
/// # Ok::<(), seqmill_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct SpanMasking {
    /// The share of the frames to hide.
    pub fraction: Fraction,
    /// The length of a span, in frames.
    pub span_length: u32,
    /// The fewest spans, as far as the example has room for them.
    pub min_spans: u32,
    /// Whether spans may overlap, as in the paper, where a fraction of 0.65 thus hides about 0.49.
    /// If not, the target is met to within one frame, for which one span may be shorter.
    pub overlap: bool,
}

impl SpanMasking {
    /// Half of the frames, in spans of 10 that do not overlap.
    pub const DEFAULT: Self =
        Self { fraction: Fraction::new(1, 2), span_length: 10, min_spans: 0, overlap: false };

    /// Whether the settings are valid.
    pub fn check(&self) -> Result<(), Error> {
        if self.span_length == 0 {
            return Err(Error::BadConfig("span_length must be at least 1"));
        }
        self.fraction.check_share("fraction must be from 0 to 1")
    }

    /// The room in spans that always suffices for an example of this length.
    pub fn max_spans(&self, frames: u32) -> u32 {
        let hidden = self.fraction.of(frames, self.fraction.denominator.saturating_sub(1), frames);
        let length = self.span_length.max(1);
        hidden.div_ceil(length).max(self.min_spans).min(frames.div_ceil(length))
    }

    /// Draws the mask of one example. Every placement of the spans is equally likely.
    pub fn draw<'a>(
        &self,
        frames: u32,
        draws: &mut (impl Draws + ?Sized),
        spans: &'a mut [Span],
    ) -> Result<Mask<'a>, Error> {
        self.check()?;
        let spans = spans.get_mut(..self.max_spans(frames) as usize).ok_or(Error::Capacity)?;
        let length = self.span_length.max(1);
        // Rounding at random keeps the mean right, however small the fraction.
        let target = self.fraction.of(frames, draws.between(0, self.fraction.denominator - 1)?, frames);
        let mut count = 0;
        if self.overlap {
            let starts = frames.saturating_sub(length - 1);
            let wanted = Fraction::new(1, length).of(target, draws.between(0, length - 1)?, starts);
            select(wanted.max(self.min_spans).min(starts), starts, draws, |_, start| {
                join(spans, &mut count, Span { start, end: start + length })
            })?;
        } else {
            let hidden = target.max(self.min_spans.saturating_mul(length)).min(frames);
            let wanted = hidden.div_ceil(length);
            let short = draws.between(0, wanted.saturating_sub(1))?;
            let mut covered = 0;
            // Each span and each visible frame takes one place in a row.
            select(wanted, frames - hidden + wanted, draws, |number, place| {
                let start = place - number + covered;
                let width = if number == short { hidden - (wanted - 1) * length } else { length };
                covered += width;
                join(spans, &mut count, Span { start, end: start + width })
            })?;
        }
        Ok(Mask { spans: spans.get(..count).unwrap_or_default(), codebook: None })
    }
}

/// Visits a uniform choice of `wanted` of the places below `places`, in order and with their count
/// so far (Knuth's Algorithm S).
#[inline]
fn select(
    wanted: u32,
    places: u32,
    draws: &mut (impl Draws + ?Sized),
    mut visit: impl FnMut(u32, u32) -> Result<(), Error>,
) -> Result<(), Error> {
    // Places are noted a few at a time, with no branch on a draw, which a processor could not foresee.
    const FEW: u32 = 16;
    let (mut found, mut chosen, mut place) = ([0; FEW as usize], 0, 0);
    while chosen < wanted {
        let numbers = chosen..wanted.min(chosen.saturating_add(FEW));
        while chosen < numbers.end {
            found[(chosen % FEW) as usize] = place;
            chosen += u32::from(draws.between(0, places - place - 1)? < wanted - chosen);
            place += 1;
        }
        numbers.zip(found).try_for_each(|(number, place)| visit(number, place))?;
    }
    Ok(())
}
