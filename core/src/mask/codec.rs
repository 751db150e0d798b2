use super::span::join;
use super::{Draws, Fraction, Mask, Span};
use crate::Error;
use crate::error::within;
use crate::sort::sort;

/// Time masks and a codebook mask: SpecAugment (Park et al., 2019) for codec tokens.
///
/// ```
/// use seqmill_core::mask::{CodecMasking, Given, Span};
///
/// // Each mask draws its width and then its start. These two overlap.
/// let (masking, mut room) = (CodecMasking { time_masks: 2, ..CodecMasking::DEFAULT }, [Span::EMPTY; 2]);
/// let mask = masking.draw(100, 3, &mut Given(&[5, 12, 4, 10]), &mut room)?;
/// assert_eq!(mask.spans, [Span { start: 10, end: 17 }]);
/// # Ok::<(), seqmill_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct CodecMasking {
    /// The number of time masks, up to 65,536. They may be empty, and may overlap.
    pub time_masks: u32,
    /// The widest that each may be, as a share of the frames.
    pub max_width: Fraction,
    /// The chance that one whole codebook is hidden too.
    pub codebook_chance: Fraction,
}

impl CodecMasking {
    /// Five masks of up to 5% each, and no codebook mask.
    pub const DEFAULT: Self =
        Self { time_masks: 5, max_width: Fraction::new(5, 100), codebook_chance: Fraction::new(0, 1) };

    /// Whether the settings are valid for frames of this many codebooks.
    pub fn check(&self, codebooks: u32) -> Result<(), Error> {
        within("time_masks", self.time_masks, 0, 1 << 16)?;
        self.max_width.check_share("max_width must be from 0 to 1")?;
        self.codebook_chance.check_share("codebook_chance must be from 0 to 1")?;
        match codebooks {
            0 => Err(Error::ZeroCodebooks),
            1 if self.codebook_chance.numerator > 0 => {
                Err(Error::BadConfig("a codebook mask would hide the only codebook"))
            }
            _ => Ok(()),
        }
    }

    /// Draws the mask of one example. `spans` has room for `time_masks` spans.
    pub fn draw<'a>(
        &self,
        frames: u32,
        codebooks: u32,
        draws: &mut (impl Draws + ?Sized),
        spans: &'a mut [Span],
    ) -> Result<Mask<'a>, Error> {
        self.check(codebooks)?;
        let spans = spans.get_mut(..self.time_masks as usize).ok_or(Error::Capacity)?;
        if frames == 0 {
            return Ok(Mask::default());
        }
        let widest = self.max_width.of(frames, 0, frames);
        for span in &mut *spans {
            let width = draws.between(0, widest)?;
            let start = draws.between(0, frames - width)?;
            *span = Span { start, end: start + width };
        }
        let Fraction { numerator, denominator } = self.codebook_chance;
        let fires = numerator > 0 && draws.between(0, denominator - 1)? < numerator;
        let codebook = if fires { Some(draws.between(0, codebooks - 1)?) } else { None };

        sort(spans, |span| span.start);
        let mut count = 0;
        for next in 0..spans.len() {
            let span = spans.get(next).copied().unwrap_or_default();
            join(spans, &mut count, span)?;
        }
        Ok(Mask { spans: spans.get(..count).unwrap_or_default(), codebook })
    }
}
