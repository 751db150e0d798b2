//! Finds examples whose inputs all differ.

use foldhash::{HashSet, HashSetExt};
use seqmill_core::automata::Split;
use seqmill_core::batch::Pick;
use twox_hash::XxHash3_64;

use super::{Batch, Task};
use crate::Result;
use crate::error::bail;

/// Remembering this many inputs takes 190 MiB.
const MAX_UNIQUE: u64 = 10_000_000;
/// Repeats to put up with for each input already seen. The last of any number of equally likely
/// inputs is missed once in e^24 times.
const PATIENCE: u64 = 24;

/// Two inputs that shared a fingerprint would cost a needless redraw, never a repeat.
pub(super) fn fingerprint(tokens: &[i32]) -> u64 {
    XxHash3_64::oneshot(bytemuck::cast_slice(tokens))
}

impl Task {
    pub(super) fn unique_redraws(&self, count: u64) -> Result<Vec<u32>> {
        if count > MAX_UNIQUE {
            bail!("unique is limited to 10 million examples, not {count}");
        }
        let widths = self.machine.row_length(self.examples.lengths.min())..=self.width() as u32;
        let inputs =
            widths.rev().take(count as usize).map(|width| u64::from(self.n_tokens()).saturating_pow(width));
        let most = inputs.scan(0u64, |sum, inputs| {
            (*sum < count).then(|| {
                *sum = sum.saturating_add(inputs);
                *sum
            })
        });
        if let Some(most) = most.last().filter(|&most| most < count) {
            bail!("there are only {most} different inputs, too few for {count} unique examples");
        }

        self.expect(count);
        let mut search =
            Search { task: self, seen: HashSet::with_capacity(count as usize), retries: Batch::default() };
        let (mut redraws, mut batch) = (Vec::with_capacity(count as usize), Batch::default());
        while let left @ 1.. = count as usize - redraws.len() {
            let first = redraws.len() as u64;
            self.draw_batch(&mut batch, left.min(self.block_rows::<i32>()), |row| Pick {
                index: first + row as u64,
                redraw: 0,
            })?;
            for ((tokens, _), index) in batch.rows().zip(first..) {
                let new = self.in_split(tokens) && search.seen.insert(fingerprint(tokens));
                redraws.push(if new { 0 } else { search.redraw(index)? });
            }
        }
        Ok(redraws)
    }

    fn in_split(&self, tokens: &[i32]) -> bool {
        self.split.as_ref().is_none_or(|splitter| splitter.contains(self.level, tokens))
    }
}

struct Search<'a> {
    task: &'a Task,
    seen: HashSet<u64>,
    retries: Batch<i32>,
}

impl Search<'_> {
    fn redraw(&mut self, index: u64) -> Result<u32> {
        let (mut first, mut repeats, mut outside) = (1u32, 0, 0);
        while repeats < PATIENCE * (index + 1000) && outside < Split::ATTEMPTS && first < 1 << 31 {
            let count = (first as usize).next_multiple_of(16).min(self.task.block_rows::<i32>());
            self.task
                .draw_batch(&mut self.retries, count, |row| Pick { index, redraw: first + row as u32 })?;
            for ((tokens, _), redraw) in self.retries.rows().zip(first..) {
                if !self.task.in_split(tokens) {
                    outside += 1;
                } else if self.seen.insert(fingerprint(tokens)) {
                    return Ok(redraw);
                } else {
                    (repeats, outside) = (repeats + 1, 0);
                }
            }
            first += count as u32;
        }
        bail!(
            "the task ran out of new inputs after {index} unique examples; ask for fewer, or for longer ones"
        )
    }
}
