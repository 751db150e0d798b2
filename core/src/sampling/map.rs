use super::checked_count;
use crate::Error;
use crate::sort::sort;

const NONE: i32 = -1;

/// Takes each sparse id to a compact id, or to none. Compact ids have no gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct IndexMap<'a> {
    compact: &'a [i32],
    sparse: &'a [i32],
}

impl<'a> IndexMap<'a> {
    /// A map from the compact id of each sparse id, -1 being none. `storage` has room for each compact id.
    pub fn new(compact: &'a [i32], storage: &'a mut [i32]) -> Result<Self, Error> {
        checked_count(compact.len())?;
        let count = compact.iter().fold(NONE, |most, &id| most.max(id)).wrapping_add(1) as u32;
        let sparse = storage.get_mut(..count as usize).ok_or(Error::Capacity)?;
        sparse.fill(NONE);
        for (from, &to) in (0..).zip(compact).filter(|(_, to)| **to != NONE) {
            let smallest = sparse.get_mut(to as usize).ok_or(Error::IndexOutOfRange)?;
            if *smallest == NONE {
                *smallest = from;
            }
        }
        if sparse.contains(&NONE) {
            return Err(Error::BadConfig("compact ids must have no gaps"));
        }
        Ok(Self { compact, sparse })
    }

    /// The number of sparse ids.
    pub const fn sparse_size(&self) -> u32 {
        self.compact.len() as u32
    }

    /// The number of compact ids.
    pub const fn compact_size(&self) -> u32 {
        self.sparse.len() as u32
    }

    /// The compact id of a sparse one, if it has any.
    #[inline]
    pub fn to_compact(&self, sparse: u32) -> Result<Option<u32>, Error> {
        self.compact.get(sparse as usize).map(|&id| id.try_into().ok()).ok_or(Error::IndexOutOfRange)
    }

    /// The smallest sparse id with this compact id.
    pub fn to_sparse(&self, compact: u32) -> Result<u32, Error> {
        self.sparse.get(compact as usize).map(|&id| id as u32).ok_or(Error::IndexOutOfRange)
    }

    /// The compact ids of a list, sorted and without repeats, and how many of its ids have none.
    /// `out` has room for the others.
    pub fn map_list<'o>(&self, sparse: &[u32], out: &'o mut [u32]) -> Result<(&'o [u32], usize), Error> {
        let missed = sparse
            .iter()
            .try_fold(0, |missed, &id| Ok(missed + usize::from(self.to_compact(id)?.is_none())))?;
        let out = out.get_mut(..sparse.len() - missed).ok_or(Error::Capacity)?;
        let mapped = sparse.iter().filter_map(|&id| self.to_compact(id).ok().flatten());
        out.iter_mut().zip(mapped).for_each(|(place, id)| *place = id);
        sort(out, |&id| id);
        let mut last = 0;
        for next in 1..out.len() {
            let id = out.get(next).copied();
            last += usize::from(id != out.get(last).copied());
            if let (Some(place), Some(id)) = (out.get_mut(last), id) {
                *place = id;
            }
        }
        Ok((out.get(..last + 1).unwrap_or_default(), missed))
    }
}

/// Builds an [`IndexMap`]: keeps some sparse ids, numbers them in rising order, and merges those numbers.
///
/// ```
/// use seqmill_core::sampling::MapBuilder;
///
/// let mut storage = [0; 10 + 3];
/// let mut builder = MapBuilder::new(10, [2, 5, 7], &mut storage)?;
/// builder.merge(builder.number(2), builder.number(7))?;
/// let map = builder.finish()?;
/// assert_eq!([map.to_compact(7)?, map.to_compact(5)?, map.to_compact(3)?], [Some(0), Some(1), None]);
/// # Ok::<(), seqmill_core::Error>(())
/// ```
#[derive(Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct MapBuilder<'a> {
    /// The number of each sparse id.
    numbers: &'a mut [i32],
    /// A forest over the numbers, in which a parent is never above its child and `NONE` is a root.
    parents: &'a mut [i32],
}

impl<'a> MapBuilder<'a> {
    /// Keeps the sparse ids in `keep`, out of those below `size`. `storage` has room for `size` ids
    /// and for the kept ones again.
    pub fn new(
        size: u32,
        keep: impl IntoIterator<Item = u32>,
        storage: &'a mut [i32],
    ) -> Result<Self, Error> {
        let (numbers, rest) = storage.split_at_mut_checked(size as usize).ok_or(Error::Capacity)?;
        checked_count(numbers.len())?;
        numbers.fill(NONE);
        for id in keep {
            *numbers.get_mut(id as usize).ok_or(Error::IndexOutOfRange)? = 0;
        }
        let mut kept = 0;
        for number in numbers.iter_mut().filter(|number| **number != NONE) {
            (*number, kept) = (kept, kept + 1);
        }
        let parents = rest.get_mut(..kept as usize).ok_or(Error::Capacity)?;
        parents.iter_mut().zip(0..).for_each(|(parent, number)| *parent = number);
        Ok(Self { numbers, parents })
    }

    /// The number of a sparse id, if it is kept.
    pub fn number(&self, sparse: u32) -> Option<u32> {
        self.numbers.get(sparse as usize).and_then(|&number| number.try_into().ok())
    }

    /// Joins the groups of two numbers. Joining with none drops a group, and whatever joins it later.
    pub fn merge(&mut self, first: Option<u32>, second: Option<u32>) -> Result<(), Error> {
        let (first, second) = (self.root(first)?, self.root(second)?);
        if let Some(parent) = self.parents.get_mut(first.max(second) as usize) {
            *parent = first.min(second);
        }
        Ok(())
    }

    fn root(&mut self, number: Option<u32>) -> Result<i32, Error> {
        let mut node = match number {
            None => NONE,
            Some(number) if (number as usize) < self.parents.len() => number as i32,
            Some(_) => return Err(Error::IndexOutOfRange),
        };
        loop {
            // Pointing each node at its grandparent keeps the trees flat.
            let above = look_up(self.parents, look_up(self.parents, node));
            match self.parents.get_mut(node as usize) {
                Some(parent) if above != node => (*parent, node) = (above, above),
                _ => return Ok(node),
            }
        }
    }

    /// Numbers the remaining groups in the order of their smallest sparse ids.
    pub fn finish(self) -> Result<IndexMap<'a>, Error> {
        let Self { numbers, parents } = self;
        // Each parent comes before its children, so it has already become a compact id.
        let mut groups = 0;
        for node in 0..parents.len() as i32 {
            let parent = look_up(parents, node);
            let id = if parent == node { groups } else { look_up(parents, parent) };
            groups += i32::from(parent == node);
            if let Some(place) = parents.get_mut(node as usize) {
                *place = id;
            }
        }
        numbers.iter_mut().for_each(|number| *number = look_up(parents, *number));
        IndexMap::new(numbers, parents)
    }
}

/// The entry for `id`, where none leads to none.
fn look_up(table: &[i32], id: i32) -> i32 {
    table.get(id as usize).copied().unwrap_or(NONE)
}
