use core::convert::Infallible;

use rand_core::{Rng, SeedableRng, TryRng, utils};
use rand_xorshift::XorShiftRng;

use super::word::{mix, threefry};

/// The version of the stream and of every rule that draws from it. Files record it.
pub const STREAM_VERSION: u32 = 1;

/// What a stream is drawn for. No two purposes share a stream, and their numbers never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[repr(u32)]
pub enum Purpose {
    /// The tokens of an example.
    Tokens = 0,
    /// The length of an example.
    Length = 1,
    /// The length that the examples of one batch share.
    BatchLength = 2,
    /// The start of a clip.
    Clip = 16,
    /// The choice of whole words.
    WordMask = 17,
    /// Time and codebook masks.
    CodecMask = 18,
    /// Spans that mask a target fraction.
    SpanMask = 19,
    /// A weighted draw.
    WeightedDraw = 32,
    /// A batch with equally many examples of each class.
    ClassBatch = 33,
    /// The order of a shuffle's chunks.
    ChunkOrder = 48,
    /// The order of the records within one part of a shuffle.
    RecordOrder = 49,
}

/// Names one stream. Addresses that differ in any field give unrelated streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Address {
    /// What is drawn.
    pub purpose: Purpose,
    /// The user's seed.
    pub seed: u64,
    /// The number of the example, draw or part.
    pub index: u64,
    /// The configured length. Without it every long test row would begin with a training row.
    pub length: u32,
    /// The pass over the data.
    pub epoch: u32,
    /// How many earlier draws for this index were rejected.
    pub redraw: u32,
}

impl Address {
    /// An address whose length, epoch and redraw number are 0.
    pub const fn new(purpose: Purpose, seed: u64, index: u64) -> Self {
        Self { purpose, seed, index, length: 0, epoch: 0, redraw: 0 }
    }

    /// Opens the stream at its first word.
    #[inline]
    pub fn stream(&self) -> Stream {
        Stream::from_state(self.state())
    }

    // Firmware shares one copy, whose frame then lies beside that of `from_state` and not on top of it.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    fn state(&self) -> [u32; 4] {
        threefry(self.counter(), self.key())
    }

    #[inline(always)]
    pub(crate) const fn counter(&self) -> [u32; 4] {
        [self.index as u32, (self.index >> 32) as u32, self.seed as u32, (self.seed >> 32) as u32]
    }

    #[inline(always)]
    pub(crate) const fn key(&self) -> [u32; 4] {
        [self.purpose as u32, self.length, self.epoch, self.redraw]
    }
}

/// The default generator: xorshift128, keyed by an [`Address`], with a non-linear mix on its output.
///
/// It is not cryptographic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stream(XorShiftRng);

impl Stream {
    // With one caller, `from_seed` is inlined, and a chip links no `memcpy` for it.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub(crate) fn from_state(state: [u32; 4]) -> Self {
        let [x, y, z, w] = state;
        Self(XorShiftRng::from_seed(bytemuck::cast([x.to_le(), y.to_le(), z.to_le(), w.to_le()])))
    }
}

impl TryRng for Stream {
    type Error = Infallible;

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(mix(self.0.next_u32()))
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        utils::next_u64_via_u32(self)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        utils::fill_bytes_via_next_word(bytes, || self.try_next_u32())
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Stream {
    fn format(&self, formatter: defmt::Formatter) {
        defmt::write!(formatter, "Stream");
    }
}
