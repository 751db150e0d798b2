use rand_core::Rng;

use crate::Error;
use crate::random::{Address, Purpose, Stream, below};

/// Where an operation gets its numbers: any [`rand_core`] generator, or a [`Given`] list.
///
/// The generator should not be a linear one, such as raw xorshift: see [`crate::random`].
pub trait Draws {
    /// A uniform integer from `low` to `high`, both included.
    fn between(&mut self, low: u32, high: u32) -> Result<u32, Error>;
}

impl<R: Rng + ?Sized> Draws for R {
    #[cfg_attr(target_os = "none", inline)]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn between(&mut self, low: u32, high: u32) -> Result<u32, Error> {
        let outcomes = high.checked_sub(low).ok_or(Error::DrawOutOfRange)?.checked_add(1);
        Ok(match outcomes {
            Some(outcomes) => low + below(self, outcomes),
            None => self.next_u32(),
        })
    }
}

/// Numbers that were drawn elsewhere. With these, an operation is a pure function.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Given<'a>(
    /// The numbers not yet used.
    pub &'a [u32],
);

impl Draws for Given<'_> {
    fn between(&mut self, low: u32, high: u32) -> Result<u32, Error> {
        self.0
            .split_off_first()
            .copied()
            .filter(|&value| low <= value && value <= high)
            .ok_or(Error::DrawOutOfRange)
    }
}

/// One example in one pass over the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Example {
    /// The user's seed.
    pub seed: u64,
    /// The example's number in the data set.
    pub index: u64,
    /// The pass over the data.
    pub epoch: u32,
}

impl Example {
    /// The stream that every interface uses for this example, whose true length is `frames`.
    #[inline]
    pub fn stream(self, purpose: Purpose, frames: u32) -> Stream {
        Address { length: frames, epoch: self.epoch, ..Address::new(purpose, self.seed, self.index) }.stream()
    }
}
