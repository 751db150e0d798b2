//! The accuracy of a model's predictions.

use std::collections::BTreeMap;
use std::fmt;

use fearless_simd::dispatch;
use seqmill_core::automata::Lengths;
use serde::Serialize;

use super::baseline::Baseline;
use super::{mean, percent, ratio, span, table_ranges};
use crate::error::bail;
use crate::tasks::{Batch, Labelled};
use crate::{Error, Result, Task};

const IGNORED: i64 = -100;
/// Enough rows to label side by side, and few enough for their labels to stay in the cache.
const BLOCK_ROWS: usize = 16;

/// Takes predictions as they come.
///
/// ```
/// use seqmill::{Task, insight::Scorer, json};
///
/// let mut scorer = Scorer::new(&Task::from_config(json!({"name": "parity"}))?);
/// scorer.add(&[1, 0, 1, 1], &[1, 1, 0, 0])?;
/// let score = scorer.finish()?;
/// assert_eq!((score.token_accuracy, score.baseline), (0.75, Some(0.5)));
/// # Ok::<(), seqmill::Error>(())
/// ```
pub struct Scorer {
    task: Task,
    counts: Counts,
    examples: Batch<i64>,
}

#[derive(Default)]
struct Counts {
    /// For each position, how many labels there were, and how many were predicted rightly.
    labels_at: Vec<u64>,
    right_at: Vec<u64>,
    lengths: BTreeMap<usize, Tally>,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    rows: u64,
    labels: u64,
    right_labels: u64,
    right_last: u64,
    right_rows: u64,
}

/// A model's accuracy. Ignored labels and padding do not count. `Display` gives tables.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// How many rows had a label.
    pub rows: u64,
    /// How many labels they had.
    pub tokens: u64,
    /// The share of labels that are right.
    pub token_accuracy: f64,
    /// The share of rows whose last label is right.
    pub last_token_accuracy: f64,
    /// The share of rows whose labels are all right.
    pub sequence_accuracy: f64,
    /// The token accuracy to expect from guessing each position's commonest label.
    pub baseline: Option<f64>,
    /// The accuracy at each position, or none where there was no label.
    pub by_position: Vec<Option<f64>>,
    /// The baseline at each position.
    pub baseline_by_position: Vec<Option<f64>>,
    /// How many labels each position had.
    pub tokens_by_position: Vec<u64>,
    /// The rows of each length, from the shortest.
    pub by_length: Vec<ByLength>,
}

/// The part of a [`Score`] for rows of one length. The fields mean the same.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "they are those of `Score`")]
pub struct ByLength {
    pub length: usize,
    pub rows: u64,
    pub tokens: u64,
    pub token_accuracy: f64,
    pub last_token_accuracy: f64,
    pub sequence_accuracy: f64,
    pub baseline: Option<f64>,
}

impl Scorer {
    /// A scorer that has seen no rows.
    pub fn new(task: &Task) -> Self {
        Self { task: task.clone(), counts: Counts::default(), examples: Batch::default() }
    }

    /// Scores the predictions for these tokens. Predictions past the last token are padding.
    ///
    /// So are negative tokens at the end, and there also zeros whose predictions are -100.
    pub fn add(&mut self, tokens: &[i64], predictions: &[i64]) -> Result<()> {
        self.add_rows([(tokens, predictions)]).map_err(|(_, error)| error)
    }

