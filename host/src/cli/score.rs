use std::path::PathBuf;

use super::task_args::{SeriesArgs, TaskArgs};
use crate::error::bail;
use crate::formats::rows::{Format, Reader, Rows};
use crate::insight::{Scorer, plot_score};
use crate::{Error, Result};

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
    /// JSON Lines, CSV or Parquet [default: standard input]
    #[arg(value_name = "FILE")]
    input: Option<PathBuf>,
    #[command(flatten)]
    series: SeriesArgs,
    /// The format to read [default: by the extension, or jsonl]
    #[arg(long, value_name = "F")]
    input_format: Option<Format>,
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
        for rows in Reader::open(self.input.as_deref(), self.input_format)? {
            let rows = rows?;
            let predictions = rows.integer_lists("predictions")?;
            let at = |row| {
                let rows = &rows;
                move |error: Error| error.at(rows.place(row))
            };
            let tokens = super::label::columns(&rows).0;
            if rows.has(tokens) || !rows.has("index") {
                let (tokens, lengths) = (rows.integer_lists(tokens)?, lengths(&rows)?);
                for (row, tokens) in tokens.iter().enumerate() {
                    let tokens = lengths.as_ref().map_or(Some(tokens), |lengths| tokens.get(..lengths[row]));
                    let tokens = tokens.ok_or_else(|| Error::invalid("the row is shorter than its length"));
                    tokens.and_then(|tokens| scorer.add(tokens, predictions.row(row))).map_err(at(row))?;
                }
            } else if self.series.seed.is_none() {
                bail!("rows that give an index need the --seed that made the examples");
            } else {
                for (row, index) in rows.text("index")?.iter().enumerate() {
                    let index = index
                        .trim()
                        .parse()
                        .map_err(|_| Error::Invalid(format!("{index:.40} is not an index")));
                    index
                        .and_then(|index| scorer.add_indexed(index, predictions.row(row)))
                        .map_err(at(row))?;
                }
            }
        }
        let score = scorer.finish()?;
        if let Some(path) = &self.plot {
            plot_score(&score).save(path)?;
        }
        super::report(&score, self.json)
    }
}

/// The length of each row without its padding, if a column tells it.
fn lengths(rows: &Rows) -> Result<Option<Vec<usize>>> {
    if let Some(name) = ["lengths", "length"].into_iter().find(|name| rows.has(name)) {
        return Ok(Some(rows.integers(name)?.into_iter().map(|length| length as usize).collect()));
    }
    let Some((name, padding)) =
        [("attention_mask", 0), ("label_ids", -100)].into_iter().find(|(name, _)| rows.has(name))
    else {
        return Ok(None);
    };
    let lists = rows.integer_lists(name)?;
    if let Some(row) = lists.iter().position(|list| padding == 0 && !list.is_sorted_by(|a, b| a >= b)) {
        bail!("{}: attention_mask may have padding only at the end", rows.place(row));
    }
    Ok(Some(
        lists
            .iter()
            .map(|list| list.iter().rposition(|&value| value != padding).map_or(0, |last| last + 1))
            .collect(),
    ))
}
