use super::set::at;
use super::{ClassLists, Sample, View, checked_total, halves, next_run, pair_key};
use crate::Error;
use crate::sort::radix_sort;

/// How to even out the classes of a view.
///
/// ```
/// use seqmill_core::sampling::{Balance, Sample, SampleSet};
///
/// let mut samples = [(0, 7), (0, 7), (0, 8), (1, 7)].map(|(class, group)| Sample::new(class, group));
/// let (mut index, mut scratch) = ([0; 8], [0; 8]);
/// let mut set = SampleSet::new(2, &mut samples, &mut index)?;
/// set.view(None, None, false)?.balance(Balance::CLASSES_AND_GROUPS, &mut scratch)?;
/// assert_eq!(samples.map(|sample| sample.weight), [0.125, 0.125, 0.25, 0.5]);
/// # Ok::<(), seqmill_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Balance {
    /// A class whose weights add up to `n` gets a share in proportion to `n^(1 / temperature)`. So 1
    /// keeps the shares as they are, and infinity makes them equal.
    pub temperature: f64,
    /// Whether each class's share is dealt to its groups by the same rule.
    pub groups: bool,
}

impl Balance {
    /// Equal shares for the classes.
    pub const CLASSES: Self = Self { temperature: f64::INFINITY, groups: false };
    /// Equal shares for the classes, and for the groups within each.
    pub const CLASSES_AND_GROUPS: Self = Self { groups: true, ..Self::CLASSES };

    /// Whether the settings are valid.
    pub const fn check(&self) -> Result<(), Error> {
        if self.temperature > 0.0 { Ok(()) } else { Err(Error::BadConfig("temperature must be above 0")) }
    }
}

impl View<'_> {
    /// The members whose weight is above 0, class by class. `storage` is twice as long as the set.
    pub fn class_lists<'s>(&self, storage: &'s mut [u32]) -> Result<ClassLists<'s>, Error> {
        let (members, ends) = halves(storage, self.samples.len())?;
        let drawable = (0..)
            .zip(&*self.samples)
            .filter(|(index, sample)| sample.weight > 0.0 && self.class_of(*index).is_some());
        let count = drawable.zip(&mut *members).map(|((index, _), place)| *place = index).count();
        let members = members.get_mut(..count).unwrap_or_default();
        let class = |index| self.class_of(index).unwrap_or(0);
        radix_sort(members, ends, &|index| pair_key(class(index), at(self.samples, index).group));

        let (mut rest, mut classes) = (&*members, 0);
        while next_run(&mut rest, |index| class(index).into()).is_some() {
            *ends.get_mut(classes).ok_or(Error::Capacity)? = (count - rest.len()) as u32;
            classes += 1;
        }
        Ok(ClassLists { members, ends: ends.get(..classes).unwrap_or_default() })
    }

    /// Gives the members weights that add up to 1 and balance the compact classes.
    ///
    /// Within a class, or a group of it, weights keep their proportions. A weight of 0 stays 0, and
    /// an empty class gets no share. `scratch` is twice as long as the set.
    pub fn balance(&mut self, balance: Balance, scratch: &mut [u32]) -> Result<(), Error> {
        balance.check()?;
        let lists = self.class_lists(scratch)?;
        let samples = &mut *self.samples;
        let classes = || (0..lists.ends.len()).filter_map(|class| lists.class(class));
        checked_total(classes().map(|class| mass(samples, class)).sum())?;
        let class_law = Law::new(balance, || classes().map(|class| mass(samples, class)));
        for mut class in classes() {
            let share = class_law.share(mass(samples, class));
            // Without groups, a class is one part that takes its whole share.
            let part =
                |samples: &[Sample], index| if balance.groups { at(samples, index).group.into() } else { 0 };
            let law = Law::new(balance, || {
                let (mut rest, samples) = (class, &*samples);
                core::iter::from_fn(move || {
                    next_run(&mut rest, |index| part(samples, index)).map(|run| mass(samples, run))
                })
            });
            while let Some(run) = next_run(&mut class, |index| part(samples, index)) {
                let total = mass(samples, run);
                let share = share * law.share(total);
                for &index in run {
                    if let Some(sample) = samples.get_mut(index as usize) {
                        sample.weight = sample.weight / total * share;
                    }
                }
            }
        }
        Ok(())
    }
}

fn mass(samples: &[Sample], members: &[u32]) -> f64 {
    members.iter().map(|&index| at(samples, index).weight).sum()
}

/// The shares of some masses at a temperature.
struct Law {
    exponent: f64,
    /// Dividing by the largest mass first keeps every power finite.
    largest: f64,
    total: f64,
}

impl Law {
    fn new<Masses: Iterator<Item = f64>>(balance: Balance, masses: impl Fn() -> Masses) -> Self {
        let law =
            Self { exponent: 1.0 / balance.temperature, largest: masses().fold(0.0, f64::max), total: 1.0 };
        Self { total: masses().map(|mass| law.share(mass)).sum(), ..law }
    }

    fn share(&self, mass: f64) -> f64 {
        libm::pow(mass / self.largest, self.exponent) / self.total
    }
}
