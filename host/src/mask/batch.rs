use seqmill_core::mask::{Example, Mask, Span};

use super::Operation;
use crate::Result;
use crate::error::bail;

/// The order of an example's two axes in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// `[T, D]`: frame after frame.
    TimeFirst,
    /// `[D, T]`: codebook after codebook.
    CodebookFirst,
}

/// Examples that are padded to one length. Each draws from its own index and true length.
///
/// ```
/// use seqmill::core::mask::SpanMasking;
/// use seqmill::mask::{Batch, Layout, Operation};
///
/// let (indices, lengths, layout) = (&[7, 8], &[100, 60], Layout::TimeFirst);
/// let batch = Batch { seed: 0, epoch: 0, indices, lengths, words: &[], frames: 100, codebooks: 1, layout };
/// let (tokens, mut masked) = ([1_u16; 2 * 100], [0; 2 * 100]);
/// batch.apply(&Operation::Spans(SpanMasking::DEFAULT), &tokens, 500, &mut masked, |_mask| ())?;
/// assert_eq!(masked.iter().filter(|&&token| token == 500).count(), 50 + 30);
/// # Ok::<(), seqmill::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    /// The user's seed.
    pub seed: u64,
    /// The pass over the data.
    pub epoch: u32,
    /// Each example's number in the data set.
    pub indices: &'a [u64],
    /// Each example's true length, in frames.
    pub lengths: &'a [u32],
    /// Each example's words, in alignment frames. Only word masks read them.
    pub words: &'a [Vec<Span>],
    /// The padded length.
    pub frames: u32,
    /// The tokens in a frame.
    pub codebooks: u32,
    /// The order of the axes.
    pub layout: Layout,
}

impl Batch<'_> {
    /// Hands `visit` each example's position and mask. The mask of a clip has one span: its window.
    pub fn draw(
        &self,
        operation: &Operation,
        mut visit: impl FnMut(usize, Mask) -> Result<()>,
    ) -> Result<()> {
        operation.check(self.codebooks)?;
        let count = self.lengths.len();
        if self.indices.len() != count {
            bail!("there are {} indices for {count} examples", self.indices.len());
        } else if matches!(operation, Operation::Words(_)) && self.words.len() != count {
            bail!("there are {} alignments for {count} examples", self.words.len());
        }
        let mut room = Vec::new();
        for (row, (&index, &length)) in self.indices.iter().zip(self.lengths).enumerate() {
            if length > self.frames {
                bail!("row {row}: its length is {length}, but there are only {} frames", self.frames);
            }
            let (example, words) =
                (Example { seed: self.seed, index, epoch: self.epoch }, self.words.get(row));
            visit(
                row,
                operation.draw(example, length, self.codebooks, words.map_or(&[], |w| w), &mut room)?,
            )?;
        }
        Ok(())
    }

    /// The padded length of the result.
    pub fn frames_after(&self, operation: &Operation) -> u32 {
        if let Operation::Clip(clipping) = operation { clipping.length.min(self.frames) } else { self.frames }
    }

    /// Writes the result to `out`, and hands `visit` each mask as [`draw`](Self::draw) does.
    ///
    /// `filler` is the mask id, or what pads a short clip. Masks leave the padding as it is.
    pub fn apply<T: Copy>(
        &self,
        operation: &Operation,
        tokens: &[T],
        filler: T,
        out: &mut [T],
        mut visit: impl FnMut(Mask),
    ) -> Result<()> {
        let (codebooks, count) = (self.codebooks as usize, self.lengths.len());
        let [before, after] =
            [self.frames, self.frames_after(operation)].map(|frames| frames as usize * codebooks);
        if before.checked_mul(count) != Some(tokens.len()) || after * count != out.len() {
            bail!("the buffers do not have the shape of the batch");
        }
        self.draw(operation, |row, mask| {
            let (source, out) = (&tokens[row * before..][..before], &mut out[row * after..][..after]);
            match operation {
                _ if after == 0 => {}
                Operation::Clip(_) => self.clip(source, mask.spans[0], filler, out),
                _ => {
                    out.copy_from_slice(source);
                    self.hide(out, self.lengths[row] as usize, mask, filler)?;
                }
            }
            visit(mask);
            Ok(())
        })
    }

    /// [`apply`](Self::apply) for tokens whose type is known only at run time. `filler` is the bytes of one.
    pub fn apply_to_bytes(
        &self,
        operation: &Operation,
        tokens: &[u8],
        filler: &[u8],
        out: &mut [u8],
        visit: impl FnMut(Mask),
    ) -> Result<()> {
        macro_rules! by_width {
            ($($width:literal)*) => {
                match filler.len() {
                    $($width => {
                        let filler = filler.as_chunks::<$width>().0[0];
                        self.apply(operation, tokens.as_chunks().0, filler, out.as_chunks_mut().0, visit)
                    })*
                    _ => bail!("tokens must be numbers of at most 64 bits"),
                }
            };
        }
        by_width!(1 2 4 8)
    }

    fn clip<T: Copy>(&self, example: &[T], window: Span, pad_id: T, out: &mut [T]) {
        let copy = |window: &[T], out: &mut [T]| {
            out[..window.len()].copy_from_slice(window);
            out[window.len()..].fill(pad_id);
        };
        match self.layout {
            Layout::TimeFirst => copy(&example[window.tokens(self.codebooks)], out),
            Layout::CodebookFirst => {
                let outs = out.chunks_mut(out.len() / self.codebooks as usize);
                for (track, out) in example.chunks(self.frames as usize).zip(outs) {
                    copy(&track[window.tokens(1)], out);
                }
            }
        }
    }

    fn hide<T: Copy>(&self, example: &mut [T], length: usize, mask: Mask, mask_id: T) -> Result<()> {
        if self.layout == Layout::TimeFirst {
            mask.apply_in_place(&mut example[..length * self.codebooks as usize], self.codebooks, mask_id)?;
            return Ok(());
        }
        // Fills of one length follow each other, so that the processor foresees where they end.
        let frames = self.frames as usize;
        for span in mask.spans {
            example.chunks_mut(frames).for_each(|track| track[span.tokens(1)].fill(mask_id));
        }
        if let Some(codebook) = mask.codebook {
            example[codebook as usize * frames..][..length].fill(mask_id);
        }
        Ok(())
    }
}
