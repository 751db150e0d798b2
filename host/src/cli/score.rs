use std::path::PathBuf;
use std::thread;

use super::label::{columns, given_labels};
use super::rows::Source;
use super::task_args::{SeriesArgs, TaskArgs};
use crate::Result;
use crate::error::bail;
use crate::formats::ahead;
use crate::formats::rows::Rows;
use crate::insight::{Scorer, plot_score};

/// Score a model's predictions, beside the accuracy of guessing.
///
/// Each row has `predictions`, and either `input_ids` or the example's `index`. An index needs the
/// seed and lengths that made the example. Padding is told by `lengths`, `attention_mask`, or -100.
///
/// Example: seqmill score parity predictions.jsonl --plot accuracy.svg
#[derive(clap::Args)]
#[command(mut_arg("seed", |seed| seed.help("The seed of the examples, for rows that give an index")))]
pub struct Args {
    #[command(flatten)]
    task: TaskArgs,
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    series: SeriesArgs,
    /// Print JSON, with every position and length
    #[arg(long)]
    json: bool,
    /// Also plot the accuracy by position and by length
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut scorer = Scorer::new(&self.task.task(self.series.config())?);
        let reader = self.source.open(&["predictions"])?;
        thread::scope(|scope| ahead(scope, reader).try_for_each(|rows| self.add(&mut scorer, &rows?)))?;
        let score = scorer.finish()?;
        if let Some(path) = &self.plot {
            plot_score(&score).save(path)?;
        }
        super::report(&score, self.json)
    }

    fn add(&self, scorer: &mut Scorer, rows: &Rows) -> Result<()> {
        let (predictions, tokens) = (rows.integer_lists("predictions")?, columns(rows).0);
        if rows.has(tokens) || !rows.has("index") {
            let (tokens, lengths) = (rows.integer_lists(tokens)?, lengths(rows)?);
            let mut tokens: Vec<_> = tokens.iter().collect();
            for (row, (tokens, length)) in tokens.iter_mut().zip(lengths.unwrap_or_default()).enumerate() {
                let Some(cut) = usize::try_from(length).ok().and_then(|length| tokens.get(..length)) else {
                    bail!(
                        "{}: the length is {length}, but there are {} tokens",
                        rows.place(row),
                        tokens.len()
                    );
                };
                *tokens = cut;
            }
            let added = scorer.add_rows(tokens.into_iter().zip(predictions.iter()));
            return added.map_err(|(row, error)| error.at(rows.place(row)));
        }
        if self.series.seed.is_none() {
            bail!("rows that give an index need the --seed that made the examples");
        }
        rows.text("index")?.iter().enumerate().try_for_each(|(row, text)| {
            let Ok(index) = text.trim().parse() else {
                bail!("{}: {text:.40} is not an index", rows.place(row))
            };
            scorer.add_indexed(index, predictions.row(row)).map_err(|error| error.at(rows.place(row)))
        })
    }
}

/// The length of each row without its padding, if a column tells it.
fn lengths(rows: &Rows) -> Result<Option<Vec<i64>>> {
    let (lists, padding) = if let Some(name) = ["lengths", "length"].into_iter().find(|name| rows.has(name)) {
        return rows.integers(name).map(Some);
    } else if rows.has("attention_mask") {
        let masks = rows.integer_lists("attention_mask")?;
        if let Some(row) = masks.iter().position(|mask| !mask.is_sorted_by(|a, b| a >= b)) {
            bail!("{}: attention_mask may have padding only at the end", rows.place(row));
        }
        (masks, 0)
    } else if rows.has("label_ids") {
        (given_labels(rows, "label_ids")?, -100)
    } else {
        return Ok(None);
    };
    let length =
        |list: &[i64]| list.iter().rposition(|&value| value != padding).map_or(0, |last| last as i64 + 1);
    Ok(Some(lists.iter().map(length).collect()))
}
