//! Labels and scores for tokens that the user brings, as lists or as arrays of any integer type.

use std::path::PathBuf;

use numpy::prelude::*;
use numpy::{PyArrayDyn, PyReadonlyArrayDyn, PyUntypedArray};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};
use pyo3::{IntoPyObjectExt, intern};
use seqmill::insight::{self, Scorer};
use seqmill::json;

use crate::convert::{PART_TOKENS, Result, Whole, check_signals, from_json, invalid};
use crate::memory::empty;
use crate::task::Task;

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(inspect, module)?)?;
    module.add_function(wrap_pyfunction!(score, module)?)
}

pub fn label<'py>(
    task: &seqmill::Task,
    input_ids: &Bound<'py, PyAny>,
    lengths: Option<&Bound<'py, PyAny>>,
) -> Result<Bound<'py, PyAny>> {
    let (py, tokens) = (input_ids.py(), Sequences::of("input_ids", input_ids)?);
    let results: Vec<_> =
        tokens.arrays.iter().map(|array| empty(py, array.shape())).collect::<Result<_>>()?;
    let mut borrowed: Vec<_> = results.iter().map(PyArrayMethods::readwrite).collect();
    let mut labels = Vec::new();
    for array in &mut borrowed {
        let width = array.shape().last().map_or(1, |&width| width.max(1));
        let rows = array.shape().iter().rev().skip(1).product();
        let chunks = array.as_slice_mut().map_err(PyErr::from)?.chunks_mut(width);
        labels.extend(chunks.chain(std::iter::repeat_with(Default::default)).take(rows));
    }
    let mut rows: Vec<_> = tokens.rows(lengths)?.into_iter().zip(labels).collect();
    let count = rows.len();
    py.detach(|| {
        let widest = rows.iter().fold(1, |widest, (_, labels)| labels.len().max(widest));
        let part = (PART_TOKENS / widest).max(1).next_multiple_of(16);
        (0..).step_by(part).zip(rows.chunks_mut(part)).try_for_each(|(first, rows)| {
            rows.iter_mut().for_each(|(tokens, labels)| labels[tokens.len()..].fill(-100));
            task.label_rows(rows).map_err(|(row, error)| at_row(error, first + row, count))?;
            if first + part < count { check_signals() } else { Ok(()) }
        })
    })?;
    drop(borrowed);
    Ok(match &results[..] {
        [only] => only.clone().into_any(),
        _ => results.into_bound_py_any(py)?,
    })
}

/// A task's size, algebra and baselines, as `seqmill inspect --json` gives them. `None` means unknown.
///
/// `graph` names an SVG file in which to draw the automaton.
#[pyfunction]
#[pyo3(signature = (task, graph = None))]
fn inspect<'py>(py: Python<'py>, task: &Task, graph: Option<PathBuf>) -> Result<Bound<'py, PyAny>> {
    let inspection = py.detach(|| {
        graph.map(|path| insight::draw_automaton(&task.inner)?.save(&path)).transpose()?;
        insight::inspect(&task.inner)
    })?;
    Ok(from_json(py, &json!(inspection))?)
}

/// The accuracy of `predictions` beside the baseline, as `seqmill score --json` gives it.
///
/// Give the `input_ids`, with their `lengths` if they are padded, or the `indices` of the task's
/// examples. `plot` names an SVG file for the accuracy by position and by length.
#[pyfunction]
#[pyo3(signature = (task, predictions, input_ids = None, lengths = None, *, indices = None, plot = None))]
fn score<'py>(
    task: &Task,
    predictions: &Bound<'py, PyAny>,
    input_ids: Option<&Bound<'py, PyAny>>,
    lengths: Option<&Bound<'py, PyAny>>,
    indices: Option<Vec<Whole>>,
    plot: Option<PathBuf>,
) -> Result<Bound<'py, PyAny>> {
    let (py, mut scorer) = (predictions.py(), Scorer::new(&task.inner));
    let predictions = Sequences::of("predictions", predictions)?;
    let predictions = predictions.rows(None)?;
    let check = |count| match count == predictions.len() {
        true => Ok(()),
        false => {
            Err(invalid(format!("there are {} rows of predictions for {count} examples", predictions.len())))
        }
    };
    match (input_ids, indices) {
        (Some(input_ids), None) => {
            let tokens = Sequences::of("input_ids", input_ids)?;
            let tokens = tokens.rows(lengths)?;
            check(tokens.len())?;
            for_each_row(py, &predictions, |row, predictions| scorer.add(tokens[row], predictions))?;
        }
        (None, Some(indices)) => {
            check(indices.len())?;
            for_each_row(py, &predictions, |row, predictions| {
                scorer.add_indexed(indices[row].0, predictions)
            })?;
        }
        _ => return Err(invalid("give either input_ids or indices")),
    }
    let score = py.detach(|| scorer.finish())?;
    plot.map(|path| insight::plot_score(&score).save(&path)).transpose()?;
    Ok(from_json(py, &json!(score))?)
}

