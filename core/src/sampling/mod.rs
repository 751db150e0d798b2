//! Views of labelled sets, and draws from them.
//!
//! - A [`SampleSet`] holds samples, each with a class, a group (such as a speaker) and a weight.
//! - A [`View`] walks the set, regrouped by a [`ShapeTable`] and restricted or merged by an
//!   [`IndexMap`], and sets the weights of its members. It follows Tesseract's `SampleIterator`.
//! - A [`WeightTable`] draws by weight in constant time.
//! - [`ClassBatches`] draws equally many examples of several classes.
//!
//! All storage is the caller's: an array, a slice or a `heapless` vector, of fewer than 2^31 items.
//! `docs/sampling.md` specifies every draw.
//!
//! ```
//! use seqmill_core::sampling::{Balance, Sample, SampleSet, WeightTable};
//!
//! let mut samples = [0, 0, 0, 1].map(|class| Sample::new(class, 0));
//! let (mut index, mut scratch, mut slots) = ([0; 8], [0; 8], [0; 4]);
//! let mut set = SampleSet::new(2, &mut samples, &mut index)?;
//! set.view(None, None, false)?.balance(Balance::CLASSES, &mut scratch)?;
//!
//! let weights = samples.map(|sample| sample.weight);
//! assert_eq!(weights[3], 0.5);
//! let table = WeightTable::build(&weights, &mut slots, &mut scratch)?;
//! assert!(table.at(7, 0, 1_000_000) < 4);
//! # Ok::<(), seqmill_core::Error>(())
//! ```

mod balance;
mod batches;
mod map;
mod set;
mod shapes;
mod view;
mod weighted;

pub use balance::Balance;
pub use batches::{ClassBatches, ClassLists};
pub use map::{IndexMap, MapBuilder};
pub use set::{Sample, SampleSet};
pub use shapes::{ShapeBuilder, ShapePair, ShapeTable};
pub use view::{View, Visit};
pub use weighted::WeightTable;

use crate::Error;

/// Passes on a number of samples, weights or ids that is within the limit.
fn checked_count(items: usize) -> Result<u32, Error> {
    let count = i32::try_from(items).map_err(|_| Error::BadConfig("there must be fewer than 2^31 items"))?;
    Ok(count as u32)
}

fn is_weight(weight: f64) -> bool {
    (0.0..=f64::MAX).contains(&weight)
}

/// Passes on a sum of weights that can be divided by.
fn checked_total(total: f64) -> Result<f64, Error> {
    match total {
        0.0 => Err(Error::ZeroTotalWeight),
        f64::INFINITY => Err(Error::WeightOverflow),
        _ => Ok(total),
    }
}

/// Two buffers of `len` out of one.
fn halves(storage: &mut [u32], len: usize) -> Result<(&mut [u32], &mut [u32]), Error> {
    let (first, rest) = storage.split_at_mut_checked(len).ok_or(Error::Capacity)?;
    Ok((first, rest.get_mut(..len).ok_or(Error::Capacity)?))
}

/// Takes off the front of `items` all that have the key of the first.
fn next_run<'a>(items: &mut &'a [u32], key: impl Fn(u32) -> u64) -> Option<&'a [u32]> {
    let first = key(*items.first()?);
    let (run, rest) = items.split_at_checked(items.iter().take_while(|&&item| key(item) == first).count())?;
    *items = rest;
    Some(run)
}

/// A key that sorts by `major`, then by `minor`.
fn pair_key(major: u32, minor: u32) -> u64 {
    u64::from(major) << 32 | u64::from(minor)
}
