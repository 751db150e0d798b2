//! Fast, reproducible training data for sequence models.
//!
//! This crate adds files, threads and a command line to [`seqmill_core`].

#[cfg(feature = "cli")]
pub mod cli;
mod error;
#[cfg(feature = "formats")]
pub mod formats;
pub mod mask;
mod output;
pub mod sampling;
mod seed;
mod shard;
pub mod shuffle;
pub mod text;
pub mod threads;

pub use error::{Error, Result};
pub use output::Output;
pub use seed::random_seed;
pub use seqmill_core as core;
pub use shard::Shard;
