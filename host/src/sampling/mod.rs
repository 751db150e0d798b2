//! Samplers that own their storage, around [`seqmill_core::sampling`].
//!
//! ```
//! use seqmill::core::sampling::{Balance, Sample};
//! use seqmill::sampling::{LabelledSet, WeightedSampler};
//!
//! let samples = [0, 0, 0, 1].map(|class| Sample::new(class, 0)).to_vec();
//! let weights = LabelledSet { samples, map: None }.balanced_weights(Balance::CLASSES)?;
//! let mut indices = [0_u32; 100];
//! WeightedSampler::new(&weights)?.fill(7, 0, 0, 1, &mut indices);
//! # Ok::<(), seqmill::Error>(())
//! ```

mod cells;

use fearless_simd::{Level, dispatch};
use seqmill_core::sampling::{
    Balance, ClassBatches, ClassLists, IndexMap, Sample, SampleSet, View, WeightTable,
};

pub use self::cells::Columns;
use crate::Result;

/// Draws indices in proportion to their weights, each in constant time.
#[derive(Clone, Debug)]
pub struct WeightedSampler {
    slots: Vec<u64>,
}

impl WeightedSampler {
    /// A sampler for weights that are finite, not negative and not all 0.
    pub fn new(weights: &[f64]) -> Result<Self> {
        let (mut slots, mut scratch) = (vec![0; weights.len()], vec![0; weights.len()]);
        WeightTable::build(weights, &mut slots, &mut scratch)?;
        Ok(Self { slots })
    }

    /// Fills `out` with draws `start`, `start + step` and so on of an epoch.
    pub fn fill<T: From<u32>>(&self, seed: u64, epoch: u32, start: u64, step: u64, out: &mut [T]) {
        let table = WeightTable::from_slots(&self.slots).expect("the slots were built as a table");
        draw_weighted(table, seed, epoch, start, step, out);
    }
}

/// [`WeightTable::fill`], with the widest vectors that this processor has.
pub fn draw_weighted<T: From<u32>>(
    table: WeightTable,
    seed: u64,
    epoch: u32,
    start: u64,
    step: u64,
    out: &mut [T],
) {
    dispatch!(Level::new(), _ => table.fill(seed, epoch, start, step, out));
}

/// Labelled samples, of whose classes some may be dropped or merged.
#[derive(Clone, Debug)]
pub struct LabelledSet<'a> {
    /// The samples.
    pub samples: Vec<Sample>,
    /// What becomes of each class. Without a map, all are kept apart.
    pub map: Option<IndexMap<'a>>,
}

impl LabelledSet<'_> {
    /// Weights that add up to 1 and balance the classes. Samples of a dropped class get 0.
    pub fn balanced_weights(mut self, balance: Balance) -> Result<Vec<f64>> {
        let mut weights = vec![0.0; self.samples.len()];
        self.with_view(|view, scratch| {
            view.balance(balance, scratch)?;
            view.transform(|member| weights[member.index as usize] = member.sample.weight);
            Ok(())
        })?;
        Ok(weights)
    }

    /// A sampler of batches with equally many examples of each of their classes.
    pub fn class_sampler(mut self, batches: ClassBatches) -> Result<ClassSampler> {
        self.with_view(|view, scratch| {
            let lists = view.class_lists(scratch)?;
            let batch_len = batches.check(lists)?;
            Ok(ClassSampler { members: lists.members.into(), ends: lists.ends.into(), batches, batch_len })
        })
    }

    fn with_view<T>(&mut self, work: impl FnOnce(&mut View, &mut [u32]) -> Result<T>) -> Result<T> {
        let [mut index, mut scratch] = [(); 2].map(|()| vec![0; 2 * self.samples.len()]);
        let classes = self.map.map_or(u32::MAX, |map| map.sparse_size());
        work(
            &mut SampleSet::new(classes, &mut self.samples, &mut index)?.view(None, self.map, false)?,
            &mut scratch,
        )
    }
}

/// Draws batches of exactly m examples of each of p classes.
#[derive(Clone, Debug)]
pub struct ClassSampler {
    members: Vec<u32>,
    ends: Vec<u32>,
    batches: ClassBatches,
    batch_len: usize,
}

impl ClassSampler {
    /// The number of examples in a batch.
    pub fn batch_len(&self) -> usize {
        self.batch_len
    }

    /// Fills `out` with batches `start`, `start + step` and so on of an epoch.
    pub fn fill(&self, seed: u64, epoch: u32, start: u64, step: u64, out: &mut [u32]) -> Result<()> {
        let lists = ClassLists { members: &self.members, ends: &self.ends };
        for (count, batch) in (0..).zip(out.chunks_mut(self.batch_len)) {
            self.batches.at(lists, seed, epoch, start.wrapping_add(step.wrapping_mul(count)), batch)?;
        }
        Ok(())
    }
}
