use super::{Draws, Span};
use crate::Error;

/// A random window of fixed length. It counts in frames, or in tokens for a flat stream.
///
/// ```
/// use seqmill_core::mask::{Clipping, Example};
/// use seqmill_core::random::Purpose;
///
/// let mut stream = Example { seed: 1, index: 42, epoch: 0 }.stream(Purpose::Clip, 500);
/// let window = Clipping { length: 150, factor: 4 }.draw(500, &mut stream)?;
/// assert_eq!((window.len(), window.start % 4), (150, 0));
/// # Ok::<(), seqmill_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Clipping {
    /// The length of the window.
    pub length: u32,
    /// What its start is a multiple of.
    pub factor: u32,
}

impl Clipping {
    /// Whether the settings are valid.
    pub const fn check(&self) -> Result<(), Error> {
        if self.factor == 0 { Err(Error::ZeroFactor) } else { Ok(()) }
    }

    /// A window of an input of length `total`, each start being equally likely. A short input is kept whole.
    pub fn draw(&self, total: u32, draws: &mut (impl Draws + ?Sized)) -> Result<Span, Error> {
        let last = total.saturating_sub(self.length).checked_div(self.factor).ok_or(Error::ZeroFactor)?;
        if total <= self.length {
            return Ok(Span { start: 0, end: total });
        }
        let start = draws.between(0, last)? * self.factor;
        Ok(Span { start, end: start + self.length })
    }
}
