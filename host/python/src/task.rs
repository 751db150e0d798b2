//! `seqmill.Task`. Its methods are native, since a small batch takes less time than a Python call does.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Mutex;

use numpy::PyArray1;
use pyo3::exceptions::{PyIndexError, PyOverflowError, PyTypeError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use seqmill::core::automata::Lengths;
use seqmill::generate::{Format, Generation};
use seqmill::tasks::{Dtype, Entry, Indices};
use seqmill::{Output, Shard, threads, with_dtype};
use serde_json::{Map, Value, json};

use crate::batch::{Layout, Request};
use crate::convert::{Result, Whole, check_signals, from_json, invalid, to_json};

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Task>()?;
    module.add_function(wrap_pyfunction!(tasks, module)?)
}

/// Every task by name, with its `summary`, its `options` and their defaults, and its `help`.
#[pyfunction]
fn tasks(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
    let describe = |entry: &Entry| {
        let options: Map<_, _> =
            entry.settings.iter().map(|setting| (setting.name.into(), setting.default())).collect();
        (entry.name.into(), json!({"summary": entry.summary, "options": options, "help": entry.to_string()}))
    };
    from_json(py, &Value::Object(Entry::all().map(describe).collect()))
}

/// An automaton task: a series of examples, each a pure function of the options, the seed and its index.
///
/// The keywords are the task's options (see `seqmill.tasks()`) and `length`, `min_length`,
/// `random_length`, `seed`, `epoch`, `split`, `split_shares`, `unique` (a number of examples) and
/// `all`. With no seed, the operating system supplies one, which `seed` then tells.
///
/// >>> task = Task("symmetric", n=5, length=512, seed=0)
/// >>> task.batch(1024)["input_ids"].shape
/// (1024, 512)
#[pyclass(frozen, module = "seqmill")]
pub struct Task {
    pub inner: seqmill::Task,
    /// Whether the seed was given, as processes that must agree require.
    #[pyo3(get)]
    seeded: bool,
    /// The task at other lengths and epochs, since a split is checked anew for each.
    variants: Mutex<HashMap<(u32, u32, u32), seqmill::Task>>,
}

#[pymethods]
impl Task {
    #[new]
    #[pyo3(signature = (name = "parity", **options))]
    fn new(py: Python, name: &str, options: Option<&Bound<PyDict>>) -> Result<Self> {
        let mut config = options.map_or(Ok(json!({})), |options| to_json(options))?;
        config["name"] = name.into();
        let seeded = !config["seed"].is_null();
        Ok(Self::of(py.detach(|| seqmill::Task::from_config(config))?, seeded))
    }

