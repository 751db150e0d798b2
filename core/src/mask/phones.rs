//! From a Kaldi phone alignment to words.

use core::iter;

use super::Span;
use crate::Error;

/// A phone's place in its word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(u8)]
pub enum PhoneKind {
    /// Silence, which is no word.
    Pause = 0,
    /// The first phone of a word: `_B`.
    Begin = 1,
    /// A phone within a word: `_I`.
    Inner = 2,
    /// The last phone of a word: `_E`.
    End = 3,
    /// A word of one phone: `_S`.
    Single = 4,
    /// Anything else, such as `<UNK>`: part of an open word, or else a word of its own.
    Other = 5,
}

impl PhoneKind {
    /// The names that are pauses unless the user lists others.
    pub const DEFAULT_PAUSES: [&str; 8] = ["SIL", "sil", "sp", "SIL_S", "sil_S", "SIL_s", "SIL_m", "SIL_l"];

    /// The kind of the phone with this name. Letter case matters.
    pub fn of(name: &str, pauses: &[impl AsRef<str>]) -> Self {
        match name.as_bytes() {
            _ if pauses.iter().any(|pause| pause.as_ref() == name) => Self::Pause,
            [.., b'_', b'B'] => Self::Begin,
            [.., b'_', b'I'] => Self::Inner,
            [.., b'_', b'E'] => Self::End,
            [.., b'_', b'S'] => Self::Single,
            _ => Self::Other,
        }
    }
}

/// One phone and how long it lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Run {
    /// The phone's id.
    pub phone: u32,
    /// Its length in alignment frames, at least 1.
    pub frames: u32,
}

/// The runs of an alignment with one phone id a frame. Equal neighbours form one run.
pub fn runs(mut phones: &[u32]) -> impl Iterator<Item = Run> + Clone {
    iter::from_fn(move || {
        let phone = *phones.first()?;
        let frames = phones.iter().take(u32::MAX as usize).take_while(|&&next| next == phone).count();
        phones = phones.get(frames..)?;
        Some(Run { phone, frames: frames as u32 })
    })
}

/// The alignment frames of each word, in order. `kind_of` gives none for an id that is not in the table.
///
/// A word neither starts nor ends on a pause, but covers one between two of its own phones.
pub fn words(
    runs: impl IntoIterator<Item = Run, IntoIter: Clone>,
    kind_of: impl Fn(u32) -> Option<PhoneKind> + Clone,
) -> impl Iterator<Item = Result<Span, Error>> + Clone {
    use PhoneKind::{Begin, End, Inner, Other, Pause};
    let mut runs = runs.into_iter();
    // The latest word is held back until the next one starts.
    let (mut latest, mut open, mut end) = (None::<Span>, false, 0_u32);
    iter::from_fn(move || {
        for Run { phone, frames } in runs.by_ref() {
            let Some(kind) = kind_of(phone) else { return Some(Err(Error::UnknownPhone { phone })) };
            let start = end;
            end = match start.checked_add(frames) {
                _ if frames == 0 => {
                    return Some(Err(Error::BadConfig("a phone must last at least one frame")));
                }
                None => return Some(Err(Error::BadConfig("an alignment must have fewer than 2^32 frames"))),
                Some(end) => end,
            };
            match (kind, &mut latest) {
                (Pause, _) => {}
                (Inner | End | Other, Some(word)) if open => (word.end, open) = (end, kind != End),
                _ => {
                    open = matches!(kind, Begin | Inner);
                    if let Some(word) = latest.replace(Span { start, end }) {
                        return Some(Ok(word));
                    }
                }
            }
        }
        latest.take().map(Ok)
    })
}
