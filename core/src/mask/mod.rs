//! Clips and masks for speech tokens.
//!
//! A stream has `T` frames of `D` codebooks, frame after frame. Each operation first draws frames:
//!
//! | Operation | Draws | Stream purpose |
//! |---|---|---|
//! | [`Clipping`] | a window of fixed length | [`Purpose::Clip`] |
//! | [`WordMasking`] | whole [`words`] of a phone alignment | [`Purpose::WordMask`] |
//! | [`CodecMasking`] | time masks and a codebook, as in SpecAugment | [`Purpose::CodecMask`] |
//! | [`SpanMasking`] | spans that cover a target fraction, as in wav2vec 2.0 | [`Purpose::SpanMask`] |
//!
//! A [`Mask`] then writes the mask id over them. `docs/masking.md` specifies every draw.
//!
//! ```
//! use seqmill_core::mask::{CodecMasking, Example, Span};
//! use seqmill_core::random::Purpose;
//!
//! let (tokens, mut masked) = ([7_u16; 100 * 3], [0; 100 * 3]);
//! let mut stream = Example { seed: 1, index: 42, epoch: 0 }.stream(Purpose::CodecMask, 100);
//! let mut spans = [Span::EMPTY; 5];
//! let mask = CodecMasking::DEFAULT.draw(100, 3, &mut stream, &mut spans)?;
//! let count = mask.apply(&tokens, 3, 3072, &mut masked)?;
//! assert_eq!(count, masked.iter().filter(|&&token| token == 3072).count());
//! # Ok::<(), seqmill_core::Error>(())
//! ```
//!
//! [`Purpose::Clip`]: crate::random::Purpose::Clip
//! [`Purpose::WordMask`]: crate::random::Purpose::WordMask
//! [`Purpose::CodecMask`]: crate::random::Purpose::CodecMask
//! [`Purpose::SpanMask`]: crate::random::Purpose::SpanMask

mod apply;
mod clip;
mod codec;
mod draws;
mod fraction;
mod phones;
mod span;
mod target;
mod word;

pub use apply::{Mask, count_frames};
pub use clip::Clipping;
pub use codec::CodecMasking;
pub use draws::{Draws, Example, Given};
pub use fraction::Fraction;
pub use phones::{PhoneKind, Run, runs, words};
pub use span::Span;
pub use target::SpanMasking;
pub use word::WordMasking;