    /// `size` examples from index `start` on, or those at `indices`, as a dictionary of arrays.
    ///
    /// `input_ids` and `label_ids` have a row for each example, padded with `pad_id` and with -100
    /// (or an unsigned dtype's largest value). `lengths` has the length of each row.
    ///
    /// - `length`, `min_length` and `epoch` replace the task's own for this call. `one_length` draws
    ///   a single length for the whole batch, by the number that you give it, or by `start` if `True`.
    /// - `begin_token` opens each row, with an ignored label.
    /// - `attention_mask` adds an array that is 0 on padding and 1 elsewhere.
    /// - `last_label` keeps only the last label of each row that is not ignored.
    /// - `layout="hf"` gives `input_ids`, `attention_mask` and `labels` for a causal model of Hugging
    ///   Face. Its loss shifts the labels, so they stand one place later, in rows one wider.
    /// - `out` holds arrays or CPU tensors to fill, by the same keys.
    #[pyo3(signature = (
        size = None, start = Whole(0), dtype = None, threads = Some(Whole(1)), *, indices = None, length = None,
        min_length = None, one_length = None, epoch = None, begin_token = None, pad_id = 0,
        attention_mask = false, last_label = false, layout = "plain", out = None,
    ))]
    #[pyo3(
        text_signature = "(self, size=None, start=0, dtype='int64', threads=1, *, indices=None, length=None, \
        min_length=None, one_length=False, epoch=None, begin_token=None, pad_id=0, attention_mask=False, \
        last_label=False, layout='plain', out=None)"
    )]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn batch<'py>(
        &self,
        py: Python<'py>,
        size: Option<Whole<usize>>,
        start: Whole,
        dtype: Option<&Bound<'py, PyAny>>,
        threads: Option<Whole<usize>>,
        indices: Option<&Bound<'py, PyAny>>,
        length: Option<Whole<u32>>,
        min_length: Option<Whole<u32>>,
        one_length: Option<&Bound<'py, PyAny>>,
        epoch: Option<Whole<u32>>,
        begin_token: Option<i64>,
        pad_id: i64,
        attention_mask: bool,
        last_label: bool,
        layout: &str,
        out: Option<&Bound<'py, PyDict>>,
    ) -> Result<Bound<'py, PyDict>> {
        let mut task = self.variant(py, length, min_length, epoch)?;
        match one_length.map(|number| (number, number.extract::<bool>().ok())) {
            None | Some((_, Some(false))) => {}
            Some((_, Some(true))) => task = task.for_batch(start.0)?,
            Some((number, None)) => task = task.for_batch(number.extract::<Whole>()?.0)?,
        }
        let shifted = match layout {
            "plain" | "hf" => layout == "hf",
            _ => return Err(invalid(format!("layout must be plain or hf, not {layout}"))),
        };
        let layout = Layout { begin_token, pad_id, attention_mask, last_label, shifted };
        let given = out.map(|out| out.get_item("input_ids")).transpose()?.flatten();
        let dtype = match (dtype, given.and_then(|given| given.getattr("dtype").ok())) {
            (Some(dtype), _) => parse_dtype(dtype)?,
            (None, Some(dtype)) => parse_dtype(&dtype)?,
            (None, None) => Dtype::Int64,
        };
        let threads = threads::count(threads.map(|threads| threads.0))?;

        let (size, listed) = match (size, indices) {
            (Some(size), None) => {
                Indices::new(start.0, size.0 as u64, Shard::WHOLE).map(|_| (size.0, Vec::new()))?
            }
            (None, Some(indices)) => indices.extract::<Vec<Whole>>().map(|listed| (listed.len(), listed))?,
            _ => return Err(invalid("give either a size or indices")),
        };
        let index = |row: usize| listed.get(row).map_or(start.0.wrapping_add(row as u64), |index| index.0);
        let request = Request { task: &task, size, layout, threads, out };
        with_dtype!(dtype, T => request.fulfil::<T>(py, &index))
    }

    /// One example: `input_ids` and `label_ids` as int64 arrays with no padding.
    fn __getitem__<'py>(&self, py: Python<'py>, index: &Bound<'py, PyAny>) -> Result<Bound<'py, PyDict>> {
        let count = self.inner.count();
        let place = match index.extract::<u64>() {
            Ok(place) => Some(place),
            Err(error) if !error.is_instance_of::<PyOverflowError>(py) => return Err(error.into()),
            Err(_) => index.extract().ok().and_then(|from_end| count?.checked_add_signed(from_end)),
        };
        let Some(place) = place.filter(|&place| place < count.unwrap_or(u64::MAX)) else {
            return Err(PyIndexError::new_err(format!("the task has no example {index}")).into());
        };
        let batch = self.inner.batch::<i64>(place..place + 1)?;
        let (example, (tokens, labels)) = (PyDict::new(py), batch.row(0));
        example.set_item(intern!(py, "input_ids"), PyArray1::from_slice(py, tokens))?;
        example.set_item(intern!(py, "label_ids"), PyArray1::from_slice(py, labels))?;
        Ok(example)
    }

    /// The labels of `input_ids`, as an int64 array of the same shape. An ignored label is -100.
    ///
    /// The last axis is time. With `lengths`, what follows them in each row is padding, and gets
    /// -100. A list of rows of unequal lengths gives a list of arrays.
    #[pyo3(signature = (input_ids, lengths = None))]
    fn label<'py>(
        &self,
        input_ids: &Bound<'py, PyAny>,
        lengths: Option<&Bound<'py, PyAny>>,
    ) -> Result<Bound<'py, PyAny>> {
        crate::label::label(&self.inner, input_ids, lengths)
    }

    /// Writes `size` examples to a file, as `seqmill generate` does.
    ///
    /// `format` is `jsonl`, `csv`, `parquet`, `npz` or `word-problem`; by default the extension tells it.
    /// `unique` repeats no input, and is the default for `word-problem`.
    #[pyo3(signature = (path, size = None, *, start = Whole(0), shard = None, format = None, dtype = None, threads = None, unique = None))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn write(
        &self,
        py: Python,
        path: PathBuf,
        size: Option<Whole>,
        start: Whole,
        shard: Option<(Whole, Whole)>,
        format: Option<&str>,
        dtype: Option<&Bound<PyAny>>,
        threads: Option<Whole<usize>>,
        unique: Option<bool>,
    ) -> Result<()> {
        let format = format.map_or_else(|| Format::of_path(Some(&path)), Format::named)?;
        let shard = shard.map_or(Ok(Shard::WHOLE), |(index, count)| Shard::new(index.0, count.0))?;
        if shard != Shard::WHOLE && !self.seeded {
            return Err(invalid("a shard needs a seed, so that all shards draw from the same data"));
        }
        let (size, start, threads) = (size.map(|size| size.0), start.0, threads.map(|threads| threads.0));
        let dtype = dtype.map_or(Ok(Dtype::Int32), parse_dtype)?;
        Ok(py.detach(|| {
            let usual = Generation::new(self.inner.clone(), format);
            let generation = Generation { size, start, shard, dtype, threads, ..usual }.unique(unique)?;
            generation.write(Output::create(Some(&path))?, |_| check_signals())
        })?)
    }

    /// The largest token plus one: the size of a model's embedding.
    #[getter]
    fn n_tokens(&self) -> u32 {
        self.inner.n_tokens()
    }

    /// The largest label plus one: the size of a model's output.
    #[getter]
    fn n_labels(&self) -> u32 {
        self.inner.n_labels()
    }

    /// The number of tokens in the longest example.
    #[getter]
    fn width(&self) -> usize {
        self.inner.width()
    }

    /// The seed, given or drawn.
    #[getter]
    fn seed(&self) -> u64 {
        self.inner.examples().seed
    }

    /// How many examples it has with `unique` or `all`, and otherwise `None`.
    #[getter]
    fn size(&self) -> Option<u64> {
        self.inner.count()
    }

    /// The keywords that give this task again, defaults and seed included.
    #[getter]
    fn config<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        from_json(py, &self.inner.config().into())
    }

    fn __len__(&self) -> PyResult<usize> {
        self.inner
            .count()
            .map(|count| count as usize)
            .ok_or_else(|| PyTypeError::new_err("the task is endless"))
    }

    fn __bool__(&self) -> bool {
        true
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.inner.config() == other.inner.config()
    }

    fn __hash__(&self) -> u64 {
        self.seed()
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        let config = self.config(py)?.cast_into::<PyDict>()?;
        let keywords: Vec<_> = config.iter().map(|(key, value)| format!("{key}={value:?}")).collect();
        Ok(format!("Task({})", keywords.join(", ")))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String, bool))> {
        let config = Value::Object(self.inner.config()).to_string();
        Ok((py.get_type::<Self>().getattr("_restore")?, (config, self.seeded)))
    }

    #[classmethod]
    fn _restore(_class: &Bound<pyo3::types::PyType>, config: &str, seeded: bool) -> Result<Self> {
        Ok(Self::of(seqmill::Task::from_config(config.parse().map_err(invalid)?)?, seeded))
    }
}

