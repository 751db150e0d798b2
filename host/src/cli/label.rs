use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::{Int32Array, ListArray};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{DataType, Field};

use super::task_args::TaskArgs;
use super::tell;
use crate::error::bail;
use crate::formats::rows::{Format, IntegerLists, Reader, Rows, Writer};
use crate::{Error, Result, Task};

/// Label the input_ids of a file, or check the label_ids that it has.
///
/// Other columns are kept. Example: seqmill label symmetric --n 5 --check s5.parquet
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    task: TaskArgs,
    /// JSON Lines, CSV or Parquet [default: standard input]
    #[arg(value_name = "FILE")]
    input: Option<PathBuf>,
    /// Write nothing; report the rows whose labels are wrong, and fail if there are any
    #[arg(long, conflicts_with_all = ["output", "format"])]
    check: bool,
    /// The format to read [default: by the extension, or jsonl]
    #[arg(long, value_name = "F")]
    input_format: Option<Format>,
    /// The format to write [default: by the extension of -o, or jsonl]
    #[arg(long, value_name = "F")]
    format: Option<Format>,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let task = self.task.task(crate::json!({"seed": 0}))?;
        let reader = Reader::open(self.input.as_deref(), self.input_format)?;
        if self.check {
            return check(&task, reader);
        }
        let mut writer = Writer::create(self.output.as_deref(), self.format)?;
        let bar = super::progress(None, "rows");
        for rows in reader {
            let mut rows = rows?;
            let labels = labels(&task, &rows)?;
            let item = Arc::new(Field::new_list_field(DataType::Int32, true));
            let offsets = OffsetBuffer::from_lengths(labels.iter().map(<[_]>::len));
            let values = Int32Array::from_iter_values(labels.values.iter().map(|&label| label as i32));
            rows.set(columns(&rows).1, Arc::new(ListArray::try_new(item, offsets, Arc::new(values), None)?))?;
            writer.write(&rows)?;
            bar.inc(rows.len() as u64);
        }
        writer.finish()
    }
}

fn check(task: &Task, reader: Reader) -> Result<()> {
    let (mut total, mut wrong) = (0, 0u64);
    let bar = super::progress(None, "rows");
    for rows in reader {
        let rows = rows?;
        let (right, given) = (labels(task, &rows)?, given_labels(&rows)?);
        for (row, (right, given)) in right.iter().zip(given.iter()).enumerate().filter(|(_, (a, b))| a != b) {
            let cause = match right.iter().zip(given).position(|(right, given)| right != given) {
                Some(at) => {
                    format!("the label at position {at} is {}, and should be {}", given[at], right[at])
                }
                None => format!("there are {} labels for {} tokens", given.len(), right.len()),
            };
            bar.suspend(|| tell(format_args!("{}: {cause}", rows.place(row))));
            wrong += 1;
        }
        total += rows.len();
        bar.inc(rows.len() as u64);
    }
    drop(bar);
    if wrong > 0 {
        bail!("{wrong} of {total} rows have wrong labels");
    }
    tell(format_args!("all {total} rows have the right labels"));
    Ok(())
}

/// The names of the tokens and the labels. The word-problem format has its own.
pub(super) fn columns(rows: &Rows) -> (&'static str, &'static str) {
    if !rows.has("input_ids") && rows.has("input") { ("input", "target") } else { ("input_ids", "label_ids") }
}

fn labels(task: &Task, rows: &Rows) -> Result<IntegerLists> {
    let tokens = rows.integer_lists(columns(rows).0)?;
    let mut values = vec![0; tokens.values.len()];
    for (row, ends) in tokens.offsets.windows(2).enumerate() {
        let at_row = |error: Error| error.at(rows.place(row));
        task.label(tokens.row(row), &mut values[ends[0]..ends[1]]).map_err(at_row)?;
    }
    Ok(IntegerLists { values, offsets: tokens.offsets })
}

/// The labels in the file. An unsigned column has its largest value for -100.
fn given_labels(rows: &Rows) -> Result<IntegerLists> {
    let name = columns(rows).1;
    let mut labels = rows.integer_lists(name)?;
    let ignored: i64 = match rows.data_type(name) {
        Some(DataType::List(item)) if *item.data_type() == DataType::UInt8 => u8::MAX.into(),
        Some(DataType::List(item)) if *item.data_type() == DataType::UInt16 => u16::MAX.into(),
        _ => return Ok(labels),
    };
    labels.values.iter_mut().filter(|label| **label == ignored).for_each(|label| *label = -100);
    Ok(labels)
}
