//! The native module behind the `seqmill` Python package.

mod batch;
mod convert;
mod firmware;
mod label;
mod mask;
mod memory;
mod sampling;
mod shuffle;
mod task;
mod text;

use std::ffi::OsString;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: seqmill::cli::Allocator = seqmill::cli::Allocator;

/// Runs the `seqmill` command and returns its exit status.
#[pyfunction]
fn run_command(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| seqmill::cli::run(arguments))
}

/// A seed from the operating system.
#[pyfunction]
fn random_seed() -> convert::Result<u64> {
    Ok(seqmill::random_seed()?)
}

#[pymodule(gil_used = true)]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(run_command, module)?)?;
    module.add_function(wrap_pyfunction!(random_seed, module)?)?;
    task::register(module)?;
    label::register(module)?;
    mask::register(module)?;
    sampling::register(module)?;
    shuffle::register(module)?;
    text::register(module)?;
    firmware::register(module)
}
