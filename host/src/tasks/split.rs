//! Keeps a task to the inputs of one split.

use std::collections::VecDeque;
use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x16};
use foldhash::HashMap;
use seqmill_core::automata::{Lengths, Split};
use seqmill_core::batch::{Pick, Rows};
use serde_json::Value;

use super::options::{items, shown, whole_number};
use super::unique::fingerprint;
use super::{Batch, Id, Task};
use crate::error::bail;
use crate::{Error, Result};

const PARTS: [&str; 3] = ["train", "validation", "test"];
/// A split may not be made of a task in which one sequence has more of the probability than this.
const HEAVY: f64 = 0.01;
/// A task that has no heavy sequence at this length has none that is longer.
const LONG: u32 = 2048;

#[derive(Clone)]
pub(super) struct Splitter {
    pub split: Split,
    part: &'static str,
    shares: [u64; 3],
    /// The weight of each position, so that a row's sum is one vector product.
    weights: Arc<[u32]>,
}

impl Splitter {
    pub fn from_config(part: Option<Value>, shares: Option<Value>) -> Result<Option<Self>> {
        let Some(part) = part else {
            return if shares.is_none() { Ok(None) } else { bail!("split_shares needs a split") };
        };
        let Some(place) = PARTS.iter().position(|name| part == *name) else {
            bail!("split must be one of train, validation, test, not {}", shown(&part))
        };
        let shares = shares.map_or(Ok(vec![80, 10, 10]), |shares| {
            items(&shares).iter().map(|share| whole_number("each of split_shares", share)).collect()
        })?;
        let shares = match <[u64; 3]>::try_from(shares) {
            Ok(shares) if shares.iter().map(|share| share.min(&101)).sum::<u64>() == 100 => shares,
            _ => bail!("split_shares must be three whole percentages that sum to 100, such as 80,10,10"),
        };
        let first = shares[..place].iter().sum::<u64>() as u32;
        let split = Split::new(first, first + shares[place] as u32);
        let split = split.map_err(|_| {
            Error::Invalid(format!("split_shares gives the {} split no sequence", PARTS[place]))
        })?;
        Ok(Some(Self { split, part: PARTS[place], shares, weights: Arc::new([]) }))
    }

    pub fn config(&self) -> [(String, Value); 2] {
        [("split".into(), self.part.into()), ("split_shares".into(), self.shares.to_vec().into())]
    }

    pub fn for_width(&self, width: usize) -> Self {
        let weights = match self.weights.len() >= width {
            true => self.weights.clone(),
            false => (0..width as u32).map(Split::weight).collect(),
        };
        Self { weights, ..*self }
    }

    pub fn contains(&self, level: Level, tokens: &[i32]) -> bool {
        self.split.contains_sum(dispatch!(level, simd => self.sum(simd, tokens)), tokens.len() as u32)
    }

    #[inline(always)]
    fn sum<S: Simd, T: Id>(&self, simd: S, tokens: &[T]) -> u32 {
        let weights = &self.weights[..tokens.len()];
        let (Some(last_tokens), Some(last_weights)) = (tokens.last_chunk(), weights.last_chunk()) else {
            let terms =
                tokens.iter().zip(weights).map(|(&token, weight)| weight.wrapping_mul(token.into() as u32));
            return terms.fold(0, u32::wrapping_add);
        };
        // The last sixteen stand in for the remainder, less those that the whole vectors cover.
        let is_new = u32x16::from_fn(simd, |lane| lane as u32).simd_ge(16 - tokens.len() as u32 % 16);
        let mut sums = is_new.select(products(simd, last_tokens, last_weights), u32x16::splat(simd, 0));
        for (tokens, weights) in tokens.as_chunks().0.iter().zip(weights.as_chunks().0) {
            sums += products(simd, tokens, weights);
        }
        sums.reduce_sum()
    }

    /// Sets each row's verdict to 1 if it is in the split, and else to 0.
    fn judge<T: Id>(&self, level: Level, rows: &Rows<T>, verdicts: &mut Vec<u32>) {
        verdicts.resize(rows.lengths.len(), 0);
        dispatch!(level, simd => {
            for ((sum, row), &length) in verdicts.iter_mut().zip(rows.tokens.chunks(rows.pitch)).zip(&*rows.lengths) {
                *sum = self.sum(simd, &row[..length as usize]);
            }
            for (verdict, &length) in verdicts.iter_mut().zip(&*rows.lengths) {
                *verdict = self.split.contains_sum(*verdict, length).into();
            }
        });
    }

