use core::iter;

use super::set::{at, find_cell};
use super::{IndexMap, Sample, ShapeTable, checked_total};
use crate::Error;

/// One step of a [`View`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Visit {
    /// The sample itself.
    pub sample: Sample,
    /// Its position in the set.
    pub index: u32,
    /// Its shape if the view has a table, and otherwise its class.
    pub sparse: u32,
    /// That id after the map.
    pub compact: u32,
}

/// A walk over a [`SampleSet`](super::SampleSet) that gives each sample a dense class id.
///
/// | Table | Map | Order of visits |
/// |---|---|---|
/// | no | no | by index |
/// | no | yes | by class, group and index |
/// | yes | either | by shape, its cells as listed, and index |
///
/// A sample in several selected shapes is visited once for each. The *members* are the distinct
/// samples, in the order and with the ids of their first visits. No other sample is ever changed.
///
/// ```
/// use seqmill_core::sampling::{IndexMap, Sample, SampleSet};
///
/// let mut samples = [2, 1, 0, 2].map(|class| Sample::new(class, 0));
/// let (mut index, mut room) = ([0; 8], [0; 2]);
/// let mut set = SampleSet::new(3, &mut samples, &mut index)?;
/// let without_class_1 = IndexMap::new(&[0, -1, 1], &mut room)?;
///
/// let view = set.view(None, Some(without_class_1), false)?;
/// assert!(view.visits().map(|visit| (visit.index, visit.compact)).eq([(2, 0), (0, 1), (3, 1)]));
/// # Ok::<(), seqmill_core::Error>(())
/// ```
#[derive(Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct View<'a> {
    pub(super) samples: &'a mut [Sample],
    order: &'a [u32],
    /// With a table: for each sample, the pair that first visits it.
    first_pairs: &'a mut [u32],
    /// The samples below this index take part.
    visible: u32,
    ids: u32,
    shapes: Option<ShapeTable<'a>>,
    map: Option<IndexMap<'a>>,
}

/// A place in a walk. It borrows no sample, so that a walk can change them.
#[derive(Clone, Default)]
struct Cursor<'a> {
    /// How many pairs have been entered, or without a table how many samples have been passed.
    steps: usize,
    /// What is left of the current pair's cell.
    cell: &'a [u32],
}

impl<'a> View<'a> {
    pub(super) fn new(
        samples: &'a mut [Sample],
        order: &'a [u32],
        first_pairs: &'a mut [u32],
        visible: u32,
        classes: u32,
        shapes: Option<ShapeTable<'a>>,
        map: Option<IndexMap<'a>>,
    ) -> Result<Self, Error> {
        let ids = shapes.map_or(classes, |table| table.shapes());
        if map.is_some_and(|map| map.sparse_size() < ids) {
            return Err(Error::MapTooShort);
        }
        let view = Self { samples, order, first_pairs, visible, ids, shapes, map };
        if shapes.is_some() {
            view.first_pairs.fill(u32::MAX);
            let mut cursor = Cursor::default();
            while let Some(visit) = view.next_visit(&mut cursor) {
                if let Some(first) = view.first_pairs.get_mut(visit.index as usize) {
                    *first = (*first).min(cursor.steps as u32 - 1);
                }
            }
        }
        Ok(view)
    }

    /// The number of sparse ids, with those that have no samples.
    pub fn sparse_size(&self) -> u32 {
        self.map.map_or(self.ids, |map| map.sparse_size())
    }

    /// The number of compact ids, with those that have no samples.
    pub fn compact_size(&self) -> u32 {
        self.map.map_or(self.ids, |map| map.compact_size())
    }

    /// Every visit, from the start.
    pub fn visits(&self) -> impl Iterator<Item = Visit> + Clone {
        let mut cursor = Cursor::default();
        iter::from_fn(move || self.next_visit(&mut cursor))
    }

    /// The first visit of each member.
    pub fn members(&self) -> impl Iterator<Item = Visit> + Clone {
        let mut cursor = Cursor::default();
        iter::from_fn(move || self.next_member(&mut cursor))
    }

    /// Calls `transform` once for each member, such as to map the features that are kept under its index.
    pub fn transform(&self, transform: impl FnMut(Visit)) {
        self.members().for_each(transform);
    }

    /// Scales the members' weights to a sum of 1, and returns the smallest.
    pub fn normalize(&mut self) -> Result<f64, Error> {
        let total = checked_total(self.members().fold(0.0, |total, member| total + member.sample.weight))?;
        let mut least = 1.0;
        self.reweigh(|weight| {
            least = (weight / total).min(least);
            weight / total
        });
        Ok(least)
    }

    /// Gives each of the `m` members the weight `1 / m`, and returns `m`.
    pub fn uniform(&mut self) -> u32 {
        let count = self.members().count() as u32;
        self.reweigh(|_| 1.0 / f64::from(count));
        count
    }

    fn reweigh(&mut self, mut new_weight: impl FnMut(f64) -> f64) {
        let mut cursor = Cursor::default();
        while let Some(member) = self.next_member(&mut cursor) {
            if let Some(sample) = self.samples.get_mut(member.index as usize) {
                sample.weight = new_weight(sample.weight);
            }
        }
    }

    /// The compact id of the sample at `index`, if it is a member.
    #[inline]
    pub fn class_of(&self, index: u32) -> Option<u32> {
        let sparse = match self.shapes {
            _ if index >= self.visible => return None,
            Some(table) => table.pairs().get(*self.first_pairs.get(index as usize)? as usize)?.shape,
            None => at(self.samples, index).class,
        };
        self.compact(sparse)
    }

    #[inline]
    fn compact(&self, sparse: u32) -> Option<u32> {
        self.map.map_or(Some(sparse), |map| map.to_compact(sparse).ok()?)
    }

    fn next_member(&self, cursor: &mut Cursor<'a>) -> Option<Visit> {
        loop {
            let visit = self.next_visit(cursor)?;
            let pair = cursor.steps as u32 - 1;
            if self.shapes.is_none() || self.first_pairs.get(visit.index as usize) == Some(&pair) {
                return Some(visit);
            }
        }
    }

    fn next_visit(&self, cursor: &mut Cursor<'a>) -> Option<Visit> {
        loop {
            let (index, sparse) = match self.shapes {
                Some(table) => self.next_in_table(table, cursor)?,
                None => {
                    let by_cell = *self.order.get(cursor.steps)?;
                    let index = if self.map.is_some() { by_cell } else { cursor.steps as u32 };
                    cursor.steps += 1;
                    (index, at(self.samples, index).class)
                }
            };
            if let Some(compact) = self.compact(sparse).filter(|_| index < self.visible) {
                return Some(Visit { sample: at(self.samples, index), index, sparse, compact });
            }
        }
    }

    fn next_in_table(&self, table: ShapeTable, cursor: &mut Cursor<'a>) -> Option<(u32, u32)> {
        while cursor.cell.is_empty() {
            let pair = table.pairs().get(cursor.steps)?;
            cursor.steps += 1;
            if self.compact(pair.shape).is_some() {
                cursor.cell = find_cell(self.samples, self.order, pair.class, pair.group);
            }
        }
        Some((*cursor.cell.split_off_first()?, table.pairs().get(cursor.steps - 1)?.shape))
    }
}
