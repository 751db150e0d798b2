use super::{Automaton, IGNORED};
use crate::Error;

/// An integer type in which buffers hold tokens and labels.
pub trait Element: bytemuck::Pod + PartialEq + Send + Sync {
    /// Stands for an ignored label and for label padding: -100, or the largest value if unsigned.
    const IGNORED: Self;
    /// The largest token that fits.
    const MAX_TOKEN: u32;
    /// The largest label that fits.
    const MAX_LABEL: u32;

    /// Whether this type holds so many tokens and labels, with a value to spare for padding.
    #[inline]
    fn holds(n_tokens: u32, n_labels: u32) -> bool {
        n_tokens.saturating_sub(1) <= Self::MAX_TOKEN && n_labels.saturating_sub(1) <= Self::MAX_LABEL
    }

    /// Stores a token that fits.
    fn from_token(token: u32) -> Self;
    /// Stores a label that fits, or [`IGNORED`].
    fn from_label(label: u32) -> Self;
    /// This value as a token, or `u32::MAX`, which no alphabet holds, if it is out of range.
    fn to_token(self) -> u32;
}

macro_rules! elements {
    ($($type:ty: $ignored:expr, $max_token:expr, $max_label:expr;)*) => {$(
        impl Element for $type {
            const IGNORED: Self = $ignored;
            const MAX_TOKEN: u32 = $max_token;
            const MAX_LABEL: u32 = $max_label;

            #[inline(always)]
            fn from_token(token: u32) -> Self {
                token as Self
            }

            #[inline(always)]
            fn from_label(label: u32) -> Self {
                if label == IGNORED { Self::IGNORED } else { label as Self }
            }

            #[inline(always)]
            fn to_token(self) -> u32 {
                u32::try_from(self).unwrap_or(u32::MAX)
            }
        }
    )*};
}

elements! {
    u8: u8::MAX, 0xFF, 0xFE;
    u16: u16::MAX, 0xFFFF, 0xFFFE;
    u32: u32::MAX, u32::MAX, u32::MAX - 1;
    i32: -100, 0x7FFF_FFFF, 0x7FFF_FFFF;
    i64: -100, u32::MAX, u32::MAX - 1;
}

/// Checks that `T` holds every token and label of a task, with a value to spare for padding.
#[inline]
pub(crate) fn check_fit<T: Element>(automaton: &impl Automaton) -> Result<(), Error> {
    if T::holds(automaton.n_tokens(), automaton.n_labels()) { Ok(()) } else { Err(Error::ElementTooSmall) }
}