    /// Draws each row in place, and then the rejected ones again, together, until none is left.
    pub fn fill<T: Id>(&self, task: &Task, mut rows: Rows<T>, index: &impl Fn(usize) -> u64) -> Result<()> {
        let (block, width, count) = (task.block_rows::<T>(), task.width(), rows.lengths.len());
        let (mut rejected, mut retries, mut verdicts) = (VecDeque::new(), Batch::<T>::default(), Vec::new());
        for first in (0..count).step_by(block) {
            let end = count.min(first + block);
            let mut fresh = rows.reborrow().split_at(end).0.split_at(first).1;
            task.draw(fresh.reborrow(), |row| Pick { index: index(first + row), redraw: 0 })?;
            self.judge(task.level, &fresh, &mut verdicts);
            // Without a branch, which could not be foreseen: a kept row is overwritten by the next.
            let mut end_of_queue = rejected.len();
            rejected.resize(end_of_queue + verdicts.len(), (0, 0));
            for (row, kept) in (first..end).zip(&verdicts) {
                rejected[end_of_queue] = (row, 1);
                end_of_queue += 1 - *kept as usize;
            }
            rejected.truncate(end_of_queue);

            while rejected.len() >= block || end == count && !rejected.is_empty() {
                let mut tried = Rows { pad: rows.pad, ..retries.reshape(rejected.len().min(block), width)? };
                task.draw(tried.reborrow(), |place| Pick {
                    index: index(rejected[place].0),
                    redraw: rejected[place].1,
                })?;
                self.judge(task.level, &tried, &mut verdicts);
                for (place, &kept) in verdicts.iter().enumerate() {
                    let (row, redraw) = rejected.pop_front().expect("each retry has its entry");
                    if kept == 1 {
                        let (from, to) = (place * width, row * rows.pitch);
                        rows.tokens[to..to + width].copy_from_slice(&tried.tokens[from..from + width]);
                        rows.labels[to..to + width].copy_from_slice(&tried.labels[from..from + width]);
                        rows.lengths[row] = tried.lengths[place];
                    } else if redraw + 1 < Split::ATTEMPTS {
                        rejected.push_back((row, redraw + 1));
                    } else {
                        return Err(self.is_empty(task));
                    }
                }
            }
        }
        Ok(())
    }

    fn is_empty(&self, task: &Task) -> Error {
        Error::Invalid(format!(
            "the {} split has no sequence of length {}",
            self.part,
            task.examples.lengths.max()
        ))
    }
}

#[inline(always)]
fn products<S: Simd, T: Id>(simd: S, tokens: &[T; 16], weights: &[u32; 16]) -> u32x16<S> {
    u32x16::from_fn(simd, |lane| tokens[lane].into() as u32) * u32x16::load_array_ref(simd, weights)
}

impl Task {
    /// Refuses a split that would distort the task. A fixed sample decides, so the answer never depends on the seed.
    pub(super) fn checked_split(self) -> Result<Self> {
        let Some(splitter) = &self.split else { return Ok(self) };
        let length = self.examples.lengths.max();
        let sampled = |length| self.for_sampling(Lengths::fixed(length)?);
        if length > LONG && sampled(LONG).and_then(|task| task.heaviest()).is_ok_and(|share| share.is_none())
        {
            return Ok(self);
        }
        let task = sampled(length)?;
        if let Some(share) = task.heaviest()? {
            bail!(
                "a split would distort this task: one sequence of length {length} has about {:.0}% of the \
                 probability, and can be in one split only; the limit is 1%",
                100.0 * share
            );
        }
        splitter.fill(&task, Batch::<i32>::default().reshape(1, task.width())?, &|_| 0)?;
        Ok(self)
    }

    /// The probability of the commonest sequence, if it is too high. The sample grows until that is clear.
    fn heaviest(&self) -> Result<Option<f64>> {
        let (mut counts, mut batch) = (HashMap::<u64, u32>::default(), Batch::default());
        let (mut drawn, mut most) = (0, 0);
        while drawn < 1 << 20 {
            let rows = self.block_rows::<i32>();
            self.expect(rows as u64);
            self.draw_batch(&mut batch, rows, |row| Pick { index: drawn + row as u64, redraw: 0 })?;
            for (tokens, _) in batch.rows() {
                let count = counts.entry(fingerprint(tokens)).or_default();
                *count += 1;
                most = most.max(*count);
            }
            drawn += rows as u64;
            let expected = HEAVY * drawn as f64;
            let excess = f64::from(most) - expected;
            if excess > 5.0 * expected.sqrt() + 10.0 {
                return Ok(Some(f64::from(most) / drawn as f64));
            }
            if excess < -5.0 * expected.sqrt() {
                break;
            }
        }
        Ok(None)
    }
}
