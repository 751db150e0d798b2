//! The native half of `seqmill.sampling`.

use numpy::prelude::*;
use numpy::{PyArray1, PyArrayDyn, PyReadonlyArray1};
use pyo3::prelude::*;
use seqmill::core::sampling::{Balance, ClassBatches, Sample, WeightTable};
use seqmill::sampling::{self, LabelledSet};

use crate::convert::{Result, Whole, invalid};
use crate::memory::empty;

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(weight_table, module)?)?;
    module.add_function(wrap_pyfunction!(draw_weighted, module)?)?;
    module.add_function(wrap_pyfunction!(balance, module)?)?;
    module.add_class::<ClassSampler>()
}

/// The seed, the epoch, the first index and the step.
type Series = (Whole, Whole<u32>, Whole, Whole);
/// Each sample's class, group and weight.
type Labels<'py> = (PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, f64>);

/// The slots of a table. As an array they can be pickled.
#[pyfunction]
fn weight_table<'py>(py: Python<'py>, weights: PyReadonlyArray1<f64>) -> Result<Bound<'py, PyArrayDyn<u64>>> {
    let weights = weights.as_slice().map_err(invalid)?;
    let (table, scratch) = (empty::<u64>(py, &[weights.len()])?, empty::<u32>(py, &[weights.len()])?);
    let (mut slots, mut scratch) = (table.readwrite(), scratch.readwrite());
    let (slots, scratch) = (slots.as_slice_mut().map_err(invalid)?, scratch.as_slice_mut().map_err(invalid)?);
    py.detach(|| WeightTable::build(weights, slots, scratch).map(drop))?;
    Ok(table)
}

#[pyfunction]
fn draw_weighted<'py>(
    py: Python<'py>,
    slots: PyReadonlyArray1<u64>,
    series: Series,
    size: Whole<usize>,
) -> Result<Bound<'py, PyArrayDyn<i64>>> {
    let (table, result) =
        (WeightTable::from_slots(slots.as_slice().map_err(invalid)?)?, empty(py, &[size.0])?);
    let ((seed, epoch, start, step), mut writable) = (series, result.readwrite());
    let out = writable.as_slice_mut().map_err(invalid)?;
    py.detach(|| sampling::draw_weighted(table, seed.0, epoch.0, start.0, step.0, out));
    Ok(result)
}

fn labelled((classes, groups, weights): Labels) -> LabelledSet<'static> {
    let labels = classes.as_array().into_iter().zip(groups.as_array()).zip(weights.as_array());
    let samples = labels.map(|((&class, &group), &weight)| Sample { weight, ..Sample::new(class, group) });
    LabelledSet { samples: samples.collect(), map: None }
}

#[pyfunction]
fn balance<'py>(
    py: Python<'py>,
    labels: Labels,
    temperature: f64,
    groups: bool,
) -> Result<Bound<'py, PyArray1<f64>>> {
    let set = labelled(labels);
    Ok(PyArray1::from_vec(py, py.detach(|| set.balanced_weights(Balance { temperature, groups }))?))
}

#[pyclass(frozen, module = "seqmill._native")]
struct ClassSampler(sampling::ClassSampler);

#[pymethods]
impl ClassSampler {
    #[new]
    fn new(py: Python, labels: Labels, classes: Whole<u32>, per_class: Whole<u32>) -> Result<Self> {
        let set = labelled(labels);
        Ok(Self(
            py.detach(|| set.class_sampler(ClassBatches { classes: classes.0, per_class: per_class.0 }))?,
        ))
    }

    fn draw<'py>(
        &self,
        py: Python<'py>,
        series: Series,
        batches: Whole<usize>,
    ) -> Result<Bound<'py, PyArrayDyn<u32>>> {
        let result = empty(py, &[batches.0, self.0.batch_len()])?;
        let ((seed, epoch, start, step), mut writable) = (series, result.readwrite());
        let out = writable.as_slice_mut().map_err(invalid)?;
        py.detach(|| self.0.fill(seed.0, epoch.0, start.0, step.0, out))?;
        Ok(result)
    }
}
