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
        // An example is one track of whole frames, or one track for each codebook.
        let (tracks, width) = match self.layout {
            Layout::TimeFirst => (1, self.codebooks),
            Layout::CodebookFirst => (self.codebooks, 1),
        };
        let [before, after] =
            [self.frames, self.frames_after(operation)].map(|frames| frames as usize * width as usize);
        let all_tracks = self.lengths.len() * tracks as usize;
        if before.checked_mul(all_tracks) != Some(tokens.len()) || after * all_tracks != out.len() {
            bail!("the buffers do not have the shape of the batch");
        }
        self.draw(operation, |row, mask| {
            for track in 0..if after == 0 { 0 } else { tracks } {
                let at = row * tracks as usize + track as usize;
                let (source, out) = (&tokens[at * before..][..before], &mut out[at * after..][..after]);
                if let Operation::Clip(_) = operation {
                    let window = &source[mask.spans[0].tokens(width)];
                    out[..window.len()].copy_from_slice(window);
                    out[window.len()..].fill(filler);
                    continue;
                }
                out.copy_from_slice(source);
                let codebook = match self.layout {
                    Layout::TimeFirst => mask.codebook,
                    Layout::CodebookFirst => (mask.codebook == Some(track)).then_some(0),
                };
                let unpadded = &mut out[..self.lengths[row] as usize * width as usize];
                Mask { codebook, ..mask }.apply_in_place(unpadded, width, filler)?;
            }
            visit(mask);
            Ok(())
        })
    }
}
