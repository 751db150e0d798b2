//! Fast, reproducible training data for sequence models.
//!
//! This crate adds tables, threads, files and a command line to [`seqmill_core`], which it
//! re-exports as [`core`].
//!
//! - [`tasks`]: automaton tasks by name, or your own, in batches.
//! - [`insight`]: what a task's data means, and how a model scores on it.
//! - [`firmware`]: their tables as source for a chip, and the checksums that it should get.
//! - [`mask`] and [`sampling`]: speech masks and balanced draws.
//! - [`shuffle`] and [`text`]: files larger than memory.
//! - `formats` (a default feature): JSON Lines, CSV, Parquet and NumPy files.
//!
//! ```
//! use seqmill::{Task, json};
//!
//! let task = Task::from_config(json!({"name": "symmetric", "n": 5, "length": 512, "seed": 0}))?;
//! let batch = task.batch::<i64>(0..1024)?;
//! assert_eq!(batch.tokens.len(), 1024 * 512);
//! assert_eq!(batch.row(7), task.batch::<i64>(7..8)?.row(0));
//! # Ok::<(), seqmill::Error>(())
//! ```

#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "formats")]
pub mod decode;
mod error;
pub mod firmware;
#[cfg(feature = "formats")]
pub mod formats;
#[cfg(feature = "formats")]
pub mod generate;
mod huge_pages;
pub mod insight;
pub mod mask;
mod output;
pub mod sampling;
mod seed;
mod shard;
pub mod shuffle;
pub mod tasks;
pub mod text;
pub mod threads;

pub use error::{Error, Result};
pub use output::Output;
pub use seed::random_seed;
pub use seqmill_core as core;
pub use serde_json::json;
pub use shard::Shard;
pub use tasks::Task;
