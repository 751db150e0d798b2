use rand_core::Rng;

use crate::Error;
use crate::error::within;
use crate::random::{Address, Purpose, below};

/// The indices of the examples of each class that has any. [`View::class_lists`](super::View::class_lists) makes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct ClassLists<'a> {
    /// The indices, by rising class, group and index.
    pub members: &'a [u32],
    /// Where each class ends in `members`.
    pub ends: &'a [u32],
}

impl<'a> ClassLists<'a> {
    /// The examples of the class at this position in `ends`.
    pub(super) fn class(&self, class: usize) -> Option<&'a [u32]> {
        let start = self.ends.get(class.wrapping_sub(1)).map_or(0, |&end| end as usize);
        self.members.get(start..*self.ends.get(class)? as usize).filter(|members| !members.is_empty())
    }
}

/// Batches of exactly `per_class` examples of each of `classes` different classes, as metric learning needs.
///
/// ```
/// use seqmill_core::sampling::{ClassBatches, Sample, SampleSet};
///
/// let classes = [0, 1, 2, 0, 1, 2, 0];
/// let mut samples = classes.map(|class| Sample::new(class, 0));
/// let (mut index, mut storage, mut batch) = ([0; 14], [0; 14], [0; 4]);
/// let lists = SampleSet::new(3, &mut samples, &mut index)?.view(None, None, false)?.class_lists(&mut storage)?;
///
/// ClassBatches { classes: 2, per_class: 2 }.at(lists, 7, 0, 42, &mut batch)?;
/// let [a, b, c, d] = batch.map(|index| classes[index as usize]);
/// assert!(a == b && b != c && c == d);
/// # Ok::<(), seqmill_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct ClassBatches {
    /// The classes in a batch, from 1 to 16,384.
    pub classes: u32,
    /// The examples of each, from 1 to 16,384.
    pub per_class: u32,
}

impl ClassBatches {
    /// The length of a batch, or an error if `lists` cannot fill one.
    pub fn check(&self, lists: ClassLists) -> Result<usize, Error> {
        let classes = within("classes_per_batch", self.classes, 1, 1 << 14)? as usize;
        let per_class = within("per_class", self.per_class, 1, 1 << 14)? as usize;
        if classes > lists.ends.len() {
            return Err(Error::BadConfig("a batch needs more classes than have examples"));
        }
        Ok(classes * per_class)
    }

    /// Writes batch `index` of an epoch to the start of `out`, as every interface draws it.
    pub fn at(
        &self,
        lists: ClassLists,
        seed: u64,
        epoch: u32,
        index: u64,
        out: &mut [u32],
    ) -> Result<(), Error> {
        self.draw(
            lists,
            &mut Address { epoch, ..Address::new(Purpose::ClassBatch, seed, index) }.stream(),
            out,
        )
    }

    /// Writes a batch to the start of `out`, class after class.
    ///
    /// All classes are equally likely, and so are the examples of each. An example repeats only in a
    /// class of fewer than `per_class`, and then as evenly as can be.
    pub fn draw(
        &self,
        lists: ClassLists,
        rng: &mut (impl Rng + ?Sized),
        out: &mut [u32],
    ) -> Result<(), Error> {
        let out = out.get_mut(..self.check(lists)?).ok_or(Error::Capacity)?;
        let per_class = self.per_class as usize;
        choose(lists.ends.len() as u32, rng, out.get_mut(..self.classes as usize).unwrap_or_default());
        // Each class moves to the first place of its own examples.
        for class in (0..self.classes as usize).rev() {
            swap(out, class, class * per_class);
        }
        let mut rest = out;
        while let Some((block @ &mut [class, ..], after)) = rest.split_at_mut_checked(per_class) {
            let members = lists.class(class as usize).ok_or(Error::IndexOutOfRange)?;
            let mut round = block;
            while !round.is_empty() {
                let (picks, later) =
                    round.split_at_mut_checked(members.len().min(round.len())).unwrap_or_default();
                choose(members.len() as u32, rng, picks);
                picks.iter_mut().for_each(|pick| *pick = members.get(*pick as usize).copied().unwrap_or(0));
                round = later;
            }
            rest = after;
        }
        Ok(())
    }
}

/// Fills `out` with different numbers below `bound`, all lists being equally likely: Floyd's choice,
/// shuffled as it grows.
fn choose(bound: u32, rng: &mut (impl Rng + ?Sized), out: &mut [u32]) {
    for (count, top) in (bound - out.len() as u32..bound).enumerate() {
        let pick = below(rng, top + 1);
        if let Some((place, chosen)) = out.get_mut(..count + 1).and_then(<[u32]>::split_last_mut) {
            *place =
                if chosen.iter().fold(false, |found, &other| found | (other == pick)) { top } else { pick };
        }
        swap(out, count, below(rng, count as u32 + 1) as usize);
    }
}

fn swap(items: &mut [u32], first: usize, second: usize) {
    if let Ok([first, second]) = items.get_disjoint_mut([first, second]) {
        core::mem::swap(first, second);
    }
}
