//! Errors and plain values between Python and Rust.

use pyo3::exceptions::{PyOverflowError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use serde_json::Value;

/// An exception. Bad input is a `ValueError` with the command's message, and an I/O failure an `OSError`.
pub struct Error(PyErr);

pub type Result<T> = std::result::Result<T, Error>;

pub fn invalid(message: impl std::fmt::Display) -> Error {
    Error(PyValueError::new_err(message.to_string()))
}

impl From<seqmill::Error> for Error {
    fn from(error: seqmill::Error) -> Self {
        match error {
            seqmill::Error::Io(cause) => Self(cause.into()),
            other => invalid(other),
        }
    }
}

impl From<seqmill::core::Error> for Error {
    fn from(error: seqmill::core::Error) -> Self {
        invalid(error)
    }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        error.0
    }
}

/// Each thread handles this many tokens between two looks for Ctrl-C.
pub const PART_TOKENS: usize = 1 << 22;

/// Lets Ctrl-C stop a long job that runs without the GIL. Call it between the job's parts.
pub fn check_signals() -> seqmill::Result<()> {
    // PyO3 takes the exception out of the I/O error again.
    Python::attach(|py| py.check_signals()).map_err(|exception| std::io::Error::other(exception).into())
}

/// Looks for Ctrl-C each time that enough tokens have gone by.
#[derive(Default)]
pub struct Pace(usize);

impl Pace {
    pub fn advance(&mut self, tokens: usize) -> seqmill::Result<()> {
        self.0 += tokens;
        if self.0 < PART_TOKENS / 2 {
            return Ok(());
        }
        self.0 = 0;
        check_signals()
    }
}

/// An integer argument for which a value out of range is a `ValueError`.
#[derive(Clone, Copy)]
pub struct Whole<T = u64>(pub T);

impl<'py, T: TryFrom<u64>> FromPyObject<'_, 'py> for Whole<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        match object.extract::<u64>().map(T::try_from) {
            Ok(Ok(value)) => Ok(Self(value)),
            Err(error) if !error.is_instance_of::<PyOverflowError>(object.py()) => Err(error),
            _ => Err(invalid(format!(
                "{} is not a whole number from 0 to 2^{} - 1",
                *object,
                8 * size_of::<T>()
            ))
            .0),
        }
    }
}

/// Plain data, NumPy values and paths as JSON.
pub fn to_json(object: &Bound<PyAny>) -> PyResult<Value> {
    nested_json(object, 0)
}

fn nested_json(object: &Bound<PyAny>, depth: usize) -> PyResult<Value> {
    let inner = |object: Bound<PyAny>| nested_json(&object, depth + 1);
    Ok(if depth > 16 {
        return Err(invalid("an option is nested too deeply").0);
    } else if object.is_none() {
        Value::Null
    } else if let Ok(flag) = object.cast::<PyBool>() {
        flag.is_true().into()
    } else if let Ok(text) = object.cast::<PyString>() {
        text.to_cow()?.into()
    } else if object.is_instance_of::<PyInt>() || object.is_instance_of::<PyFloat>() {
        // What JSON has no number for, such as NaN, stays text for the message that refuses it.
        let text = object.str()?.to_string();
        text.parse().unwrap_or(text.into())
    } else if let Ok(items) = object.cast::<PyDict>() {
        let pairs = items.iter().map(|(key, value)| Ok((key.str()?.to_string(), inner(value)?)));
        Value::Object(pairs.collect::<PyResult<_>>()?)
    } else if object.is_instance_of::<PyList>() || object.is_instance_of::<PyTuple>() {
        object.try_iter()?.map(|item| inner(item?)).collect::<PyResult<_>>()?
    } else if object.hasattr("tolist")? {
        inner(object.call_method0("tolist")?)?
    } else if object.hasattr("__fspath__")? {
        inner(object.call_method0("__fspath__")?)?
    } else {
        return Err(invalid(format!("an option cannot be a {}", object.get_type().name()?)).0);
    })
}

pub fn from_json<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    py.import(intern!(py, "json"))?.call_method1(intern!(py, "loads"), (value.to_string(),))
}