    /// Scores many rows of tokens and predictions, faster than one by one. An error comes with the number
    /// of its row, and may leave the rows just before it uncounted.
    pub fn add_rows<'a>(
        &mut self,
        rows: impl IntoIterator<Item = (&'a [i64], &'a [i64])>,
    ) -> Result<(), (usize, Error)> {
        let (mut rows, mut block, mut first) = (rows.into_iter(), [Default::default(); BLOCK_ROWS], 0);
        loop {
            let filled = block.iter_mut().zip(&mut rows).map(|(slot, row)| *slot = without_padding(row));
            let count = filled.count();
            self.add_block(&block[..count]).map_err(|(row, error)| (first + row, error))?;
            if count < BLOCK_ROWS {
                return Ok(());
            }
            first += count;
        }
    }

    fn add_block(&mut self, rows: &[(&[i64], &[i64])]) -> Result<(), (usize, Error)> {
        let room = &mut self.examples.labels;
        room.resize(room.len().max(rows.iter().map(|(tokens, _)| tokens.len()).sum()), 0);
        let (mut room, mut labelled) = (&mut room[..], <[Labelled; BLOCK_ROWS]>::default());
        for (slot, &(tokens, _)) in labelled.iter_mut().zip(rows) {
            *slot = (tokens, room.split_off_mut(..tokens.len()).expect("each token has room"));
        }
        self.task.label_rows(&mut labelled[..rows.len()])?;
        dispatch!(self.task.level, _ => {
            for (row, ((_, truth), (_, predictions))) in labelled.iter().zip(rows).enumerate() {
                self.counts.add(truth, predictions).map_err(|error| (row, error))?;
            }
            Ok(())
        })
    }

    /// Scores the predictions for the task's example `index`.
    pub fn add_indexed(&mut self, index: u64, predictions: &[i64]) -> Result<()> {
        self.task.refill(&mut self.examples, index..index.saturating_add(1), 1)?;
        let truth = self.examples.rows().next().unwrap_or_default().1;
        dispatch!(self.task.level, _ => self.counts.add(truth, predictions))
    }

    /// The score of the rows so far.
    pub fn finish(&self) -> Result<Score> {
        let total = self.counts.lengths.values().fold(Tally::default(), Tally::plus);
        if total.rows == 0 {
            bail!("there are no labels to score");
        }
        let mut baselines = self.baseline()?.map(|baseline| baseline.by_position()).unwrap_or_default();
        baselines.resize(self.counts.labels_at.len(), None);
        // The expected number of right guesses, and of labels, in a row of each length.
        let sums: Vec<_> = baselines
            .iter()
            .scan((0.0, 0.0), |sums, baseline| {
                *sums = baseline.map_or(*sums, |baseline| (sums.0 + baseline, sums.1 + 1.0));
                Some(*sums)
            })
            .collect();
        let by_length = self
            .counts
            .lengths
            .iter()
            .map(|(&length, tally)| tally.shares(length, ratio(sums[length - 1].0, sums[length - 1].1)));
        let ByLength { rows, tokens, token_accuracy, last_token_accuracy, sequence_accuracy, .. } =
            total.shares(0, None);
        let labels_at = self.counts.labels_at.iter().map(|&labels| labels as f64);
        Ok(Score {
            rows,
            tokens,
            token_accuracy,
            last_token_accuracy,
            sequence_accuracy,
            baseline: mean(baselines.iter().copied().zip(labels_at.clone())),
            by_position: self
                .counts
                .right_at
                .iter()
                .zip(labels_at)
                .map(|(&right, labels)| ratio(right as f64, labels))
                .collect(),
            tokens_by_position: self.counts.labels_at.clone(),
            by_length: by_length.collect(),
            baseline_by_position: baselines,
        })
    }

    /// The baseline of the task at the lengths that the rows had, whatever lengths it was given.
    fn baseline(&self) -> Result<Option<Baseline>> {
        let nominal = |tokens: Option<&usize>| {
            let tokens = tokens.map_or(1, |&tokens| tokens.min(Lengths::LIMIT as usize) as u32);
            let near = tokens.saturating_sub(1).max(1)..=tokens + 1;
            near.into_iter().find(|&length| self.task.machine.row_length(length) >= tokens).unwrap_or(tokens)
        };
        let lengths = Lengths::between(
            nominal(self.counts.lengths.keys().next()),
            nominal(self.counts.lengths.keys().next_back()),
        )?;
        self.task.for_sampling(lengths).map_or(Ok(None), |task| Baseline::of(&task))
    }
}

fn without_padding<'a>((tokens, predictions): (&'a [i64], &'a [i64])) -> (&'a [i64], &'a [i64]) {
    let is_padding = |at: usize| tokens[at] < 0 || tokens[at] == 0 && predictions.get(at) == Some(&IGNORED);
    let length = (0..tokens.len()).rfind(|&at| !is_padding(at)).map_or(0, |last| last + 1);
    (&tokens[..length], predictions)
}

