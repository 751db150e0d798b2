//! The native half of `seqmill.sampling`.

use numpy::prelude::*;
use numpy::{Element, PyArray1, PyArrayDyn, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use seqmill::core::sampling::{ClassBatches, WeightTable};
use seqmill::sampling::{self, Columns};

use crate::convert::{Result, Whole, invalid};
use crate::memory::empty;

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(weight_table, module)?)?;
    module.add_function(wrap_pyfunction!(draw_weighted, module)?)?;
    module.add_function(wrap_pyfunction!(balance, module)?)?;
    module.add_function(wrap_pyfunction!(factorize, module)?)?;
    module.add_class::<ClassSampler>()
}

/// The seed, the epoch, the first index and the step.
type Series = (Whole, Whole<u32>, Whole, Whole);

fn items<'a, T: Element>(array: &'a PyReadonlyArray1<T>) -> Result<&'a [T]> {
    array.as_slice().map_err(invalid)
}

/// A new array, which `fill` fills without the GIL.
fn filled<'py, T: Element + bytemuck::Pod>(
    py: Python<'py>,
    shape: &[usize],
    fill: impl FnOnce(&mut [T]) -> seqmill::Result<()> + Send,
) -> Result<Bound<'py, PyArrayDyn<T>>> {
    let result = empty(py, shape)?;
    let mut writable = result.readwrite();
    let out = writable.as_slice_mut().map_err(invalid)?;
    py.detach(|| fill(out))?;
    Ok(result)
}

/// The slots of a table. As an array they can be pickled.
#[pyfunction]
fn weight_table<'py>(py: Python<'py>, weights: PyReadonlyArray1<f64>) -> Result<Bound<'py, PyArrayDyn<u64>>> {
    let weights = items(&weights)?;
    let mut scratch = empty::<u32>(py, &[weights.len()])?.readwrite();
    let scratch = scratch.as_slice_mut().map_err(invalid)?;
    filled(py, &[weights.len()], |slots| Ok(WeightTable::build(weights, slots, scratch).map(drop)?))
}

#[pyfunction]
fn draw_weighted<'py>(
    py: Python<'py>,
    slots: PyReadonlyArray1<u64>,
    series: Series,
    size: Whole<usize>,
) -> Result<Bound<'py, PyArrayDyn<i64>>> {
    let (table, (seed, epoch, start, step)) = (WeightTable::from_slots(items(&slots)?)?, series);
    filled(py, &[size.0], |out| {
        sampling::draw_weighted(table, seed.0, epoch.0, start.0, step.0, out);
        Ok(())
    })
}

#[pyfunction]
fn balance<'py>(
    py: Python<'py>,
    classes: PyReadonlyArray1<u32>,
    groups: Option<PyReadonlyArray1<u32>>,
    weights: Option<PyReadonlyArray1<f64>>,
    temperature: f64,
) -> Result<Bound<'py, PyArrayDyn<f64>>> {
    let columns = Columns {
        classes: items(&classes)?,
        groups: groups.as_ref().map(items).transpose()?,
        weights: weights.as_ref().map(items).transpose()?,
    };
    filled(py, &[classes.len()], |out| columns.balance(temperature, out))
}

/// The distinct labels in the order in which they first come, and each label's place among them.
#[pyfunction]
fn factorize<'py>(labels: Bound<'py, PyAny>) -> PyResult<(Bound<'py, PyList>, Bound<'py, PyArray1<u32>>)> {
    let (places, mut ids) = (PyDict::new(labels.py()), Vec::with_capacity(labels.len()?));
    for label in labels.try_iter()? {
        let label = label?;
        ids.push(match places.get_item(&label)? {
            Some(place) => place.extract()?,
            None => places.set_item(label, places.len()).map(|()| places.len() as u32 - 1)?,
        });
    }
    Ok((places.keys(), PyArray1::from_vec(labels.py(), ids)))
}

#[pyclass(frozen, module = "seqmill._native")]
struct ClassSampler(sampling::ClassSampler);

#[pymethods]
impl ClassSampler {
    #[new]
    fn new(
        py: Python,
        labels: PyReadonlyArray1<u32>,
        classes: Whole<u32>,
        per_class: Whole<u32>,
    ) -> Result<Self> {
        let columns = Columns { classes: items(&labels)?, groups: None, weights: None };
        let batches = ClassBatches { classes: classes.0, per_class: per_class.0 };
        Ok(Self(py.detach(|| columns.samples().class_sampler(batches))?))
    }

    fn draw<'py>(
        &self,
        py: Python<'py>,
        series: Series,
        batches: Whole<usize>,
    ) -> Result<Bound<'py, PyArrayDyn<u32>>> {
        let ((seed, epoch, start, step), shape) = (series, [batches.0, self.0.batch_len()]);
        filled(py, &shape, |out| self.0.fill(seed.0, epoch.0, start.0, step.0, out))
    }
}
