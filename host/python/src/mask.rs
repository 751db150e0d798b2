//! The native half of `seqmill.masking`. Tokens come as bytes, since masking only moves them.

use numpy::prelude::*;
use numpy::{PyArray1, PyArrayDyn, PyReadonlyArray1};
use pyo3::prelude::*;
use seqmill::core::mask::{
    self as core, Clipping, CodecMasking, Fraction, PhoneKind, Run, Span, SpanMasking, WordMasking,
};
use seqmill::mask::{self, Batch, Layout, fraction_near, parse_alignments};

use crate::convert::{Result, Whole, invalid};
use crate::memory::empty;

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("DEFAULT_PAUSES", PhoneKind::DEFAULT_PAUSES)?;
    module.add_class::<MaskOperation>()?;
    module.add_class::<Phones>()
}

fn fraction(name: &str, number: f64) -> Result<Fraction> {
    Ok(fraction_near(number).map_err(|error| error.at(name))?)
}

/// The examples of a batch, as `seqmill.masking` lays them out.
#[derive(FromPyObject)]
struct Examples<'py> {
    seed: Whole,
    epoch: Whole<u32>,
    indices: PyReadonlyArray1<'py, u64>,
    lengths: PyReadonlyArray1<'py, u32>,
    frames: Whole<u32>,
    codebooks: Whole<u32>,
    codebook_first: bool,
}

/// An operation with its settings, and for word masks the words of each example.
#[pyclass(frozen, module = "seqmill._native")]
struct MaskOperation(mask::Operation, Vec<Vec<Span>>);

impl MaskOperation {
    fn batch<'a>(&'a self, examples: &'a Examples) -> Result<Batch<'a>> {
        Ok(Batch {
            seed: examples.seed.0,
            epoch: examples.epoch.0,
            indices: examples.indices.as_slice().map_err(invalid)?,
            lengths: examples.lengths.as_slice().map_err(invalid)?,
            words: &self.1,
            frames: examples.frames.0,
            codebooks: examples.codebooks.0,
            layout: if examples.codebook_first { Layout::CodebookFirst } else { Layout::TimeFirst },
        })
    }
}

#[pymethods]
impl MaskOperation {
    #[staticmethod]
    fn clip(length: Whole<u32>, factor: Whole<u32>) -> Self {
        Self(mask::Operation::Clip(Clipping { length: length.0, factor: factor.0 }), Vec::new())
    }

    #[staticmethod]
    fn codec(time_masks: Whole<u32>, max_width: f64, codebook_chance: f64) -> Result<Self> {
        let (max_width, codebook_chance) =
            (fraction("max_width", max_width)?, fraction("codebook_chance", codebook_chance)?);
        Ok(Self(
            mask::Operation::Codec(CodecMasking { time_masks: time_masks.0, max_width, codebook_chance }),
            Vec::new(),
        ))
    }

    #[staticmethod]
    fn spans(share: f64, span_length: Whole<u32>, min_spans: Whole<u32>, overlap: bool) -> Result<Self> {
        let (fraction, span_length, min_spans) = (fraction("fraction", share)?, span_length.0, min_spans.0);
        Ok(Self(
            mask::Operation::Spans(SpanMasking { fraction, span_length, min_spans, overlap }),
            Vec::new(),
        ))
    }

    /// Each alignment is flat, with a flag that says whether it holds runs or an id for each frame.
    #[staticmethod]
    fn words(
        phones: &Phones,
        alignments: Vec<(PyReadonlyArray1<u32>, bool)>,
        ratio: f64,
        counts: [Whole<u32>; 3],
    ) -> Result<Self> {
        let mut words = Vec::new();
        for (row, (alignment, has_runs)) in alignments.iter().enumerate() {
            let numbers = alignment.as_slice().map_err(invalid)?;
            let runs = numbers.as_chunks().0.iter().map(|&[phone, frames]| Run { phone, frames });
            let found = if *has_runs { phones.0.words(runs) } else { phones.0.words(core::runs(numbers)) };
            words.push(found.map_err(|error| error.at(format_args!("row {row}")))?);
        }
        let ([min_words, max_words, take_all_up_to], frame_ratio) =
            (counts.map(|count| count.0), fraction("frame_ratio", ratio)?);
        Ok(Self(
            mask::Operation::Words(WordMasking { min_words, max_words, take_all_up_to, frame_ratio }),
            words,
        ))
    }

    /// The bytes of the result. `filler` is one token.
    fn apply<'py>(
        &self,
        examples: Examples,
        tokens: PyReadonlyArray1<'py, u8>,
        filler: &[u8],
    ) -> Result<Bound<'py, PyArrayDyn<u8>>> {
        let (py, batch, tokens) = (tokens.py(), self.batch(&examples)?, tokens.as_slice().map_err(invalid)?);
        let size = tokens.len() / batch.frames.max(1) as usize * batch.frames_after(&self.0) as usize;
        let result = empty::<u8>(py, &[size])?;
        let mut writable = result.readwrite();
        let out = writable.as_slice_mut().map_err(invalid)?;
        py.detach(|| batch.apply_to_bytes(&self.0, tokens, filler, out, |_| ()))?;
        Ok(result)
    }

    /// The ends of all spans, and for each example its number of spans and its codebook or -1.
    fn draw<'py>(&self, py: Python<'py>, examples: Examples) -> Result<[Bound<'py, PyArray1<i64>>; 3]> {
        let (batch, [mut ends, mut counts, mut codebooks]) =
            (self.batch(&examples)?, [const { Vec::new() }; 3]);
        py.detach(|| {
            batch.draw(&self.0, |_, mask| {
                ends.extend(mask.spans.iter().flat_map(|span| [span.start, span.end]).map(i64::from));
                counts.push(mask.spans.len() as i64);
                codebooks.push(mask.codebook.map_or(-1, i64::from));
                Ok(())
            })
        })?;
        Ok([ends, counts, codebooks].map(|values| PyArray1::from_vec(py, values)))
    }
}

/// A phone table, from the text of its file.
#[pyclass(frozen, module = "seqmill._native")]
struct Phones(mask::PhoneTable);

#[pymethods]
impl Phones {
    #[new]
    fn new(text: &str, file: &str, pauses: Vec<String>) -> Result<Self> {
        Ok(Self(mask::PhoneTable::parse(text, file, &pauses)?))
    }

    fn ids(&self, names: Vec<String>, allow_unknown: bool) -> Result<Vec<u32>> {
        Ok(names.iter().map(|name| self.0.id(name, allow_unknown)).collect::<seqmill::Result<_>>()?)
    }

    /// Each utterance's key and its runs, flat.
    fn alignments<'py>(
        &self,
        py: Python<'py>,
        text: &str,
        file: &str,
        allow_unknown: bool,
    ) -> Result<Vec<(String, Bound<'py, PyArray1<u32>>)>> {
        let utterances = py.detach(|| parse_alignments(text, file, &self.0, allow_unknown))?;
        let flat =
            |runs: Vec<Run>| PyArray1::from_iter(py, runs.iter().flat_map(|run| [run.phone, run.frames]));
        Ok(utterances.into_iter().map(|utterance| (utterance.name, flat(utterance.runs))).collect())
    }
}
