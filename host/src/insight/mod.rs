//! What a task's data means: its algebra, the accuracy of guessing, and the score of a model.
//!
//! ```
//! use seqmill::{Task, insight, json};
//!
//! let report = insight::inspect(&Task::from_config(json!({"name": "alternating", "n": 5}))?)?;
//! assert_eq!((report.monoid_size, report.is_solvable), (Some(60), Some(false)));
//! # Ok::<(), seqmill::Error>(())
//! ```

mod algebra;
mod baseline;
mod inspection;
mod score;
mod svg;

pub use inspection::{Inspection, inspect};
pub use score::{ByLength, Score, Scorer};
pub use svg::{Svg, draw_automaton, plot_score};

/// A share as a percentage, or a dash.
fn percent(share: Option<f64>) -> String {
    share.map_or("-".into(), |share| format!("{:.1}%", 100.0 * share))
}

/// Cuts `count` items into at most twenty ranges, which is as many lines as a table should have.
fn table_ranges(count: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    let step = count.div_ceil(20).max(1);
    (0..count).step_by(step).map(move |first| first..count.min(first + step))
}

fn span(first: usize, last: usize) -> String {
    if first == last { first.to_string() } else { format!("{first}-{last}") }
}

/// The mean of the values that exist, each with its weight.
fn mean(values: impl Iterator<Item = (Option<f64>, f64)>) -> Option<f64> {
    let terms = values.filter_map(|(value, weight)| Some((value? * weight, weight)));
    let (sum, weight) = terms.fold((0.0, 0.0), |total, term| (total.0 + term.0, total.1 + term.1));
    ratio(sum, weight)
}

fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}
