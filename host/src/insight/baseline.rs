//! How well one does by ignoring the input and guessing the commonest label.

use seqmill_core::automata::{Cues, IGNORED, Law, Lengths};
use seqmill_core::random::Chance;

use super::ratio;
use crate::tasks::tables::Moves;
use crate::{Result, Task};

/// The most moves times positions that are worked out exactly.
const MAX_WORK: usize = 1 << 28;
const SAMPLE_TOKENS: usize = 1 << 22;
/// A sample of fewer rows would say nothing.
const MIN_ROWS: usize = 256;

pub(super) struct Baseline {
    pub exact: bool,
    /// The commonest label over all positions, and how often it is right.
    pub label: Option<u32>,
    pub accuracy: Option<f64>,
    /// For each position, the probability that its own commonest label is right, and that it has a label.
    pub positions: Vec<(f64, f64)>,
}

impl Baseline {
    /// None if the task is too long and too large.
    pub fn of(task: &Task) -> Result<Option<Self>> {
        let (width, lengths) = (task.width(), task.examples().lengths);
        let exact = task.machine.moves((MAX_WORK / (width + 64)).min(1 << 20)).filter(|_| width <= 1 << 20);
        match exact {
            Some((_, _, Cues::Resets { .. })) | None => Self::sampled(task),
            Some((_, _, Cues::FromEnd { .. })) if lengths.min() < lengths.max() => Self::sampled(task),
            Some((moves, law, cues)) => Ok(Some(Self::exact(task, &moves, law, cues))),
        }
    }

    pub fn by_position(&self) -> Vec<Option<f64>> {
        self.positions.iter().map(|&(right, labelled)| ratio(right, labelled)).collect()
    }

    /// Carries the distribution of the state along the row.
    fn exact(task: &Task, moves: &Moves, law: Law, cues: Cues) -> Self {
        let mut labels = moves.labels.clone();
        labels.sort_unstable();
        labels.dedup();
        labels.retain(|&label| label != IGNORED);
        let places: Vec<_> = moves.labels.iter().map(|label| labels.binary_search(label).ok()).collect();
        let (draws, reach) = (probabilities(law), reach(task, task.examples().lengths));

        let alternating = if let Cues::Alternating(chance) = cues { probability(chance) } else { 0.0 };
        let (mut states, mut alternating_state) = (vec![0.0; places.len()], 0);
        states[0] = 1.0 - alternating;
        let (mut totals, mut positions) = (vec![0.0; labels.len()], Vec::new());
        for (position, reach) in reach.into_iter().enumerate() {
            let mut next = vec![0.0; states.len()];
            for (&weight, targets) in states.iter().zip(moves.next.chunks(moves.outcomes)) {
                match cues {
                    Cues::FromEnd { distance, draw } if position + distance as usize == task.width() => {
                        next[targets[draw as usize] as usize] += weight;
                    }
                    _ => targets
                        .iter()
                        .zip(&draws)
                        .for_each(|(&target, draw)| next[target as usize] += weight * draw),
                }
            }
            // Arithmetic on the subnormal numbers that a dying state would reach is very slow.
            states = next.into_iter().map(|weight| if weight < 1e-200 { 0.0 } else { weight }).collect();
            if alternating > 0.0 {
                alternating_state = moves.next[alternating_state * moves.outcomes + position % 2] as usize;
            }

            let mut shares = vec![0.0; labels.len()];
            for (place, weight) in
                places.iter().zip(&states).chain([(&places[alternating_state], &alternating)])
            {
                if let Some(place) = *place {
                    shares[place] += reach * weight;
                }
            }
            totals.iter_mut().zip(&shares).for_each(|(total, share)| *total += share);
            positions.push((shares.iter().copied().fold(0.0, f64::max), shares.iter().sum()));
        }
        let best = (0..labels.len()).rev().max_by(|&a, &b| totals[a].total_cmp(&totals[b]));
        let accuracy = best.and_then(|best| ratio(totals[best], totals.iter().sum()));
        Self { exact: true, label: best.map(|best| labels[best]), accuracy, positions }
    }

    /// Picks each guess on one sample and tries it on another, so that chance does not flatter it.
    fn sampled(task: &Task) -> Result<Option<Self>> {
        let (width, rows) = (task.width(), SAMPLE_TOKENS / 2 / task.width());
        if rows < MIN_ROWS {
            return Ok(None);
        }
        let task = task.for_sampling(task.examples().lengths)?;
        let [picking, trying] = [0, rows as u64].map(|start| task.batch::<i32>(start..start + rows as u64));
        let (picking, trying) = (picking?.labels, trying?.labels);
        let guess = |first, step| {
            let column = |labels: &[i32]| {
                labels[first..].iter().copied().step_by(step).filter(|&label| label >= 0).collect()
            };
            let (mut picked, tried): (Vec<_>, Vec<_>) = (column(&picking), column(&trying));
            picked.sort_unstable();
            let best = picked.chunk_by(i32::eq).rev().max_by_key(|run| run.len()).map(|run| run[0]);
            let right = tried.iter().filter(|&&label| Some(label) == best).count();
            (best, (right as f64 / rows as f64, tried.len() as f64 / rows as f64))
        };
        let (label, (right, labelled)) = guess(0, 1);
        let positions = (0..width).map(|position| guess(position, width).1).collect();
        Ok(Some(Self {
            exact: false,
            label: label.map(|label| label as u32),
            accuracy: ratio(right, labelled),
            positions,
        }))
    }
}

/// For each position, the probability that a row is long enough to have it.
fn reach(task: &Task, lengths: Lengths) -> Vec<f64> {
    let count = f64::from(lengths.max() - lengths.min() + 1);
    let mut reach = Vec::new();
    for length in lengths.min()..=lengths.max() {
        reach.resize(task.machine.row_length(length) as usize, f64::from(lengths.max() - length + 1) / count);
    }
    reach
}

fn probabilities(law: Law) -> Vec<f64> {
    let below = |thresholds: &[Chance], draw: u32| {
        thresholds.get(draw as usize).map_or(1.0, |&chance| probability(chance))
    };
    let of_draw = |draw: u32| match law {
        Law::Uniform(outcomes) => 1.0 / f64::from(outcomes),
        Law::Bits { count, chance } => {
            let (set, p) = (draw.count_ones() as i32, probability(chance));
            p.powi(set) * (1.0 - p).powi(count as i32 - set)
        }
        Law::Weighted(thresholds) => {
            below(thresholds, draw) - draw.checked_sub(1).map_or(0.0, |draw| below(thresholds, draw))
        }
    };
    (0..law.outcomes()).map(of_draw).collect()
}

fn probability(chance: Chance) -> f64 {
    if chance == Chance::ALWAYS { 1.0 } else { f64::from(chance.0) / 2f64.powi(32) }
}
