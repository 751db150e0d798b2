//! Balanced weights without a sort. The core shares the weight out among cells, each of one class and
//! one group, and an example takes its part of its cell's share.

use std::borrow::Cow;

use fearless_simd::{Level, dispatch};
use foldhash::HashMap;
use seqmill_core::sampling::{Balance, Sample};

use super::LabelledSet;
use crate::Result;
use crate::error::bail;

/// The labels of a set of examples, in columns of one length.
///
/// ```
/// use seqmill::sampling::Columns;
///
/// let mut weights = [0.0; 3];
/// Columns { classes: &[0, 0, 7], groups: None, weights: None }.balance(f64::INFINITY, &mut weights)?;
/// assert_eq!(weights, [0.25, 0.25, 0.5]);
/// # Ok::<(), seqmill::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Columns<'a> {
    /// Each example's class.
    pub classes: &'a [u32],
    /// A second label, such as the speaker, to balance within each class.
    pub groups: Option<&'a [u32]>,
    /// What the examples weigh to begin with. By default, 1 each.
    pub weights: Option<&'a [f64]>,
}

impl Columns<'_> {
    /// Fills `out` with the weights of [`LabelledSet::balanced_weights`], bit for bit and many times faster.
    pub fn balance(self, temperature: f64, out: &mut [f64]) -> Result<()> {
        let (balance, examples) =
            (Balance { temperature, groups: self.groups.is_some() }, self.classes.len());
        let lengths = [self.groups.map(<[_]>::len), self.weights.map(<[_]>::len), Some(out.len())];
        for (name, length) in ["groups", "weights", "results"].into_iter().zip(lengths) {
            if let Some(length) = length.filter(|&length| length != examples) {
                bail!("there are {length} {name} for {examples} examples");
            }
        }
        // The core names a bad example. Nor can cells stand in where a class's sum of weights counts
        // and runs over several of them, since it would round differently.
        let rounds = balance.groups && temperature.is_finite();
        let is_weight = |weight: &f64| (0.0..=f64::MAX).contains(weight);
        let needs_core = self.weights.is_some_and(|weights| rounds || !weights.iter().all(is_weight));
        let classes = bound(self.classes);
        if needs_core || classes > u32::MAX.into() || examples > i32::MAX as usize {
            out.copy_from_slice(&self.samples().balanced_weights(balance)?);
            return Ok(());
        }

        let (ids, mut cells) = self.cells(classes);
        let masses = masses(&ids, cells.len(), self.weights);
        cells.iter_mut().zip(&masses).for_each(|(cell, &mass)| cell.weight = mass);
        if masses.contains(&f64::INFINITY) {
            return Err(seqmill_core::Error::WeightOverflow.into());
        }
        let mut shares = LabelledSet { samples: cells, map: None }.balanced_weights(balance)?;
        if let Some(weights) = self.weights {
            for ((out, &id), &weight) in out.iter_mut().zip(&*ids).zip(weights) {
                *out = if weight > 0.0 { weight / masses[id as usize] * shares[id as usize] } else { weight };
            }
        } else {
            shares.iter_mut().zip(masses).for_each(|(share, mass)| *share *= 1.0 / mass);
            out.iter_mut().zip(&*ids).for_each(|(out, &id)| *out = shares[id as usize]);
        }
        Ok(())
    }

    /// The examples as samples.
    pub fn samples(self) -> LabelledSet<'static> {
        let mut samples: Vec<_> = self.classes.iter().map(|&class| Sample::new(class, 0)).collect();
        samples
            .iter_mut()
            .zip(self.groups.unwrap_or_default())
            .for_each(|(sample, &group)| sample.group = group);
        samples
            .iter_mut()
            .zip(self.weights.unwrap_or_default())
            .for_each(|(sample, &weight)| sample.weight = weight);
        LabelledSet { samples, map: None }
    }

    /// Each example's cell, and the cells, of which some may be empty.
    fn cells(&self, classes: u64) -> (Cow<'_, [u32]>, Vec<Sample>) {
        let groups = self.groups.map_or(1, bound);
        // A place for every pair is quickest, while the pairs are few.
        if classes * groups <= self.classes.len() as u64 / 2 {
            let (pairs, groups) = ((classes * groups) as u32, groups as u32);
            let ids = self.groups.map_or(self.classes.into(), |labels| {
                self.classes.iter().zip(labels).map(|(class, group)| class * groups + group).collect()
            });
            return (ids, (0..pairs).map(|id| Sample::new(id / groups, id % groups)).collect());
        }
        let (mut known, mut cells) = (HashMap::default(), Vec::new());
        let ids = self.classes.iter().enumerate().map(|(example, &class)| {
            let group = self.groups.map_or(0, |groups| groups[example]);
            *known.entry((class, group)).or_insert_with(|| {
                cells.push(Sample::new(class, group));
                cells.len() as u32 - 1
            })
        });
        (ids.collect(), cells)
    }
}

/// One more than the largest label.
fn bound(labels: &[u32]) -> u64 {
    1 + u64::from(dispatch!(Level::new(), _ => labels.iter().copied().fold(0, u32::max)))
}

/// The weight in each of `cells` cells.
fn masses(ids: &[u32], cells: usize, weights: Option<&[f64]>) -> Vec<f64> {
    let Some(weights) = weights else {
        // A run of one class would wait for each sum of floats, and need not for integers.
        let mut counts = vec![0_u32; cells];
        ids.iter().for_each(|&id| counts[id as usize] += 1);
        return counts.into_iter().map(f64::from).collect();
    };
    let mut masses = vec![0.0; cells];
    ids.iter().zip(weights).for_each(|(&id, weight)| masses[id as usize] += weight);
    masses
}
