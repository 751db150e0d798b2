//! Tables as source for a chip, and the checksums that a chip should get.
//!
//! ```
//! use seqmill::firmware::{Export, Language, checksum};
//! use seqmill::{Task, json};
//!
//! let task = Task::from_config(json!({"name": "gridworld", "length": 64, "seed": 7}))?;
//! assert!(Export::new(&task)?.source(Language::C, None)?.contains("seqmill_table_parts gridworld"));
//! assert_ne!(checksum(&task, 0..100)?, checksum(&task, 1..101)?);
//! # Ok::<(), seqmill::Error>(())
//! ```

mod export;
mod source;

pub use export::Export;
use seqmill_core::automata::{Element, IGNORED, Step};
use seqmill_core::firmware::Checksum;
pub use source::Language;

use crate::error::bail;
use crate::tasks::{Batch, Indices};
use crate::{Result, Task};

/// The [`Checksum`] of these examples, which a chip gets from the same task, seed and lengths.
pub fn checksum(task: &Task, indices: impl Into<Indices>) -> Result<u32> {
    Ok(add_examples(Checksum::NEW, task, indices.into(), |_| Ok(()))?.0)
}

/// Continues a checksum, and tells `progress` of each block of examples. An error from it stops the work.
pub fn add_examples(
    mut sum: Checksum,
    task: &Task,
    indices: Indices,
    mut progress: impl FnMut(u64) -> Result<()>,
) -> Result<Checksum> {
    check_runs_on_chip(task)?;
    task.expect(indices.count());
    let step = |(&token, &label): (&i32, &i32)| Step {
        token: token as u32,
        label: if label == i32::IGNORED { IGNORED } else { label as u32 },
    };
    let (mut batch, rows) = (Batch::default(), task.block_rows::<i32>());
    for first in (0..indices.count()).step_by(rows) {
        let block = indices.part(first, rows as u64);
        task.refill(&mut batch, block, 1)?;
        for (tokens, labels) in batch.rows() {
            sum = sum.with_example(tokens.iter().zip(labels).map(step));
        }
        progress(block.count())?;
    }
    Ok(sum)
}

fn check_runs_on_chip(task: &Task) -> Result<()> {
    let config = task.config();
    match ["accepted", "unique", "all"].iter().find(|&&key| config.get(key).is_some_and(|set| !set.is_null()))
    {
        Some(key) => bail!("a chip cannot draw examples with {key}, which needs the host's memory"),
        None => Ok(()),
    }
}
