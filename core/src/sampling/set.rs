use super::{IndexMap, ShapeTable, View, checked_count, halves, is_weight, next_run, pair_key};
use crate::Error;
use crate::sort::radix_sort;

/// The number of fixed perturbations that a replica can name.
const VARIANTS: usize = 13;

/// The labels and the weight of one example, whose data the caller keeps under the same index.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Sample {
    /// A finite number, 0 or more.
    pub weight: f64,
    /// What the example shows.
    pub class: u32,
    /// A second label, such as a speaker, a device or a font. Its ids may have gaps.
    pub group: u32,
    /// For a replica, the index of the raw sample that it copies.
    pub source: u32,
    /// For a replica, which of 13 perturbations the caller is to apply.
    pub variant: u32,
}

impl Sample {
    /// A raw sample of weight 1.
    pub const fn new(class: u32, group: u32) -> Self {
        Self { weight: 1.0, class, group, source: 0, variant: 0 }
    }
}

impl Default for Sample {
    fn default() -> Self {
        Self::new(0, 0)
    }
}

/// The sample at an index that is known to be in range.
#[inline]
pub(super) fn at(samples: &[Sample], index: u32) -> Sample {
    samples.get(index as usize).copied().unwrap_or_default()
}

/// The key of the cell that a sample is in.
#[inline]
pub(super) fn cell(samples: &[Sample], index: u32) -> u64 {
    let sample = at(samples, index);
    pair_key(sample.class, sample.group)
}

/// Raw samples and then their replicas, indexed by cell: the samples of one class and one group.
#[derive(Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct SampleSet<'a> {
    storage: &'a mut [Sample],
    /// The indices, by rising class, group and index.
    order: &'a mut [u32],
    spare: &'a mut [u32],
    classes: u32,
    raw: usize,
    len: usize,
    replicated: bool,
}

impl<'a> SampleSet<'a> {
    /// A set of `samples` whose classes are below `classes`. `index` is twice as long as `samples`.
    pub fn new(classes: u32, samples: &'a mut [Sample], index: &'a mut [u32]) -> Result<Self, Error> {
        Self::with_room(classes, samples.len(), samples, index)
    }

    /// A set of the first `raw` samples of `storage`, the rest being room for replicas. `index` is
    /// twice as long as `storage`.
    pub fn with_room(
        classes: u32,
        raw: usize,
        storage: &'a mut [Sample],
        index: &'a mut [u32],
    ) -> Result<Self, Error> {
        checked_count(storage.len())?;
        for (index, sample) in (0..).zip(storage.get(..raw).ok_or(Error::Capacity)?) {
            if sample.class >= classes {
                return Err(Error::ClassOutOfRange { index });
            } else if !is_weight(sample.weight) {
                return Err(Error::InvalidWeight { index });
            }
        }
        let (order, spare) = halves(index, storage.len())?;
        let mut set = Self { storage, order, spare, classes, raw, len: raw, replicated: false };
        set.sort(cell);
        Ok(set)
    }

    fn sort(&mut self, key: fn(&[Sample], u32) -> u64) {
        let order = self.order.get_mut(..self.len).unwrap_or_default();
        order.iter_mut().zip(0..).for_each(|(place, index)| *place = index);
        radix_sort(order, self.spare, &|index| key(self.storage, index));
    }

    /// The raw samples, and then the replicas.
    pub fn samples(&self) -> &[Sample] {
        self.storage.get(..self.len).unwrap_or_default()
    }

    /// How many of the samples are raw.
    pub const fn raw_len(&self) -> usize {
        self.raw
    }

    /// The indices of the samples of one class and one group, in rising order.
    pub fn cell(&self, class: u32, group: u32) -> &[u32] {
        find_cell(self.samples(), self.order.get(..self.len).unwrap_or_default(), class, group)
    }

    /// Changes the weight of one sample.
    pub fn set_weight(&mut self, index: u32, weight: f64) -> Result<(), Error> {
        let samples = self.storage.get_mut(..self.len).unwrap_or_default();
        let sample = samples.get_mut(index as usize).ok_or(Error::IndexOutOfRange)?;
        if !is_weight(weight) {
            return Err(Error::InvalidWeight { index });
        }
        sample.weight = weight;
        Ok(())
    }

    /// The number of samples that the set has once it is replicated.
    pub fn replicated_len(&self) -> u64 {
        if self.replicated {
            return self.len as u64;
        }
        let (mut order, mut total) = (self.order.get(..self.len).unwrap_or_default(), 0);
        while let Some(raw) = next_run(&mut order, |index| cell(self.storage, index)) {
            total += 2 * raw.len().max(VARIANTS) as u64;
        }
        total
    }

    /// Tops up each cell of `n` samples to `2 * max(13, n)` with replicas, by rising group and then class.
    pub fn replicate(&mut self) -> Result<(), Error> {
        if self.replicated {
            return Err(Error::AlreadyReplicated);
        } else if self.replicated_len() > self.storage.len() as u64 {
            return Err(Error::Capacity);
        }
        self.sort(|samples, index| cell(samples, index).rotate_left(32));
        let (samples, room) = self.storage.split_at_mut_checked(self.raw).ok_or(Error::Capacity)?;
        let (mut order, mut room) = (self.order.get(..self.raw).unwrap_or_default(), room.iter_mut());
        while let Some(raw) = next_run(&mut order, |index| cell(samples, index)) {
            let positions = raw.len()..2 * raw.len().max(VARIANTS);
            for ((position, &source), replica) in positions.zip(raw.iter().cycle()).zip(&mut room) {
                *replica = Sample { source, variant: (position % VARIANTS) as u32, ..at(samples, source) };
                self.len += 1;
            }
        }
        self.replicated = true;
        self.sort(cell);
        Ok(())
    }

    /// A view of the set. Its sparse ids are shapes if there is a table, and otherwise classes.
    /// `map` selects and merges them, and `replicas` says whether those take part.
    pub fn view<'v>(
        &'v mut self,
        shapes: Option<ShapeTable<'v>>,
        map: Option<IndexMap<'v>>,
        replicas: bool,
    ) -> Result<View<'v>, Error> {
        let samples = self.storage.get_mut(..self.len).unwrap_or_default();
        let order = self.order.get(..self.len).unwrap_or_default();
        let visible = if replicas { self.len } else { self.raw };
        View::new(samples, order, self.spare, visible as u32, self.classes, shapes, map)
    }
}

pub(super) fn find_cell<'a>(samples: &[Sample], order: &'a [u32], class: u32, group: u32) -> &'a [u32] {
    let key = pair_key(class, group);
    let start = order.partition_point(|&index| cell(samples, index) < key);
    let end = order.partition_point(|&index| cell(samples, index) <= key);
    order.get(start..end).unwrap_or_default()
}
