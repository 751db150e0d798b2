use core::ops::Range;

use crate::Error;

/// The frames from `start` up to, but without, `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Span {
    /// The first frame.
    pub start: u32,
    /// One past the last frame.
    pub end: u32,
}

impl Span {
    /// No frames, to fill a buffer with.
    pub const EMPTY: Self = Self { start: 0, end: 0 };

    /// The number of frames.
    pub const fn len(self) -> u32 {
        self.end.saturating_sub(self.start)
    }

    /// Whether there are no frames.
    pub const fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Where these frames lie in a stream with this many codebooks.
    pub const fn tokens(self, codebooks: u32) -> Range<usize> {
        let width = codebooks as usize;
        (self.start as usize).saturating_mul(width)..(self.end as usize).saturating_mul(width)
    }
}

/// Adds `span`, which starts no earlier than the others, to the first `count` of `spans`. It joins the
/// last one if they touch.
#[inline]
pub(super) fn join(spans: &mut [Span], count: &mut usize, span: Span) -> Result<(), Error> {
    match spans.get_mut(count.wrapping_sub(1)) {
        _ if span.is_empty() => {}
        Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
        _ => {
            *spans.get_mut(*count).ok_or(Error::Capacity)? = span;
            *count += 1;
        }
    }
    Ok(())
}
