//! Weighted draws and class batches, as `docs/sampling.md` gives them.

use std::collections::VecDeque;

use super::stream::Stream;

const FULL: i64 = 1 << 32;

/// For each slot, the mass of its own item and the item that fills it up; or none, if no other does.
pub fn slots(weights: &[f64]) -> Vec<Option<(i64, usize)>> {
    let total: f64 = weights.chunks(4096).map(|block| block.iter().sum::<f64>()).sum();
    let (mut masses, mut carry) = (Vec::new(), FULL / 2);
    for weight in weights {
        let exact = weight / total * (weights.len() as f64 * FULL as f64);
        carry += (exact.fract() * FULL as f64) as i64;
        masses.push(exact as i64 + carry / FULL);
        carry %= FULL;
    }
    let (mut lights, mut heavies): (VecDeque<_>, VecDeque<_>) =
        (0..weights.len()).partition(|&item| masses[item] < FULL);
    let mut slots = vec![None; weights.len()];
    while let Some(heavy) = heavies.pop_front() {
        while (masses[heavy] >= FULL || heavies.is_empty())
            && let Some(light) = lights.pop_front()
        {
            slots[light] = Some((masses[light], heavy));
            masses[heavy] -= FULL - masses[light];
        }
        if masses[heavy] < FULL {
            lights.push_front(heavy);
        }
    }
    slots
}

/// The slot of a draw, and its point within that slot.
pub fn point(slots: usize, seed: u64, epoch: u32, index: u64) -> (usize, i64) {
    let mut stream = Stream::open(seed, index, [32, 0, epoch, 0]);
    let product = (u128::from(stream.word()) + (u128::from(stream.word()) << 32)) * slots as u128;
    ((product >> 64) as usize, (product >> 32) as i64 & (FULL - 1))
}

pub fn weighted(slots: &[Option<(i64, usize)>], seed: u64, epoch: u32, index: u64) -> u32 {
    let (own, point) = point(slots.len(), seed, epoch, index);
    slots[own].map_or(own, |(mass, other)| if point < mass { own } else { other }) as u32
}

/// `classes` lists the examples of each class.
pub fn class_batch(classes: &[Vec<u32>], [p, m]: [usize; 2], seed: u64, epoch: u32, index: u64) -> Vec<u32> {
    let mut stream = Stream::open(seed, index, [33, 0, epoch, 0]);
    let mut choose = |k: usize, n: usize| {
        let mut list = Vec::new();
        for j in 0..k {
            let number = stream.below((n - k + j + 1) as u64) as usize;
            list.push(if list.contains(&number) { n - k + j } else { number });
            list.swap(j, stream.below(j as u64 + 1) as usize);
        }
        list
    };
    let mut batch = Vec::new();
    for examples in choose(p, classes.len()).into_iter().map(|class| &classes[class]) {
        let end = batch.len() + m;
        while batch.len() < end {
            let round = choose(examples.len().min(end - batch.len()), examples.len());
            batch.extend(round.into_iter().map(|place| examples[place]));
        }
    }
    batch
}
