use std::sync::Arc;

use arrow_array::Int64Array;
use arrow_schema::DataType;
use seqmill_core::mask::{Span, count_frames};
use seqmill_core::random::STREAM_VERSION;

use super::files::{Part, Words, array_path, each_part};
use super::{Alignments, Data};
use crate::cli::{progress, seed_or_random};
use crate::error::bail;
use crate::formats::npy;
use crate::formats::rows::{IntegerLists, Rows, TokenArrays, Writer};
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

    let mut sink = match array_path(data.output.as_deref(), data.format) {
        Some(_) if data.spans_column.is_some() || data.output_column.is_some() => {
            bail!("a .npy file holds only the tokens; write JSON Lines or Parquet for more columns")
        }
        Some(path) => Sink::Array(npy::Writer::new(Output::create(Some(path))?)?),
        None => {
            let record = serde_json::json!({"version": 1, "stream_version": STREAM_VERSION, "seed": seed, "epoch": data.epoch});
            let writer = Writer::create(data.output.as_deref(), data.format)?;
            Sink::Rows(writer.with_metadata("seqmill.mask", record.to_string()).into())
        }
    };
    let (bar, mut next) = (progress(None, "examples"), data.start);
    let stacked = each_part(data, |part| {
        let words = words.as_mut().map(|words| words.of(&part.rows)).transpose()?.unwrap_or_default();
        let (result, spans) = job.apply(&part, &job.indices(&part.rows, next)?, &words)?;
        next = next.wrapping_add(part.rows.len() as u64);
        bar.inc(part.rows.len() as u64);
        match &mut sink {
            Sink::Array(writer) => writer.write(&result),
            Sink::Rows(writer) => writer.write(&job.rows_with(part, result, spans)?),
        }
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
        if !tokens.is_empty() && !tokens.holds(self.filler) {
            let what = if let Operation::Clip(_) = self.operation { "pad id" } else { "mask id" };
            let dtype = tokens.item_type.to_string().to_lowercase();
            bail!(
                "{}: the {what} {} does not fit the tokens' dtype, {dtype}",
                part.rows.place(0),
                self.filler
            );
        }
        let (mut lists, mut spans, mut outer) =
            (IntegerLists::default(), IntegerLists::default(), tokens.outer.clone());
        lists.values.reserve(tokens.lists.values.len());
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
            let (start, frames) = (lists.values.len(), batch.frames_after(&self.operation) as usize);
            lists.values.resize(start + frames * codebooks as usize, 0);
            batch.apply(
                &self.operation,
                tokens.lists.row(row),
                self.filler,
                &mut lists.values[start..],
                |mask| {
                    spans
                        .values
                        .extend(mask.spans.iter().flat_map(|span| [span.start, span.end]).map(i64::from));
                },
            )?;
            lists.end_row();
            spans.end_row();
            if let (Some(outer), Layout::TimeFirst) = (&mut outer, layout) {
                outer[row] = frames;
            }
            Ok(())
        };
        (0..tokens.len()).try_for_each(|row| example(row).map_err(|error| error.at(part.rows.place(row))))?;
        Ok((TokenArrays { lists, outer, item_type: tokens.item_type.clone() }, spans))
    }

    /// The frames and the codebooks of an example.
    fn shape(&self, tokens: &TokenArrays, row: usize) -> Result<(u32, u32)> {
        let (size, given) = (tokens.lists.row(row).len(), self.data.codebooks);
        let codebooks = match (&tokens.shape(row)[..], self.layout) {
            // An empty example suits any setting.
            _ if size == 0 => return Ok((0, u32::MAX)),
            (&[_, codebooks], Layout::TimeFirst) | (&[codebooks, _], Layout::CodebookFirst) => {
                codebooks as u32
            }
            _ => given.unwrap_or(1),
        };
        let unsure = given.is_none() && self.data.layout.is_none();
        if unsure && codebooks as usize > (size / codebooks as usize).max(32) {
            bail!("the shape {:?} looks like [D, T]; give a --layout", tokens.shape(row));
        } else if let Some(given) = given.filter(|&given| given != codebooks) {
            bail!("--codebooks is {given}, but the frames have {codebooks} tokens; is the --layout right?");
        } else if !size.is_multiple_of(codebooks as usize) {
            bail!("ragged frames: {size} tokens are not a multiple of {codebooks} codebooks");
        }
        Ok((count_frames(size, codebooks)?, codebooks))
    }

    fn rows_with(&self, part: Part, result: TokenArrays, spans: IntegerLists) -> Result<Rows> {
        let Part { mut rows, column, tokens, lengths } = part;
        let (mut result, from_array) = (result.into_column()?, !rows.has(&column));
        let clipping = if let Operation::Clip(clipping) = self.operation { Some(clipping) } else { None };
        if let (
            Some(original @ (DataType::List(_) | DataType::LargeList(_) | DataType::FixedSizeList(..))),
            None,
        ) = (rows.data_type(&column), clipping)
        {
            result = arrow_cast::cast(&result, original)?;
        }
        if from_array && self.data.output_column.is_some() {
            rows.set(&column, tokens.into_column()?)?;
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
            rows.set(name, TokenArrays { lists: spans, outer, item_type: DataType::Int64 }.into_column()?)?;
        }
        Ok(rows)
    }
}
