use std::sync::Arc;
use std::thread;

use arrow_array::Int32Array;
use arrow_schema::DataType;

use super::rows::{Source, Target};
use super::task_args::TaskArgs;
use super::{progress, tell};
use crate::error::bail;
use crate::formats::ahead;
use crate::formats::rows::{IntegerLists, Reader, Rows, nest};
use crate::{Result, Task};

/// Label the input_ids of a file, or check the label_ids that it has.
///
/// Other columns are kept. Example: seqmill label symmetric --n 5 --check s5.parquet
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    task: TaskArgs,
    #[command(flatten)]
    source: Source,
    /// Write nothing; report the rows whose labels are wrong, and fail if there are any
    #[arg(long, conflicts_with_all = ["output", "format"])]
    check: bool,
    #[command(flatten)]
    target: Target,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let task = self.task.task(crate::json!({"seed": 0}))?;
        let reader = self.source.open(&["input_ids", "input"])?;
        if self.check {
            return check(&task, reader);
        }
        let (mut writer, bar) = (self.target.create()?, progress(None, "rows"));
        thread::scope(|scope| -> Result<()> {
            for rows in ahead(scope, ahead(scope, reader).map(|rows| with_labels(&task, rows?))) {
                let rows = rows?;
                writer.write(&rows)?;
                bar.inc(rows.len() as u64);
            }
            Ok(())
        })?;
        writer.finish()
    }
}

fn with_labels(task: &Task, mut rows: Rows) -> Result<Rows> {
    let labels = labels(task, &rows)?;
    let values = Int32Array::from_iter_values(labels.values.iter().map(|&label| label as i32));
    rows.set(columns(&rows).1, nest(Arc::new(values), labels.iter().map(<[_]>::len), None)?)?;
    Ok(rows)
}

fn check(task: &Task, reader: Reader) -> Result<()> {
    let (mut total, mut wrong, bar) = (0, 0, progress(None, "rows"));
    thread::scope(|scope| -> Result<()> {
        for rows in ahead(scope, reader) {
            let rows = rows?;
            let (right, given) = (labels(task, &rows)?, given_labels(&rows, columns(&rows).1)?);
            for (row, (right, given)) in right.iter().zip(given.iter()).enumerate() {
                if right != given {
                    bar.suspend(|| tell(format_args!("{}: {}", rows.place(row), difference(right, given))));
                    wrong += 1_u64;
                }
            }
            total += rows.len();
            bar.inc(rows.len() as u64);
        }
        Ok(())
    })?;
    drop(bar);
    if total == 0 {
        bail!("there are no rows to check");
    } else if wrong > 0 {
        bail!("{wrong} of {total} rows have wrong labels");
    }
    tell(format_args!("all {total} rows have the right labels"));
    Ok(())
}

fn difference(right: &[i64], given: &[i64]) -> String {
    match right.iter().zip(given).position(|(right, given)| right != given) {
        Some(at) => format!("the label at position {at} is {}, and should be {}", given[at], right[at]),
        None => format!("there are {} labels for {} tokens", given.len(), right.len()),
    }
}

/// The names of the tokens and the labels. The word-problem format has its own.
pub(super) fn columns(rows: &Rows) -> (&'static str, &'static str) {
    if !rows.has("input_ids") && rows.has("input") { ("input", "target") } else { ("input_ids", "label_ids") }
}

fn labels(task: &Task, rows: &Rows) -> Result<IntegerLists> {
    let tokens = rows.integer_lists(columns(rows).0)?;
    let mut values = vec![0; tokens.values.len()];
    let mut rest = &mut values[..];
    let room = |row: &[i64]| rest.split_off_mut(..row.len()).expect("each token has a label");
    let mut pairs: Vec<_> = tokens.iter().zip(tokens.iter().map(room)).collect();
    task.label_rows(&mut pairs).map_err(|(row, error)| error.at(rows.place(row)))?;
    Ok(IntegerLists { values, offsets: tokens.offsets })
}

/// The labels in the file. An unsigned column has its largest value for -100.
pub(super) fn given_labels(rows: &Rows, name: &str) -> Result<IntegerLists> {
    use DataType::{FixedSizeList, LargeList, List, UInt8, UInt16};
    let mut labels = rows.integer_lists(name)?;
    let ignored: i64 = match rows.data_type(name) {
        Some(List(item) | LargeList(item) | FixedSizeList(item, _)) => match item.data_type() {
            UInt8 => u8::MAX.into(),
            UInt16 => u16::MAX.into(),
            _ => return Ok(labels),
        },
        _ => return Ok(labels),
    };
    labels.values.iter_mut().filter(|label| **label == ignored).for_each(|label| *label = -100);
    Ok(labels)
}
