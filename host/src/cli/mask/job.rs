use std::sync::Arc;
use std::thread;

use arrow_array::Int64Array;
use arrow_schema::DataType;
use seqmill_core::mask::{Mask, Span, count_frames};

use super::files::{self, Part, Words, array_path};
use super::{Alignments, Data};
use crate::cli::rows::record_of_draws;
use crate::cli::{progress, seed_or_random};
use crate::error::bail;
use crate::formats::rows::{IntegerLists, Rows, TokenArrays, Writer};
use crate::formats::{ahead, bytes_of, npy, numbers};
use crate::mask::{Batch, Layout, Operation};
use crate::{Error, Output, Result, Shard};

enum Sink {
    Array(npy::Writer),
    Rows(Box<Writer>),
}

struct Job<'a> {
    operation: Operation,
    filler: i64,
    seed: u64,
    layout: Layout,
    data: &'a Data,
}

pub fn run(operation: Operation, filler: i64, alignments: Option<Alignments>, data: &Data) -> Result<()> {
    // Only the data may tell the number of codebooks.
    operation.check(data.codebooks.unwrap_or(2))?;
    let mut words = alignments.map(Words::read).transpose()?;
    let seed = seed_or_random(data.seed, Shard::WHOLE)?;
    let codebook_first = data.layout.as_ref().is_some_and(|axes| axes.to_lowercase().ends_with("dt"));
    let layout = if codebook_first { Layout::CodebookFirst } else { Layout::TimeFirst };
    let job = Job { operation, filler, seed, layout, data };

    let mut sink = match array_path(data.target.output.as_deref(), data.target.format) {
        Some(_) if data.spans_column.is_some() || data.output_column.is_some() => {
            bail!("a .npy file holds only the tokens; write JSON Lines or Parquet for more columns")
        }
        Some(path) => Sink::Array(npy::Writer::new(Output::create(Some(path))?)?),
        None => Sink::Rows(
            data.target.create()?.with_metadata("seqmill.mask", record_of_draws(seed, data.epoch)).into(),
        ),
    };
    let (bar, mut next) = (progress(None, "examples"), data.start);
    let mask = |part: Result<Part>| -> Result<_> {
        let part = part?;
        let words = words.as_mut().map(|words| words.of(&part.rows)).transpose()?.unwrap_or_default();
        let (result, spans) = job.apply(&part, &job.indices(&part.rows, next)?, &words)?;
        next = next.wrapping_add(part.rows.len() as u64);
        Ok((part, result, spans))
    };
    let stacked = thread::scope(|scope| -> Result<bool> {
        let (parts, stacked) = files::read(scope, data)?;
        for masked in ahead(scope, parts.map(mask)) {
            let (part, result, spans) = masked?;
            bar.inc(part.rows.len() as u64);
            match &mut sink {
                Sink::Array(writer) => writer.write(&result),
                Sink::Rows(writer) => writer.write(&job.rows_with(part, &result, spans)?),
            }?;
        }
        Ok(stacked)
    })?;
    words.map(Words::finish).transpose()?;
    match sink {
        Sink::Array(writer) => writer.finish(stacked),
        Sink::Rows(writer) => writer.finish(),
    }
}

