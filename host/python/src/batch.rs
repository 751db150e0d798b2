//! Lays a batch out the way a training script wants it, straight in NumPy's memory.

use numpy::prelude::*;
use numpy::{Element, PyArrayDyn, PyReadwriteArrayDyn};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use seqmill::Task;
use seqmill::tasks::{Id, Rows};

use crate::convert::{PART_TOKENS, Pace, Result, invalid};
use crate::memory::{check_memory, empty};

/// For fewer tokens than this, handing the GIL over costs more than it frees.
const FEW_TOKENS: usize = 1 << 12;

pub struct Layout {
    pub begin_token: Option<i64>,
    pub pad_id: i64,
    pub attention_mask: bool,
    pub last_label: bool,
    /// A causal model of Hugging Face compares its output at `t` with the label at `t + 1`.
    pub shifted: bool,
}

pub struct Request<'a, 'py> {
    pub task: &'a Task,
    pub size: usize,
    pub layout: Layout,
    pub threads: usize,
    pub out: Option<&'a Bound<'py, PyDict>>,
}

impl<'py> Request<'_, 'py> {
    pub fn fulfil<T>(
        &self,
        py: Python<'py>,
        index: &(impl Fn(usize) -> u64 + Sync),
    ) -> Result<Bound<'py, PyDict>>
    where
        T: Id + Element + TryFrom<i64>,
    {
        let (size, layout) = (self.size, &self.layout);
        self.task.check_dtype(T::DTYPE)?;
        let id = |name, id: i64| {
            T::try_from(id).map_err(|_| invalid(format!("{name} {id} does not fit {}", T::DTYPE)))
        };
        let (pad, begin) = (
            id("pad_id", layout.pad_id)?,
            layout.begin_token.map(|begin| id("begin_token", begin)).transpose()?,
        );
        let width = self.task.width() + usize::from(begin.is_some()) + usize::from(layout.shifted);
        let (masked, only_last) =
            (layout.attention_mask || layout.shifted, layout.last_label && !layout.shifted);
        let row_bytes = width * size_of::<T>() * (2 + usize::from(masked) - usize::from(only_last));
        check_memory(py, size.saturating_mul(row_bytes + size_of::<i64>()))?;

        let (batch, shape) = (PyDict::new(py), [size, width]);
        let labels_key = if layout.shifted { intern!(py, "labels") } else { intern!(py, "label_ids") };
        let mut tokens = self.array::<T>(&batch, intern!(py, "input_ids"), &shape)?;
        let mut labels = self.array::<T>(&batch, labels_key, &shape[..if only_last { 1 } else { 2 }])?;
        let mut lengths =
            (!layout.shifted).then(|| self.array(&batch, intern!(py, "lengths"), &[size])).transpose()?;
        let mut mask =
            masked.then(|| self.array::<T>(&batch, intern!(py, "attention_mask"), &shape)).transpose()?;
        if let Some(key) = self
            .out
            .into_iter()
            .flatten()
            .map(|(key, _)| key)
            .find(|key| !batch.contains(key).unwrap_or(false))
        {
            return Err(invalid(format!("out has {key}, which this batch does not")));
        }

        let mut arrays = Arrays {
            tokens: tokens.slice(),
            labels: labels.slice(),
            lengths: lengths.as_mut().map(Target::slice),
            mask: mask.as_mut().map(Target::slice),
        };
        let filler = Filler { task: self.task, layout, width, pad, begin, only_last, threads: self.threads };
        if size * width < FEW_TOKENS {
            filler.fill(&mut arrays, size, index)?;
        } else {
            py.detach(|| filler.fill(&mut arrays, size, index))?;
        }
        Ok(batch)
    }

    /// Puts the caller's array for `key` in the batch, or else a new one.
    fn array<T: Element + bytemuck::Pod>(
        &self,
        batch: &Bound<'py, PyDict>,
        key: &Bound<'py, PyString>,
        shape: &[usize],
    ) -> Result<Target<'py, T>> {
        let py = batch.py();
        let Some(given) = self.out.map(|out| out.get_item(key)).transpose()?.flatten() else {
            let array = empty(py, shape)?;
            batch.set_item(key, &array)?;
            return Ok(Target::New(array));
        };
        batch.set_item(key, &given)?;
        // A tensor gives an array that shares its memory.
        let array = if given.hasattr("numpy")? { given.call_method0("numpy")? } else { given };
        let suits = |array: &Bound<PyArrayDyn<T>>| {
            array.shape() == shape && array.is_c_contiguous() && array.is_aligned()
        };
        let Some(array) = array.cast_into().ok().filter(suits) else {
            let dtype = numpy::dtype::<T>(py);
            return Err(invalid(format!(
                "out[{key:?}] must be a contiguous {dtype} array of shape {shape:?}"
            )));
        };
        let unwritable =
            |_| invalid(format!("out[{key:?}] is read-only, or shares memory with another array"));
        Ok(Target::Given(array.try_readwrite().map_err(unwritable)?))
    }
}

