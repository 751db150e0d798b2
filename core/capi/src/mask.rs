//! Clips and masks. With the default stream, each is the one that the host draws.

use seqmill_core::mask::*;
use seqmill_core::random::Purpose;

use crate::boundary::*;
use crate::source::seqmill_source;

/// Stands for no codebook and no id.
pub const SEQMILL_NONE: u32 = 0xFFFF_FFFF;

/// What is hidden of one example. You set the first two fields, and a draw sets the others.
#[repr(C)]
pub struct seqmill_mask {
    /// The frames that are hidden in every codebook.
    pub spans: *mut Span,
    /// The room in `spans`.
    pub capacity: usize,
    /// How many spans there are.
    pub count: usize,
    /// The codebook that is hidden in every frame, or `SEQMILL_NONE`.
    pub codebook: u32,
}

/// One phone of an alignment.
#[repr(C)]
pub struct seqmill_phone {
    /// 0 for a pause; 1, 2, 3 and 4 for the suffixes _B, _I, _E and _S; 5 for any other.
    pub kind: u32,
    /// Its length in alignment frames, at least 1.
    pub frames: u32,
}

impl seqmill_mask {
    fn set(&mut self, mask: Mask) {
        (self.count, self.codebook) = (mask.spans.len(), mask.codebook.unwrap_or(SEQMILL_NONE));
    }

    unsafe fn apply<T: Copy>(&self, tokens: &mut [T], codebooks: u32, mask_id: T) -> Result {
        let spans = many(self.spans, self.capacity)?.get(..self.count).ok_or(SEQMILL_SHORT_BUFFER)?;
        let codebook = (self.codebook != SEQMILL_NONE).then_some(self.codebook);
        Ok(Mask { spans, codebook }.apply_in_place(tokens, codebooks, mask_id).map(drop)?)
    }
}

/// Draws a window of an example of `frames` frames.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_clip(
    settings: *const Clipping,
    source: *const seqmill_source,
    frames: u32,
    window: *mut Span,
) -> seqmill_status {
    status(|| {
        let (settings, window) = (one(settings)?, one_mut(window)?);
        let mut generator = one(source)?.open(Purpose::Clip, frames, 0);
        *window = settings.draw(frames, &mut generator)?;
        Ok(())
    })
}

/// Draws whole words of an alignment, and gives the codec frames that they touch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_mask_words(
    settings: *const WordMasking,
    source: *const seqmill_source,
    frames: u32,
    phones: *const seqmill_phone,
    count: usize,
    span: *mut Span,
) -> seqmill_status {
    status(|| {
        use PhoneKind::*;
        let (settings, span) = (one(settings)?, one_mut(span)?);
        let runs = many(phones, count)?.iter().map(|phone| Run { phone: phone.kind, frames: phone.frames });
        let kind_of = |kind| [Pause, Begin, Inner, End, Single, Other].get(kind as usize).copied();
        let mut generator = one(source)?.open(Purpose::WordMask, frames, 0);
        *span = settings.draw(words(runs, kind_of), frames, &mut generator)?;
        Ok(())
    })
}

/// Draws time masks and a codebook mask. It needs room for `time_masks` spans.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_mask_codec(
    settings: *const CodecMasking,
    source: *const seqmill_source,
    frames: u32,
    codebooks: u32,
    mask: *mut seqmill_mask,
) -> seqmill_status {
    status(|| {
        let (settings, mask) = (one(settings)?, one_mut(mask)?);
        let spans = many_mut(mask.spans, mask.capacity)?;
        let mut generator = one(source)?.open(Purpose::CodecMask, frames, 0);
        mask.set(settings.draw(frames, codebooks, &mut generator, spans)?);
        Ok(())
    })
}

/// Draws spans that hide a target fraction. Room for `frames / span_length + 1` always suffices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_mask_spans(
    settings: *const SpanMasking,
    source: *const seqmill_source,
    frames: u32,
    mask: *mut seqmill_mask,
) -> seqmill_status {
    status(|| {
        let (settings, mask) = (one(settings)?, one_mut(mask)?);
        let spans = many_mut(mask.spans, mask.capacity)?;
        mask.set(match one(source)?.open(Purpose::SpanMask, frames, 0) {
            // There is a draw for each frame, so a second copy of the loop pays where flash is no concern.
            #[cfg(not(target_os = "none"))]
            crate::source::Generator::Default(mut stream) => settings.draw(frames, &mut stream, spans)?,
            mut generator => settings.draw(frames, &mut generator, spans)?,
        });
        Ok(())
    })
}

/// Writes `mask_id` over the hidden ones of `count` tokens, which lie frame after frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_mask_apply_u16(
    mask: *const seqmill_mask,
    tokens: *mut u16,
    count: usize,
    codebooks: u32,
    mask_id: u16,
) -> seqmill_status {
    status(|| one(mask)?.apply(many_mut(tokens, count)?, codebooks, mask_id))
}

/// As `seqmill_mask_apply_u16`, for 32-bit tokens.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_mask_apply_u32(
    mask: *const seqmill_mask,
    tokens: *mut u32,
    count: usize,
    codebooks: u32,
    mask_id: u32,
) -> seqmill_status {
    status(|| one(mask)?.apply(many_mut(tokens, count)?, codebooks, mask_id))
}
