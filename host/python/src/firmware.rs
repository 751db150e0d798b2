//! `seqmill.export` and `seqmill.checksum`.

use std::io::Write;
use std::path::PathBuf;

use pyo3::prelude::*;
use seqmill::core::firmware::Checksum;
use seqmill::firmware::{Export, Language, add_examples};
use seqmill::tasks::Indices;
use seqmill::{Output, Shard};

use crate::convert::{Result, Whole, check_signals};
use crate::task::Task;

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(export, module)?)?;
    module.add_function(wrap_pyfunction!(checksum, module)?)
}

/// A task's table as source for a chip, which is also written to `path` if one is given.
///
/// `language` is "rust" or "c"; by default it follows the path's extension, or is Rust. `name` is
/// what the source calls the table.
#[pyfunction]
#[pyo3(signature = (task, path=None, *, language=None, name=None))]
fn export(
    py: Python,
    task: &Task,
    path: Option<PathBuf>,
    language: Option<&str>,
    name: Option<&str>,
) -> Result<String> {
    let language = match (language, &path) {
        (Some(language), _) => language.parse()?,
        (None, Some(path)) => Language::of_path(path)?,
        (None, None) => Language::Rust,
    };
    Ok(py.detach(|| -> seqmill::Result<String> {
        let source = Export::new(&task.inner)?.source(language, name)?;
        if let Some(path) = path {
            let mut output = Output::create(Some(&path))?;
            output.write_all(source.as_bytes())?;
            output.finish()?;
        }
        Ok(source)
    })?)
}

/// The checksum that a chip should get for `size` examples of a task, from index `start` on.
#[pyfunction]
#[pyo3(signature = (task, size, start=Whole(0)))]
fn checksum(py: Python, task: &Task, size: Whole, start: Whole) -> Result<u32> {
    let indices = Indices::new(start.0, size.0, Shard::WHOLE)?;
    let mut blocks = 0_u64;
    // Taking the GIL for every block would be slow beside a busy thread.
    let progress = |_| {
        blocks += 1;
        if blocks.is_multiple_of(256) { check_signals() } else { Ok(()) }
    };
    Ok(py.detach(|| add_examples(Checksum::NEW, &task.inner, indices, progress))?.0)
}
