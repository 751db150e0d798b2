//! Arrays for results. A fresh large one costs more in page faults than filling it does, so the
//! memory of those that the user has dropped is used again.

use std::sync::Mutex;

use numpy::ndarray::{ArrayViewMut, IxDyn};
use numpy::prelude::*;
use numpy::{Element, PyArray, PyArray1, PyArrayDyn};
use pyo3::intern;
use pyo3::prelude::*;

use crate::convert::{Result, invalid};

/// Below this the allocator recycles memory by itself.
const SMALL: usize = 32 << 10;
const MAX_BLOCKS: usize = 32;
/// The most memory that stays with us after the user is done with it.
const MAX_BYTES: usize = 512 << 20;
/// Vector stores are quickest when they do not straddle cache lines.
const ALIGNMENT: usize = 64;

/// Blocks, from the least to the most recently used. Every array that was cut from a block refers
/// to it, so a block with no other reference is free. The lock is held only together with the
/// GIL, so no fork can find it taken.
static BLOCKS: Mutex<Vec<(Py<PyArray1<u8>>, usize)>> = Mutex::new(Vec::new());

/// A C-contiguous array whose contents are arbitrary.
pub fn empty<'py, T: Element + bytemuck::Pod>(
    py: Python<'py>,
    shape: &[usize],
) -> Result<Bound<'py, PyArrayDyn<T>>> {
    let bytes = shape.iter().fold(size_of::<T>(), |bytes, &extent| bytes.saturating_mul(extent.max(1)));
    if bytes < SMALL {
        // SAFETY: the elements are plain numbers, and the caller overwrites them.
        return Ok(unsafe { PyArray::new(py, shape, false) });
    }
    check_memory(py, bytes)?;
    let block = block(py, bytes + ALIGNMENT)?;
    // SAFETY: the block has room for the aligned array, nothing else refers to it, and it lives as
    // long as the array because it becomes its base.
    unsafe {
        let start = block.data().add(block.data().align_offset(ALIGNMENT));
        let view = ArrayViewMut::from_shape_ptr(IxDyn(shape), start.cast::<T>());
        Ok(PyArray::borrow_from_array(&view, block.into_any()))
    }
}

/// Refuses what would not fit the machine, since the system would grant it and then kill the process.
pub fn check_memory(py: Python, bytes: usize) -> Result<()> {
    if bytes <= 1 << 30 {
        return Ok(());
    }
    let setting = |name| py.import("os")?.call_method1("sysconf", (name,))?.extract::<usize>();
    let memory = setting("SC_PHYS_PAGES").and_then(|pages| Ok(pages * setting("SC_PAGE_SIZE")?));
    if bytes > memory.unwrap_or(isize::MAX as usize / 2) {
        return Err(invalid(format!(
            "the result would take {} GiB, more than this machine has",
            bytes >> 30
        )));
    }
    Ok(())
}

fn block(py: Python<'_>, bytes: usize) -> PyResult<Bound<'_, PyArray1<u8>>> {
    // SAFETY: the object is alive, and we hold the GIL.
    let is_free = |block: &Py<PyArray1<u8>>| unsafe { pyo3::ffi::Py_REFCNT(block.as_ptr()) } == 1;
    let reused = {
        let mut blocks = BLOCKS.lock().expect("nothing panics under the lock");
        let fits =
            blocks.iter().rposition(|(block, size)| (bytes..=2 * bytes).contains(size) && is_free(block));
        fits.map(|place| blocks.remove(place))
    };
    let (block, size) = match reused {
        Some(found) => found,
        None => {
            let new = py.import(intern!(py, "numpy"))?.call_method1(intern!(py, "empty"), (bytes, "u1"))?;
            (new.cast_into()?.unbind(), bytes)
        }
    };
    let mut blocks = BLOCKS.lock().expect("nothing panics under the lock");
    blocks.push((block.clone_ref(py), size));
    let mut forgotten = Vec::new();
    while blocks.len() > MAX_BLOCKS || blocks.iter().map(|(_, size)| size).sum::<usize>() > MAX_BYTES {
        forgotten.push(blocks.remove(0));
    }
    // Freeing an array can run Python code, so the lock goes first.
    drop(blocks);
    Ok(block.into_bound(py))
}
