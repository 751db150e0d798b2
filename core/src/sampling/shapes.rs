use super::checked_count;
use crate::Error;

/// One cell of one shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct ShapePair {
    /// The shape's id.
    pub shape: u32,
    /// The cell's class.
    pub class: u32,
    /// The cell's group.
    pub group: u32,
}

/// An ordered list of shapes, each an ordered list of cells. A shape can join classes, or split one by group.
///
/// A shape may be empty, name cells that have no samples, and share cells with other shapes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct ShapeTable<'a> {
    len: u32,
    pairs: &'a [ShapePair],
}

impl<'a> ShapeTable<'a> {
    /// A table of `shapes` shapes, from their cells in the order of visiting.
    pub fn new(shapes: u32, pairs: &'a [ShapePair]) -> Result<Self, Error> {
        checked_count(pairs.len())?;
        if !pairs.is_sorted_by_key(|pair| pair.shape) {
            Err(Error::BadConfig("pairs must be listed by rising shape"))
        } else if pairs.last().is_some_and(|pair| pair.shape >= shapes) {
            Err(Error::IndexOutOfRange)
        } else {
            Ok(Self { len: shapes, pairs })
        }
    }

    /// The number of shapes.
    pub const fn shapes(&self) -> u32 {
        self.len
    }

    /// The cells of all shapes, in the order of visiting.
    pub const fn pairs(&self) -> &'a [ShapePair] {
        self.pairs
    }
}

/// Builds a [`ShapeTable`] pair by pair.
///
/// ```
/// use seqmill_core::sampling::{Sample, SampleSet, ShapeBuilder, ShapePair};
///
/// // One shape joins class 0 of group 7 with class 1 of group 8.
/// let mut pairs = [ShapePair::default(); 2];
/// let mut shapes = ShapeBuilder::new(&mut pairs);
/// let shape = shapes.add_shape()?;
/// shapes.add(shape, 0, 7)?;
/// shapes.add(shape, 1, 8)?;
///
/// let (mut samples, mut index) = ([Sample::new(1, 8), Sample::new(1, 7), Sample::new(0, 7)], [0; 6]);
/// let mut set = SampleSet::new(2, &mut samples, &mut index)?;
/// assert!(set.view(Some(shapes.table()), None, false)?.visits().map(|visit| visit.index).eq([2, 0]));
/// # Ok::<(), seqmill_core::Error>(())
/// ```
#[derive(Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct ShapeBuilder<'a> {
    storage: &'a mut [ShapePair],
    used: usize,
    shapes: u32,
}

impl<'a> ShapeBuilder<'a> {
    /// A table without shapes, and with room for as many pairs as `storage` has.
    pub const fn new(storage: &'a mut [ShapePair]) -> Self {
        Self { storage, used: 0, shapes: 0 }
    }

    /// Appends an empty shape, and returns its id.
    pub fn add_shape(&mut self) -> Result<u32, Error> {
        self.shapes = self.shapes.checked_add(1).ok_or(Error::Capacity)?;
        Ok(self.shapes - 1)
    }

    /// Adds a cell to a shape: after the last one of its class, or else at the end. A repeat is ignored.
    pub fn add(&mut self, shape: u32, class: u32, group: u32) -> Result<(), Error> {
        if shape >= self.shapes {
            return Err(Error::IndexOutOfRange);
        }
        let new = ShapePair { shape, class, group };
        let pairs = self.storage.get(..self.used).unwrap_or_default();
        let end = pairs.partition_point(|pair| pair.shape <= shape);
        let mut backwards =
            pairs.get(..end).unwrap_or_default().iter().rev().take_while(|pair| pair.shape == shape);
        if backwards.clone().any(|pair| *pair == new) {
            return Ok(());
        }
        let place = end - backwards.position(|pair| pair.class == class).unwrap_or(0);
        let tail = self.storage.get_mut(place..self.used + 1).ok_or(Error::Capacity)?;
        tail.iter_mut().fold(new, |carried, pair| core::mem::replace(pair, carried));
        self.used += 1;
        Ok(())
    }

    /// The table so far.
    pub fn table(&self) -> ShapeTable<'_> {
        ShapeTable { len: self.shapes, pairs: self.storage.get(..self.used).unwrap_or_default() }
    }
}
