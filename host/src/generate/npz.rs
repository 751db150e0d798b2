//! Examples as a NumPy archive.
//!
//! A zip file holds its members one after another. Generating the rows once for each member costs
//! less than storing them in between would.

use std::io::{self, Write};
use std::mem::ManuallyDrop;

use serde_json::Value;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{Progress, Source};
use crate::formats::npy;
use crate::tasks::{Batch, Dtype, Id};
use crate::{Output, Result, with_dtype};

const PART_TOKENS: usize = 1 << 17;

pub(super) fn write(
    source: &Source,
    dtype: Dtype,
    metadata: &Value,
    output: &mut Output,
    progress: Progress,
) -> Result<()> {
    // Dropping the writer after a failure would complete the archive, and make it look whole.
    let mut zip = ManuallyDrop::new(ZipWriter::new_stream(output));
    zip.set_comment(metadata.to_string()).map_err(io::Error::from)?;
    let shape = [source.indices.count(), source.task.width() as u64];
    let options = SimpleFileOptions::default().large_file(true);

    // Each row is counted half in either pass.
    let mut halves = 0;
    let mut half = |rows| {
        let whole = (halves + rows) / 2 - halves / 2;
        halves += rows;
        progress(whole)
    };
    for (name, labels) in [("input_ids.npy", false), ("label_ids.npy", true)] {
        zip.start_file(name, options).map_err(io::Error::from)?;
        with_dtype!(dtype, T => {
            write_header::<T>(&mut *zip, &shape)?;
            write_ids::<T>(source, labels, &mut *zip, &mut half)
        })?;
    }

    zip.start_file("lengths.npy", options).map_err(io::Error::from)?;
    write_header::<i64>(&mut *zip, &shape[..1])?;
    write_lengths(source, &mut *zip)?;
    ManuallyDrop::into_inner(zip).finish().map_err(io::Error::from)?;
    Ok(())
}

fn write_ids<T: Id>(source: &Source, labels: bool, member: &mut dyn Write, progress: Progress) -> Result<()> {
    source.in_parts(
        PART_TOKENS,
        2 * size_of::<T>(),
        |indices, batch: &mut Batch<T>| source.task.refill(batch, indices, 1),
        |batch, rows| {
            member.write_all(bytemuck::cast_slice(if labels { &batch.labels } else { &batch.tokens }))?;
            progress(rows)
        },
    )
}

fn write_lengths(source: &Source, member: &mut dyn Write) -> Result<()> {
    let range = source.task.examples().lengths;
    source.in_parts(
        PART_TOKENS,
        4 * size_of::<i32>(),
        |indices, (lengths, batch): &mut (Vec<i64>, Batch<i32>)| {
            lengths.clear();
            if range.min() == range.max() {
                lengths.resize(indices.count() as usize, source.task.width() as i64);
            } else {
                source.task.refill(batch, indices, 1)?;
                lengths.extend(batch.lengths.iter().map(|&length| i64::from(length)));
            }
            Ok(())
        },
        |(lengths, _), _| Ok(member.write_all(bytemuck::cast_slice(lengths))?),
    )
}

fn write_header<T: Id>(member: &mut dyn Write, shape: &[u64]) -> io::Result<()> {
    let kind = if T::IGNORED.into() < 0 { 'i' } else { 'u' };
    member.write_all(&npy::header(&format!("{}{kind}{}", npy::NATIVE_ORDER, size_of::<T>()), shape))
}
