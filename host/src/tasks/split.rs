//! Keeps a task to the inputs of one split.

use std::collections::VecDeque;
use std::sync::Arc;

use fearless_simd::dispatch;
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

    #[inline(always)]
    pub fn contains<T: Id>(&self, tokens: &[T]) -> bool {
        let terms = tokens
            .iter()
            .zip(&*self.weights)
            .map(|(&token, weight)| weight.wrapping_mul(token.into() as u32));
        self.split.contains_sum(terms.fold(0, u32::wrapping_add), tokens.len() as u32)
    }

    /// Draws each row in place, and then the rejected ones again, together, until none is left.
    pub fn fill<T: Id>(&self, task: &Task, mut rows: Rows<T>, index: &impl Fn(usize) -> u64) -> Result<()> {
        let (level, block, width, count) = (task.level, task.block_rows(), task.width(), rows.lengths.len());
        let (mut rejected, mut retries) = (VecDeque::new(), Batch::<T>::default());
        for first in (0..count).step_by(block) {
            let end = count.min(first + block);
            task.draw(rows.reborrow().split_at(end).0.split_at(first).1, |row| Pick {
                index: index(first + row),
                redraw: 0,
            })?;
            dispatch!(level, _ => {
                for row in first..end {
                    if !self.contains(&rows.tokens[row * rows.pitch..][..rows.lengths[row] as usize]) {
                        rejected.push_back((row, 1));
                    }
                }
            });

            while rejected.len() >= block || end == count && !rejected.is_empty() {
                let tried = rejected.len().min(block);
                let scratch = Rows { pad: rows.pad, ..retries.reshape(tried, width)? };
                task.draw(scratch, |place| Pick {
                    index: index(rejected[place].0),
                    redraw: rejected[place].1,
                })?;
                dispatch!(level, _ => {
                    for place in 0..tried {
                        let (row, redraw) = rejected.pop_front().expect("each retry has its entry");
                        if self.contains(retries.row(place).0) {
                            rows.tokens[row * rows.pitch..][..width].copy_from_slice(&retries.tokens[place * width..][..width]);
                            rows.labels[row * rows.pitch..][..width].copy_from_slice(&retries.labels[place * width..][..width]);
                            rows.lengths[row] = retries.lengths[place];
                        } else if redraw + 1 < Split::ATTEMPTS {
                            rejected.push_back((row, redraw + 1));
                        } else {
                            return Err(self.is_empty(task));
                        }
                    }
                    Ok(())
                })?;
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
            let rows = self.block_rows();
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
