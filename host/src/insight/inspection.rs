use std::fmt;

use serde::Serialize;

use super::algebra::Algebra;
use super::baseline::Baseline;
use super::{mean, percent, span, table_ranges};
use crate::{Result, Task};

/// The most states times tokens that are explored.
const MAX_MOVES: usize = 1 << 21;

/// What [`inspect`] finds. None means unknown, because the task is too large. `Display` gives a report.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Inspection {
    /// The largest token plus one.
    pub n_tokens: u32,
    /// The largest label plus one.
    pub n_labels: u32,
    /// How many states can be reached.
    pub n_states: Option<u64>,
    /// How many different maps from states to states the strings make, the empty string included.
    pub monoid_size: Option<u64>,
    /// Whether every token permutes the states.
    pub is_group: Option<bool>,
    /// Whether the monoid holds no group but the trivial one.
    pub is_aperiodic: Option<bool>,
    /// Whether every group in the monoid is solvable.
    pub is_solvable: Option<bool>,
    /// What that implies for a Transformer.
    pub transformer: &'static str,
    /// The commonest label.
    pub commonest_label: Option<u32>,
    /// The accuracy of always guessing it.
    pub baseline: Option<f64>,
    /// The accuracy of guessing each position's own commonest label, or none where all are ignored.
    pub baseline_by_position: Vec<Option<f64>>,
    /// That accuracy over all positions.
    pub positional_baseline: Option<f64>,
    /// Whether the baselines are exact, and not estimated from a sample.
    pub baseline_is_exact: bool,
}

/// Works out a task's size, algebra and baselines.
pub fn inspect(task: &Task) -> Result<Inspection> {
    let graph = task.machine.graph(MAX_MOVES);
    let Algebra { monoid_size, is_group, is_aperiodic, is_solvable } =
        graph.as_ref().map(Algebra::of).unwrap_or_default();
    let baseline = Baseline::of(task)?;
    let baseline = baseline.as_ref();
    let by_position = baseline.map(Baseline::by_position).unwrap_or_default();
    let weights = baseline.into_iter().flat_map(|baseline| &baseline.positions).map(|position| position.1);
    Ok(Inspection {
        n_tokens: task.n_tokens(),
        n_labels: task.n_labels(),
        n_states: graph.map(|graph| graph.labels.len() as u64),
        monoid_size,
        is_group,
        is_aperiodic,
        is_solvable,
        transformer: match (is_aperiodic, is_solvable) {
            (Some(true), _) => {
                "A constant depth can track the state at any length, with no modular counting."
            }
            (_, Some(true)) => {
                "A constant depth can track the state at any length, but must count modulo some number."
            }
            (_, Some(false)) => {
                "No constant depth can track the state at every length, unless TC0 = NC1. A logarithmic depth can."
            }
            (_, None) => "A logarithmic depth can track the state. Whether a constant one can is unknown.",
        },
        commonest_label: baseline.and_then(|baseline| baseline.label),
        baseline: baseline.and_then(|baseline| baseline.accuracy),
        positional_baseline: mean(by_position.iter().copied().zip(weights)),
        baseline_by_position: by_position,
        baseline_is_exact: baseline.is_some_and(|baseline| baseline.exact),
    })
}

impl fmt::Display for Inspection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = |number: Option<u64>| number.map_or("unknown".into(), |number| number.to_string());
        let answer =
            |answer: Option<bool>| answer.map_or("unknown", |yes| if yes { "yes" } else { "no" }).to_owned();
        for (name, value) in [
            ("Tokens", self.n_tokens.to_string()),
            ("Labels", self.n_labels.to_string()),
            ("Reachable states", number(self.n_states)),
            ("Transition monoid", number(self.monoid_size)),
            ("Group", answer(self.is_group)),
            ("Aperiodic", answer(self.is_aperiodic)),
            ("Solvable", answer(self.is_solvable)),
        ] {
            writeln!(formatter, "{name:<19}{value}")?;
        }
        writeln!(
            formatter,
            "\nFor a Transformer (Liu et al., \"Transformers Learn Shortcuts to Automata\"):\n{}\n",
            self.transformer
        )?;

        let Some(label) = self.commonest_label else {
            return writeln!(formatter, "The accuracy of guessing is unknown.");
        };
        let about = if self.baseline_is_exact { "" } else { "about " };
        writeln!(
            formatter,
            "Always guessing the commonest label, {label}, scores {about}{}.",
            percent(self.baseline)
        )?;
        writeln!(
            formatter,
            "Guessing each position's commonest label scores {about}{}:\n",
            percent(self.positional_baseline)
        )?;
        writeln!(formatter, "{:>15}  Baseline", "Position")?;
        for range in table_ranges(self.baseline_by_position.len()) {
            let share = mean(self.baseline_by_position[range.clone()].iter().map(|&share| (share, 1.0)));
            writeln!(formatter, "{:>15}  {:>8}", span(range.start, range.end - 1), percent(share))?;
        }
        Ok(())
    }
}