impl Counts {
    #[inline(always)]
    fn add(&mut self, truth: &[i64], predictions: &[i64]) -> Result<()> {
        let length = truth.len();
        if predictions.len() < length {
            bail!("there are {} predictions for {length} tokens", predictions.len());
        }
        if self.labels_at.len() < length {
            self.labels_at.resize(length, 0);
            self.right_at.resize(length, 0);
        }
        let (mut labels, mut right_labels) = (0, 0);
        let counts = self.labels_at.iter_mut().zip(&mut self.right_at);
        for ((&label, &prediction), (labels_at, right_at)) in truth.iter().zip(predictions).zip(counts) {
            let counted = u64::from(label != IGNORED);
            let right = counted & u64::from(label == prediction);
            (*labels_at, *right_at) = (*labels_at + counted, *right_at + right);
            (labels, right_labels) = (labels + counted, right_labels + right);
        }
        if let Some(last) = truth.iter().rposition(|&label| label != IGNORED) {
            let (right_last, right_rows) =
                ((truth[last] == predictions[last]).into(), (right_labels == labels).into());
            let tally = self.lengths.entry(length).or_default();
            *tally = tally.plus(&Tally { rows: 1, labels, right_labels, right_last, right_rows });
        }
        Ok(())
    }
}

impl Tally {
    fn plus(self, other: &Self) -> Self {
        Self {
            rows: self.rows + other.rows,
            labels: self.labels + other.labels,
            right_labels: self.right_labels + other.right_labels,
            right_last: self.right_last + other.right_last,
            right_rows: self.right_rows + other.right_rows,
        }
    }

    fn shares(&self, length: usize, baseline: Option<f64>) -> ByLength {
        ByLength {
            length,
            rows: self.rows,
            tokens: self.labels,
            token_accuracy: self.right_labels as f64 / self.labels as f64,
            last_token_accuracy: self.right_last as f64 / self.rows as f64,
            sequence_accuracy: self.right_rows as f64 / self.rows as f64,
            baseline,
        }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "{} rows, {} labels\n", self.rows, self.tokens)?;
        writeln!(
            formatter,
            "Token accuracy       {:>6}  (baseline {})",
            percent(Some(self.token_accuracy)),
            percent(self.baseline)
        )?;
        writeln!(formatter, "Last-token accuracy  {:>6}", percent(Some(self.last_token_accuracy)))?;
        writeln!(formatter, "Sequence accuracy    {:>6}", percent(Some(self.sequence_accuracy)))?;

        writeln!(formatter, "\n{:>13}  Accuracy  Baseline", "Position")?;
        for range in table_ranges(self.by_position.len()) {
            let [accuracy, baseline] = [&self.by_position, &self.baseline_by_position].map(|shares| {
                percent(mean(range.clone().map(|at| (shares[at], self.tokens_by_position[at] as f64))))
            });
            writeln!(formatter, "{:>13}  {accuracy:>8}  {baseline:>8}", span(range.start, range.end - 1))?;
        }

        writeln!(formatter, "\n{:>13}  {:>8}     Token  Baseline      Last  Sequence", "Length", "Rows")?;
        for group in table_ranges(self.by_length.len()).map(|range| &self.by_length[range]) {
            let over = |share: fn(&ByLength) -> (Option<f64>, u64)| {
                format!(
                    "  {:>8}",
                    percent(mean(group.iter().map(share).map(|(share, weight)| (share, weight as f64))))
                )
            };
            let columns = [
                over(|rows| (Some(rows.token_accuracy), rows.tokens)),
                over(|rows| (rows.baseline, rows.tokens)),
                over(|rows| (Some(rows.last_token_accuracy), rows.rows)),
                over(|rows| (Some(rows.sequence_accuracy), rows.rows)),
            ];
            let (lengths, rows) =
                (span(group[0].length, group[group.len() - 1].length), group.iter().map(|rows| rows.rows));
            writeln!(formatter, "{lengths:>13}  {:>8}{}", rows.sum::<u64>(), columns.concat())?;
        }
        Ok(())
    }
}
