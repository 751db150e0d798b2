use rand_core::Rng;

use super::{Automaton, Split, Steps};
use crate::Error;
use crate::error::within;
use crate::random::{Address, Purpose, Stream, below};

/// The range from which each example draws its length, uniformly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Lengths {
    min: u32,
    max: u32,
}

impl Lengths {
    /// The greatest length.
    pub const LIMIT: u32 = 100_000_000;

    /// Every example has this length.
    #[inline]
    pub fn fixed(length: u32) -> Result<Self, Error> {
        Self::between(length, length)
    }

    /// Lengths from `min` to `max`, both included.
    #[inline]
    pub fn between(min: u32, max: u32) -> Result<Self, Error> {
        let max = within("length", max, 1, Self::LIMIT)?;
        Ok(Self { min: within("min_length", min, 1, max)?, max })
    }

    /// The shortest length.
    pub const fn min(self) -> u32 {
        self.min
    }

    /// The longest length, also called the configured one.
    pub const fn max(self) -> u32 {
        self.max
    }

    /// Draws a length. A fixed one takes no word.
    #[inline]
    pub fn draw(self, rng: &mut impl Rng) -> u32 {
        if self.min == self.max { self.max } else { self.min + below(rng, self.max - self.min + 1) }
    }
}

/// An endless series of examples, any of which can be had at once by its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Examples {
    /// The user's seed.
    pub seed: u64,
    /// How long the examples are.
    pub lengths: Lengths,
    /// Each epoch is a fresh series.
    pub epoch: u32,
}

impl Examples {
    /// The series of epoch 0.
    pub const fn new(seed: u64, lengths: Lengths) -> Self {
        Self { seed, lengths, epoch: 0 }
    }

    /// Example `index` of a task, one token at a time.
    #[inline(always)]
    pub fn steps<'a, A: Automaton>(&self, automaton: &'a A, index: u64) -> Steps<'a, A, Stream> {
        self.attempt(automaton, index, 0)
    }

    /// Example `index` of one split of a task. No input belongs to two splits, whatever the seeds.
    ///
    /// It draws examples until one falls in the split, and draws that one again, so no row is stored.
    /// The `seqmill` crate checks whether a split would distort a task; this does not.
    pub fn steps_in<'a, A: Automaton>(
        &self,
        split: Split,
        automaton: &'a A,
        index: u64,
    ) -> Result<Steps<'a, A, Stream>, Error> {
        for redraw in 0..Split::ATTEMPTS {
            if split.contains(self.attempt(automaton, index, redraw).map(|step| step.token)) {
                return Ok(self.attempt(automaton, index, redraw));
            }
        }
        Err(Error::EmptySplit)
    }

    /// The length that all examples of batch number `batch` share, for those who want no padding.
    pub fn batch_length(&self, batch: u64) -> u32 {
        self.lengths.draw(&mut self.address(Purpose::BatchLength, batch, 0).stream())
    }

    #[inline(always)]
    fn attempt<'a, A: Automaton>(&self, automaton: &'a A, index: u64, redraw: u32) -> Steps<'a, A, Stream> {
        let stream = self.address(Purpose::Tokens, index, redraw).stream();
        Steps::of_length(automaton, self.length(index, redraw), self.lengths.max, stream)
    }

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub(crate) fn length(&self, index: u64, redraw: u32) -> u32 {
        if self.lengths.min == self.lengths.max {
            return self.lengths.max;
        }
        self.lengths.draw(&mut self.address(Purpose::Length, index, redraw).stream())
    }

    /// The address of one of an example's streams, after `redraw` rejected attempts at it.
    #[inline(always)]
    pub fn address(&self, purpose: Purpose, index: u64, redraw: u32) -> Address {
        Address { purpose, seed: self.seed, index, length: self.lengths.max, epoch: self.epoch, redraw }
    }
}
