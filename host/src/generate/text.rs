//! Examples as lines of text.

use std::io::Write;

use super::{Progress, Source};
use crate::formats::rows::print_integers;
use crate::tasks::Batch;
use crate::{Output, Result};

const PART_TOKENS: usize = 1 << 18;

/// The text around the two lists of a row.
pub(super) struct Layout<'a> {
    header: &'a str,
    before: &'a str,
    between: &'a str,
    after: &'a str,
    separator: u8,
}

pub(super) const JSON_LINES: Layout = Layout {
    header: "",
    before: r#"{"input_ids":["#,
    between: r#"],"label_ids":["#,
    after: "]}\n",
    separator: b',',
};

pub(super) const CSV: Layout =
    Layout { header: "input_ids,label_ids\n", before: "", between: ",", after: "\n", separator: b' ' };

/// `seed` is the first cell of each row, with its comma.
pub(super) fn word_problem(seed: &str) -> Layout<'_> {
    Layout { header: "seed,input,target\n", before: seed, ..CSV }
}

pub(super) fn write(source: &Source, layout: &Layout, output: &mut Output, progress: Progress) -> Result<()> {
    output.write_all(layout.header.as_bytes())?;
    let digits = |ids: u32| ids.ilog10().max(3) as usize + 2;
    let frame = layout.before.len() + layout.between.len() + layout.after.len();
    let bytes_per_token =
        digits(source.task.n_tokens()) + digits(source.task.n_labels()) + frame.div_ceil(source.task.width());
    source.in_parts(
        PART_TOKENS,
        bytes_per_token,
        |indices, (text, batch): &mut (Vec<u8>, Batch<i32>)| {
            text.clear();
            source.in_batches(indices, batch, |batch| {
                for (tokens, labels) in batch.rows() {
                    text.extend_from_slice(layout.before.as_bytes());
                    print_integers(tokens, layout.separator, text);
                    text.extend_from_slice(layout.between.as_bytes());
                    print_integers(labels, layout.separator, text);
                    text.extend_from_slice(layout.after.as_bytes());
                }
                Ok(())
            })
        },
        |(text, _), rows| {
            output.write_all(text)?;
            progress(rows)
        },
    )
}