impl Job<'_> {
    fn indices(&self, rows: &Rows, next: u64) -> Result<Vec<u64>> {
        let Some(column) = &self.data.indices else {
            return Ok((0..rows.len() as u64).map(|row| next.wrapping_add(row)).collect());
        };
        let index = |(row, index): (usize, i64)| {
            index.try_into().map_err(|_| Error::invalid("an index must not be negative").at(rows.place(row)))
        };
        rows.integers(column)?.into_iter().enumerate().map(index).collect()
    }

    /// The new tokens and the spans.
    fn apply(
        &self,
        part: &Part,
        indices: &[u64],
        words: &[Vec<Span>],
    ) -> Result<(TokenArrays, IntegerLists)> {
        let tokens = &part.tokens;
        let (source, filler) = (bytes_of(&tokens.values), self.filler(part)?);
        let (mut out, mut offsets, mut outer) =
            (Vec::with_capacity(source.len()), vec![0], tokens.outer.clone());
        let mut spans = IntegerLists::default();
        let mut example = |row: usize| {
            let (frames, codebooks) = self.shape(tokens, row)?;
            let length = part.lengths.as_ref().map_or(frames.into(), |lengths| lengths[row]);
            if !(0..=frames.into()).contains(&length) {
                bail!("the length is {length}, but there are {frames} frames");
            }
            let (indices, lengths, words) =
                (&indices[row..=row], &[length as u32], words.get(row..=row).unwrap_or(&[]));
            let (seed, epoch, layout) = (self.seed, self.data.epoch, self.layout);
            let batch = Batch { seed, epoch, indices, lengths, words, frames, codebooks, layout };
            let (start, frames) = (offsets[row], batch.frames_after(&self.operation) as usize);
            offsets.push(start + frames * codebooks as usize);
            let width = filler.len();
            out.resize(offsets[row + 1] * width, 0);
            let source = &source[tokens.offsets[row] * width..tokens.offsets[row + 1] * width];
            batch.apply_to_bytes(
                &self.operation,
                source,
                &filler,
                &mut out[start * width..],
                |mask: Mask| {
                    if self.data.spans_column.is_some() {
                        spans
                            .values
                            .extend(mask.spans.iter().flat_map(|span| [span.start, span.end]).map(i64::from));
                    }
                },
            )?;
            spans.end_row();
            if let (Some(outer), Layout::TimeFirst) = (&mut outer, layout) {
                outer[row] = frames;
            }
            Ok(())
        };
        (0..tokens.len()).try_for_each(|row| example(row).map_err(|error| error.at(part.rows.place(row))))?;
        Ok((TokenArrays { values: numbers(tokens.values.data_type(), out)?, offsets, outer }, spans))
    }

    /// The bytes of the mask id, or the pad id, as one of the tokens of `part`.
    fn filler(&self, part: &Part) -> Result<Vec<u8>> {
        let dtype = part.tokens.values.data_type();
        let token = arrow_cast::cast(&Int64Array::from(vec![self.filler]), dtype)?;
        if token.is_null(0) && !part.rows.is_empty() {
            let what = if let Operation::Clip(_) = self.operation { "pad id" } else { "mask id" };
            let (place, dtype) = (part.rows.place(0), dtype.to_string().to_lowercase());
            bail!("{place}: the {what} {} does not fit the tokens' dtype, {dtype}", self.filler);
        }
        Ok(bytes_of(&token).to_vec())
    }

    /// The frames and the codebooks of an example.
    fn shape(&self, tokens: &TokenArrays, row: usize) -> Result<(u32, u32)> {
        let ((first, second), given) = (tokens.shape(row), self.data.codebooks);
        let size = first * second.unwrap_or(1);
        let codebooks = match (second, self.layout) {
            // An empty example suits any setting.
            _ if size == 0 => return Ok((0, u32::MAX)),
            (Some(second), Layout::TimeFirst) => second as u32,
            (Some(_), Layout::CodebookFirst) => first as u32,
            (None, _) => given.unwrap_or(1),
        };
        let unsure = given.is_none() && self.data.layout.is_none();
        if unsure && codebooks as usize > first.max(32) {
            bail!("the shape [{first}, {codebooks}] looks like [D, T]; give a --layout");
        } else if let Some(given) = given.filter(|&given| given != codebooks) {
            bail!("--codebooks is {given}, but the frames have {codebooks} tokens; is the --layout right?");
        } else if !size.is_multiple_of(codebooks as usize) {
            bail!("ragged frames: {size} tokens are not a multiple of {codebooks} codebooks");
        }
        Ok((count_frames(size, codebooks)?, codebooks))
    }

    fn rows_with(&self, part: Part, result: &TokenArrays, spans: IntegerLists) -> Result<Rows> {
        let Part { mut rows, column, tokens, lengths } = part;
        let (mut result, from_array) = (result.to_column()?, !rows.has(&column));
        let clipping = if let Operation::Clip(clipping) = self.operation { Some(clipping) } else { None };
        if let (
            Some(original @ (DataType::List(_) | DataType::LargeList(_) | DataType::FixedSizeList(..))),
            None,
        ) = (rows.data_type(&column), clipping)
        {
            result = arrow_cast::cast(&result, original)?;
        }
        if from_array && self.data.output_column.is_some() {
            rows.set(&column, tokens.to_column()?)?;
        }
        rows.set(self.data.output_column.as_ref().unwrap_or(&column), result)?;
        // Lengths go on describing the column of tokens.
        let limit =
            clipping.filter(|_| self.data.output_column.is_none()).map(|clipping| i64::from(clipping.length));
        if let (Some(lengths), Some(name)) = (lengths, &self.data.lengths)
            && (from_array || limit.is_some())
        {
            let lengths: Int64Array =
                lengths.iter().map(|&length| length.min(limit.unwrap_or(length))).collect();
            rows.set(if from_array { "length" } else { name }, Arc::new(lengths))?;
        }
        if let Some(name) = &self.data.spans_column {
            let outer = Some(spans.iter().map(|ends| ends.len() / 2).collect());
            rows.set(name, TokenArrays::new(spans, outer).to_column()?)?;
        }
        Ok(rows)
    }
}