impl Task {
    fn of(inner: seqmill::Task, seeded: bool) -> Self {
        Self { inner, seeded, variants: Mutex::default() }
    }

    fn variant(
        &self,
        py: Python,
        length: Option<Whole<u32>>,
        min_length: Option<Whole<u32>>,
        epoch: Option<Whole<u32>>,
    ) -> Result<seqmill::Task> {
        let own = self.inner.examples();
        let max = length.map_or(own.lengths.max(), |length| length.0);
        let usual_min = if own.lengths.min() == own.lengths.max() { max } else { own.lengths.min().min(max) };
        let key = (min_length.map_or(usual_min, |min| min.0), max, epoch.map_or(own.epoch, |epoch| epoch.0));
        if key == (own.lengths.min(), own.lengths.max(), own.epoch) {
            return Ok(self.inner.clone());
        }
        let variants = || self.variants.lock().expect("nothing panics under the lock");
        if let Some(task) = variants().get(&key) {
            return Ok(task.clone());
        }
        let lengths = Lengths::between(key.0, key.1)?;
        let task = py.detach(|| self.inner.with_lengths(lengths)?.with_epoch(key.2))?;
        let mut variants = variants();
        // A finite task holds a number for each example, so only its latest variant stays.
        if variants.len() >= 512 || task.count().is_some() {
            variants.clear();
        }
        Ok(variants.entry(key).or_insert(task).clone())
    }
}

/// A dtype by its name, or one of NumPy or PyTorch.
fn parse_dtype(dtype: &Bound<PyAny>) -> Result<Dtype> {
    let name = match dtype.cast::<PyString>() {
        // To NumPy, `u8` would be eight bytes.
        Ok(name) if name.to_cow()?.contains("int") => return Ok(name.to_cow()?.parse()?),
        _ => dtype
            .py()
            .import("numpy")?
            .call_method1("dtype", (dtype,))
            .unwrap_or_else(|_| dtype.clone())
            .to_string(),
    };
    Ok(name.trim_start_matches("torch.").parse()?)
}
