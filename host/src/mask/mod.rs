//! Masks and clips for batches of speech tokens, and Kaldi's phone tables and alignments.
//!
//! The draws themselves are in [`seqmill_core::mask`].

mod batch;
mod fraction;
mod kaldi;

pub use batch::{Batch, Layout};
pub use fraction::{fraction_near, parse_fraction};
pub use kaldi::{PhoneTable, Utterance, parse_alignments};
use seqmill_core::mask::{Clipping, CodecMasking, Example, Mask, Span, SpanMasking, WordMasking};
use seqmill_core::random::Purpose;

use crate::Result;

/// One of the operations, with its settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// Keep a window.
    Clip(Clipping),
    /// Hide whole words.
    Words(WordMasking),
    /// Hide time spans and a codebook.
    Codec(CodecMasking),
    /// Hide a target fraction in spans.
    Spans(SpanMasking),
}

impl Operation {
    /// Whether the settings are valid for frames of this many codebooks.
    pub fn check(&self, codebooks: u32) -> Result<()> {
        Ok(match self {
            Self::Clip(clipping) => clipping.check(),
            Self::Words(masking) => masking.check(),
            Self::Codec(masking) => masking.check(codebooks),
            Self::Spans(masking) => masking.check(),
        }?)
    }

    /// What an example's own stream draws. A clip gives one span: its window.
    fn draw<'a>(
        &self,
        example: Example,
        frames: u32,
        codebooks: u32,
        words: &[Span],
        room: &'a mut Vec<Span>,
    ) -> Result<Mask<'a>> {
        let stream = |purpose| example.stream(purpose, frames);
        room.clear();
        match self {
            Self::Clip(clipping) => room.push(clipping.draw(frames, &mut stream(Purpose::Clip))?),
            Self::Words(masking) => {
                let span =
                    masking.draw(words.iter().copied().map(Ok), frames, &mut stream(Purpose::WordMask))?;
                room.extend((!span.is_empty()).then_some(span));
            }
            Self::Codec(masking) => {
                room.resize(masking.time_masks as usize, Span::EMPTY);
                return Ok(masking.draw(frames, codebooks, &mut stream(Purpose::CodecMask), room)?);
            }
            Self::Spans(masking) => {
                room.resize(masking.max_spans(frames) as usize, Span::EMPTY);
                return Ok(masking.draw(frames, &mut stream(Purpose::SpanMask), room)?);
            }
        }
        Ok(Mask { spans: room, codebook: None })
    }
}