/// Visits the rows without the GIL, looks for Ctrl-C now and then, and names the row in an error.
fn for_each_row(
    py: Python,
    rows: &[&[i64]],
    mut visit: impl FnMut(usize, &[i64]) -> seqmill::Result<()> + Send,
) -> seqmill::Result<()> {
    let mut unchecked = 0;
    py.detach(|| {
        rows.iter().enumerate().try_for_each(|(row, values)| {
            visit(row, values).map_err(|error| at_row(error, row, rows.len()))?;
            unchecked = (unchecked + values.len()).min(PART_TOKENS) % PART_TOKENS;
            if unchecked == 0 && !values.is_empty() { check_signals() } else { Ok(()) }
        })
    })
}

fn at_row(error: seqmill::Error, row: usize, count: usize) -> seqmill::Error {
    if count > 1 { error.at(format_args!("row {row}")) } else { error }
}

/// One array whose last axis is time, or one for each row of a ragged list.
struct Sequences<'py> {
    arrays: Vec<PyReadonlyArrayDyn<'py, i64>>,
}

impl<'py> Sequences<'py> {
    fn of(name: &str, values: &Bound<'py, PyAny>) -> Result<Self> {
        let parts = ragged_rows(values).unwrap_or_else(|| vec![values.clone()]);
        let arrays: Vec<_> = parts.iter().map(|part| integers(name, part)).collect::<Result<_>>()?;
        if arrays.iter().any(|array| array.ndim() == 0) {
            return Err(invalid(format!("{name} must be a sequence")));
        }
        Ok(Self { arrays })
    }

    fn rows(&self, lengths: Option<&Bound<PyAny>>) -> Result<Vec<&[i64]>> {
        let mut rows = Vec::new();
        for array in &self.arrays {
            let (&width, leading) = array.shape().split_last().expect("it has an axis");
            let values = array.as_slice().map_err(PyErr::from)?;
            rows.extend((0..leading.iter().product()).map(|row: usize| &values[row * width..][..width]));
        }
        let Some(lengths) = lengths else { return Ok(rows) };
        let lengths = integers("lengths", lengths)?;
        let cut = rows.iter().zip(lengths.as_array()).map(|(row, &length)| row.get(..length as usize));
        let cut = cut.collect::<Option<_>>().filter(|_| lengths.len() == rows.len());
        cut.ok_or_else(|| invalid("lengths must have a value for each row, from 0 to its width"))
    }
}

/// The rows of a list, if they are not all as long.
fn ragged_rows<'py>(values: &Bound<'py, PyAny>) -> Option<Vec<Bound<'py, PyAny>>> {
    let is_list = values.is_instance_of::<PyList>() || values.is_instance_of::<PyTuple>();
    let first = is_list.then(|| values.get_item(0).ok()?.len().ok())??;
    values
        .extract()
        .ok()
        .filter(|rows: &Vec<Bound<PyAny>>| rows.iter().any(|row| row.len().ok() != Some(first)))
}

/// Integers of any type and stride as a contiguous int64 array.
fn integers<'py>(name: &str, values: &Bound<'py, PyAny>) -> Result<PyReadonlyArrayDyn<'py, i64>> {
    let numpy = values.py().import(intern!(values.py(), "numpy"))?;
    let array =
        numpy.call_method1("asarray", (values,))?.cast_into::<PyUntypedArray>().map_err(PyErr::from)?;
    if !array.is_empty() && !b"iub".contains(&array.dtype().kind()) {
        return Err(invalid(format!("{name} must be integers, not {}", array.dtype())));
    }
    let array = numpy.call_method1("require", (array, "int64", "CA"))?;
    Ok(array.cast_into::<PyArrayDyn<i64>>().map_err(PyErr::from)?.try_readonly().map_err(PyErr::from)?)
}