enum Target<'py, T: Element> {
    New(Bound<'py, PyArrayDyn<T>>),
    Given(PyReadwriteArrayDyn<'py, T>),
}

impl<T: Element> Target<'_, T> {
    fn slice(&mut self) -> &mut [T] {
        match self {
            // SAFETY: nobody else has seen the array yet. NumPy's borrow table would cost more than a small batch.
            Self::New(array) => unsafe { array.as_slice_mut() },
            Self::Given(array) => array.as_slice_mut(),
        }
        .expect("the array is contiguous")
    }
}

struct Arrays<'a, T> {
    tokens: &'a mut [T],
    labels: &'a mut [T],
    lengths: Option<&'a mut [i64]>,
    mask: Option<&'a mut [T]>,
}

struct Filler<'a, T> {
    task: &'a Task,
    layout: &'a Layout,
    width: usize,
    pad: T,
    begin: Option<T>,
    only_last: bool,
    threads: usize,
}

impl<T: Id> Filler<'_, T> {
    fn fill(
        &self,
        arrays: &mut Arrays<T>,
        size: usize,
        index: &(impl Fn(usize) -> u64 + Sync),
    ) -> seqmill::Result<()> {
        let (width, layout) = (self.width, self.layout);
        // Labels that are thrown away should at least stay in the cache.
        let part_tokens =
            if self.only_last && self.threads == 1 { 1 << 14 } else { PART_TOKENS * self.threads };
        let part = (part_tokens / width).max(1).next_multiple_of(16).min(size).max(1);
        let (mut lengths, mut scratch) =
            (vec![0; part], vec![self.pad; if self.only_last { part * width } else { 0 }]);
        let (token_start, mut pace) = (usize::from(self.begin.is_some()), Pace::default());
        let label_start = token_start + usize::from(layout.shifted);
        for first in (0..size).step_by(part) {
            let rows = first..size.min(first + part);
            let (cells, lengths) = (rows.start * width..rows.end * width, &mut lengths[..rows.len()]);
            let tokens = &mut arrays.tokens[cells.clone()];
            let labels = if self.only_last { &mut scratch[..] } else { &mut arrays.labels[cells.clone()] };
            let target = Rows {
                tokens: &mut tokens[token_start..],
                labels: &mut labels[label_start..],
                lengths,
                pitch: width,
                pad: self.pad,
            };
            self.task.fill(target, &|row| index(first + row), self.threads)?;

            if label_start > 0 {
                for ((tokens, labels), &length) in
                    tokens.chunks_mut(width).zip(labels.chunks_mut(width)).zip(&*lengths)
                {
                    self.frame(tokens, labels, label_start, length as usize);
                }
            }
            let ends = lengths.iter().map(|&length| token_start + length as usize);
            if self.only_last {
                for ((last, labels), end) in
                    arrays.labels[rows.clone()].iter_mut().zip(scratch.chunks(width)).zip(ends.clone())
                {
                    *last = last_label(&labels[..end]).map_or(T::IGNORED, |place| labels[place]);
                }
            }
            if let Some(mask) = &mut arrays.mask {
                for (row, end) in mask[cells].chunks_mut(width).zip(ends.clone()) {
                    row[..end].fill(T::from_token(1));
                    row[end..].fill(T::from_token(0));
                }
            }
            if let Some(all) = &mut arrays.lengths {
                all[rows.clone()].iter_mut().zip(ends).for_each(|(length, end)| *length = end as i64);
            }
            pace.advance(rows.len() * width)?;
        }
        Ok(())
    }

    /// Fills the columns before and after the example.
    fn frame(&self, tokens: &mut [T], labels: &mut [T], label_start: usize, length: usize) {
        if let Some(begin) = self.begin {
            tokens[0] = begin;
        }
        labels[..label_start].fill(T::IGNORED);
        if self.layout.shifted {
            tokens[self.width - 1] = self.pad;
            if self.layout.last_label
                && let Some(place) = last_label(&labels[..label_start + length])
            {
                labels[..place].fill(T::IGNORED);
            }
        }
    }
}

/// Where the last label that is not ignored stands.
fn last_label<T: Id>(labels: &[T]) -> Option<usize> {
    labels.iter().rposition(|&label| label != T::IGNORED)
}
