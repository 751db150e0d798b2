//! The text utilities, and the decoder behind `seqmill.decode`.

use std::path::PathBuf;
use std::sync::Mutex;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{Array, ArrayRef};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyString};
use seqmill::decode::{self, Options};
use seqmill::formats::rows::Writer;
use seqmill::text::{self, Delimiters};

use crate::convert::{Result, Whole, check_signals};

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(decode_base64, module)?)?;
    module.add_function(wrap_pyfunction!(split_fields, module)?)?;
    module.add_function(wrap_pyfunction!(read_until, module)?)?;
    module.add_class::<Cleaner>()?;
    module.add_class::<Decoder>()
}

/// Decodes strict base64: the standard alphabet, with padding and without whitespace.
#[pyfunction]
fn decode_base64(text: &Bound<PyAny>) -> Result<Vec<u8>> {
    let text = match text.cast::<PyString>() {
        Ok(text) => text.to_str()?.as_bytes(),
        Err(_) => text.extract().map_err(PyErr::from)?,
    };
    let mut bytes = Vec::new();
    text::decode_base64(text, &mut bytes)?;
    Ok(bytes)
}

/// Cuts `text` at every byte that is in `delimiters`, and keeps empty fields.
#[pyfunction]
fn split_fields<'a>(text: &'a [u8], delimiters: &[u8]) -> Vec<&'a [u8]> {
    let mut fields = Vec::new();
    Delimiters::new(delimiters).split(text, &mut fields);
    fields
}

/// The bytes before the first of `delimiters`, and the offset past it; without one, all of `text`.
#[pyfunction]
fn read_until<'a>(text: &'a [u8], delimiters: &[u8]) -> (&'a [u8], usize) {
    Delimiters::new(delimiters).read_until(text)
}

/// Drops invalid records, and fails once it has dropped more than `limit` in its lifetime.
#[pyclass(module = "seqmill")]
struct Cleaner {
    cleaner: text::Cleaner,
    limit: u64,
}

#[pymethods]
impl Cleaner {
    #[new]
    #[pyo3(signature = (limit = Whole(0)), text_signature = "(limit=0)")]
    fn new(limit: Whole) -> Self {
        Self { cleaner: text::Cleaner::new(limit.0), limit: limit.0 }
    }

    /// How many records it has dropped.
    #[getter]
    fn dropped(&self) -> u64 {
        self.cleaner.dropped()
    }

    /// The streams of a batch, without each record that is `None` in any of them.
    fn clean<'py>(
        &mut self,
        mut streams: Vec<Vec<Bound<'py, PyAny>>>,
    ) -> Result<Vec<Vec<Bound<'py, PyAny>>>> {
        self.cleaner.clean(&mut streams, |item| !item.is_none())?;
        Ok(streams)
    }

    fn __getnewargs__(&self) -> (u64,) {
        (self.limit,)
    }

    fn __getstate__(&self) -> u64 {
        self.dropped()
    }

    fn __setstate__(&mut self, dropped: u64) {
        // One that had failed goes on failing.
        self.cleaner.count(dropped).ok();
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    base64: Vec<String>,
    label: Option<String>,
    delimiter: Option<Vec<u8>>,
    header: Option<bool>,
    names: Option<Vec<String>>,
}

/// `report` is called with the message of each record that is dropped.
#[pyclass(frozen, module = "seqmill._native")]
struct Decoder {
    decoder: Mutex<Option<decode::Decoder<'static>>>,
    report: Py<PyAny>,
}

type Column<'py> = (String, Bound<'py, PyAny>);

#[pymethods]
impl Decoder {
    #[new]
    fn new(
        py: Python,
        path: PathBuf,
        settings: Settings,
        classes: Option<Whole>,
        max_errors: Whole,
        report: Py<PyAny>,
    ) -> Result<Self> {
        let Settings { base64, label, delimiter: delimiters, header, names } = settings;
        let base64 = base64.iter().map(|payload| payload.parse()).collect::<seqmill::Result<_>>()?;
        let (classes, max_errors) = (classes.map(|classes| classes.0), max_errors.0);
        let options = Options { base64, label, classes, delimiters, header, names, max_errors };
        let decoder = py.detach(|| decode::Decoder::open(Some(&path), &options))?;
        Ok(Self { decoder: Mutex::new(Some(decoder)), report })
    }

    /// The names and cells of the next batch's columns, or none at the end.
    fn next_batch<'py>(&self, py: Python<'py>) -> Result<Option<Vec<Column<'py>>>> {
        let mut dropped = Vec::new();
        let batch = py.detach(|| match &mut *self.decoder.lock().unwrap() {
            Some(decoder) => decoder.next_batch(|error| dropped.push(error)),
            None => Ok(None),
        });
        self.report_all(py, dropped)?;
        let Some(batch) = batch? else { return Ok(None) };
        let columns = batch.schema_ref().fields().iter().zip(batch.columns());
        columns.map(|(field, array)| Ok(Some((field.name().clone(), cells(py, array)?)))).collect()
    }

    /// Writes the remaining rows, and gives their number.
    fn write(&self, py: Python, path: PathBuf) -> Result<u64> {
        let mut total = 0;
        py.detach(|| {
            let Some(decoder) = self.decoder.lock().unwrap().take() else { return Ok(()) };
            decoder.write_to(Writer::create(Some(&path), None)?, |rows, dropped| {
                total += rows;
                Python::attach(|py| self.report_all(py, dropped)).map_err(std::io::Error::other)?;
                check_signals()
            })
        })?;
        Ok(total)
    }
}

impl Decoder {
    fn report_all(&self, py: Python, dropped: Vec<seqmill::Error>) -> PyResult<()> {
        dropped.iter().try_for_each(|error| self.report.call1(py, (error.to_string(),)).map(drop))
    }
}

/// A list of cells; for typed arrays, their dtype, the bytes of all their values, and their bounds.
fn cells<'py>(py: Python<'py>, array: &ArrayRef) -> PyResult<Bound<'py, PyAny>> {
    if let Some(text) = array.as_string_opt::<i32>() {
        text.iter().collect::<Vec<_>>().into_bound_py_any(py)
    } else if let Some(bytes) = array.as_binary_opt::<i32>() {
        bytes.iter().collect::<Vec<_>>().into_bound_py_any(py)
    } else if let Some(lists) = array.as_list_opt::<i32>() {
        let values = PyByteArray::new(py, &lists.values().to_data().buffers()[0]);
        (lists.value_type().to_string().to_lowercase(), values, lists.value_offsets()).into_bound_py_any(py)
    } else {
        array.as_primitive::<Int64Type>().values().to_vec().into_bound_py_any(py)
    }
}
