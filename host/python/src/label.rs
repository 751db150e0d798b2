//! Labels and scores for tokens that the user brings, as lists or as arrays of any integer type.

use std::path::PathBuf;

use numpy::prelude::*;
use numpy::{PyArrayDyn, PyReadonlyArrayDyn, PyUntypedArray};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};
use pyo3::{IntoPyObjectExt, intern};
use seqmill::insight::{self, Scorer};
use seqmill::json;

use crate::convert::{Pace, Result, Whole, from_json, invalid};
use crate::memory::empty;
use crate::task::Task;

/// Enough rows to label side by side, and few enough for their list to stay in the cache.
const BLOCK_ROWS: usize = 256;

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
    let (rows, count) = (tokens.rows(lengths)?, tokens.count());
    let mut arrays = Vec::new();
    for array in &mut borrowed {
        let (count, width) = shape(array);
        let rows = array.as_slice_mut().map_err(PyErr::from)?.chunks_mut(width.max(1));
        arrays.push(rows.chain(std::iter::repeat_with(Default::default)).take(count));
    }
    py.detach(|| {
        let (mut rows, mut block, mut pace) =
            (rows.zip(arrays.into_iter().flatten()), Vec::new(), Pace::default());
        (0..count).step_by(BLOCK_ROWS).try_for_each(|first| {
            block.clear();
            block.extend(rows.by_ref().take(BLOCK_ROWS));
            block.iter_mut().for_each(|(tokens, labels)| labels[tokens.len()..].fill(-100));
            task.label_rows(&mut block).map_err(|(row, error)| at_row(error, first + row, count))?;
            pace.advance(block.iter().map(|(tokens, _)| tokens.len()).sum())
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
    let (count, mut pace) = (predictions.count(), Pace::default());
    let check = |examples| match examples == count {
        true => Ok(()),
        false => Err(invalid(format!("there are {count} rows of predictions for {examples} examples"))),
    };
    match (input_ids, indices) {
        (Some(input_ids), None) => {
            let tokens = Sequences::of("input_ids", input_ids)?;
            check(tokens.count())?;
            let (mut tokens, mut rows) = (tokens.rows(lengths)?, predictions.rows(None)?);
            py.detach(|| {
                (0..count).step_by(BLOCK_ROWS).try_for_each(|first| {
                    let mut work = 0;
                    let block = tokens.by_ref().take(BLOCK_ROWS).inspect(|tokens| work += tokens.len());
                    let added = scorer.add_rows(block.zip(&mut rows));
                    added.map_err(|(row, error)| at_row(error, first + row, count))?;
                    pace.advance(work)
                })
            })?;
        }
        (None, Some(indices)) => {
            check(indices.len())?;
            let rows = predictions.rows(None)?;
            py.detach(|| {
                rows.zip(indices).enumerate().try_for_each(|(row, (predicted, index))| {
                    scorer.add_indexed(index.0, predicted).map_err(|error| at_row(error, row, count))?;
                    pace.advance(predicted.len())
                })
            })?;
        }
        _ => return Err(invalid("give either input_ids or indices")),
    }
    let score = py.detach(|| scorer.finish())?;
    plot.map(|path| insight::plot_score(&score).save(&path)).transpose()?;
    Ok(from_json(py, &json!(score))?)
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

    fn count(&self) -> usize {
        self.arrays.iter().map(|array| shape(array).0).sum()
    }

    /// The rows, each cut to its length.
    fn rows<'a>(
        &'a self,
        lengths: Option<&Bound<PyAny>>,
    ) -> Result<impl Iterator<Item = &'a [i64]> + Send + use<'a>> {
        let arrays = self.arrays.iter().map(|array| Ok((array.as_slice()?, shape(array))));
        let arrays = arrays.collect::<PyResult<Vec<_>>>()?.into_iter();
        let rows = arrays
            .flat_map(|(values, (count, width))| (0..count).map(move |row| &values[row * width..][..width]));
        let lengths = lengths.map(|lengths| integers("lengths", lengths)).transpose()?;
        let lengths =
            lengths.map(|lengths| Vec::from_iter(lengths.as_array().iter().map(|&length| length as usize)));
        if let Some(lengths) = &lengths
            && (lengths.len() != self.count()
                || rows.clone().zip(lengths).any(|(row, &length)| length > row.len()))
        {
            return Err(invalid("lengths must have a value for each row, from 0 to its width"));
        }
        let mut lengths = lengths.unwrap_or_default().into_iter();
        Ok(rows.map(move |row| &row[..lengths.next().unwrap_or(row.len())]))
    }
}

/// The number of rows in an array, and their width.
fn shape(array: &Bound<PyArrayDyn<i64>>) -> (usize, usize) {
    array.shape().split_last().map_or((1, 1), |(&width, leading)| (leading.iter().product(), width))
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
