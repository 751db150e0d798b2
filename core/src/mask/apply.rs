use super::Span;
use crate::Error;

/// The number of frames that `tokens` tokens make.
pub fn count_frames(tokens: usize, codebooks: u32) -> Result<u32, Error> {
    let frames = tokens.checked_div(codebooks as usize).ok_or(Error::ZeroCodebooks)?;
    if frames * codebooks as usize != tokens {
        return Err(Error::RaggedFrames);
    }
    frames.try_into().map_err(|_| Error::BadConfig("an example must have fewer than 2^32 frames"))
}

/// What is hidden of one example.
///
/// ```
/// use seqmill_core::mask::{Mask, Span};
///
/// // Three frames of two codebooks.
/// let mut tokens = [1, 2, 3, 4, 5, 6];
/// let mask = Mask { spans: &[Span { start: 1, end: 2 }], codebook: Some(0) };
/// assert_eq!(mask.apply_in_place(&mut tokens, 2, 0)?, 4);
/// assert_eq!(tokens, [0, 2, 0, 0, 0, 6]);
/// # Ok::<(), seqmill_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Mask<'a> {
    /// The frames that are hidden in every codebook, in order and without overlap.
    pub spans: &'a [Span],
    /// The codebook that is hidden in every frame.
    pub codebook: Option<u32>,
}

impl Mask<'_> {
    /// Writes the masked tokens to the start of `out`, and returns how many it hid.
    pub fn apply<T: Copy>(
        &self,
        tokens: &[T],
        codebooks: u32,
        mask_id: T,
        out: &mut [T],
    ) -> Result<usize, Error> {
        self.count(tokens.len(), codebooks)?;
        let out = out.get_mut(..tokens.len()).ok_or(Error::Capacity)?;
        out.iter_mut().zip(tokens).for_each(|(copy, token)| *copy = *token);
        self.apply_in_place(out, codebooks, mask_id)
    }

    /// Overwrites the hidden tokens, and returns how many they are. After an error none has changed.
    pub fn apply_in_place<T: Copy>(
        &self,
        tokens: &mut [T],
        codebooks: u32,
        mask_id: T,
    ) -> Result<usize, Error> {
        let count = self.count(tokens.len(), codebooks)?;
        for span in self.spans {
            tokens.get_mut(span.tokens(codebooks)).unwrap_or_default().fill(mask_id);
        }
        if let Some(codebook) = self.codebook {
            let mut position = codebook as usize;
            while let Some(token) = tokens.get_mut(position) {
                *token = mask_id;
                position = position.saturating_add(codebooks as usize);
            }
        }
        Ok(count)
    }

    /// How many distinct tokens this hides, or an error if it does not fit the stream.
    fn count(&self, tokens: usize, codebooks: u32) -> Result<usize, Error> {
        let frames = count_frames(tokens, codebooks)?;
        let (mut hidden, mut end) = (0, 0);
        for span in self.spans {
            if span.start < end || span.end < span.start || span.end > frames {
                return Err(Error::BadConfig("spans must be in order, apart and within the frames"));
            }
            (hidden, end) = (hidden + span.len(), span.end);
        }
        let others = match self.codebook {
            None => 0,
            Some(codebook) if codebook < codebooks => frames - hidden,
            Some(_) => return Err(Error::IndexOutOfRange),
        };
        Ok(hidden as usize * codebooks as usize + others as usize)
    }
}
