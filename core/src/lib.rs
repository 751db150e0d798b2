//! Seeded training data for sequence models, without `std`, a heap or a panic.
//!
//! Each layer is usable alone:
//!
//! - [`random`]: the addressed stream, and the draws that everything else makes from it.
//! - [`automata`]: the automaton tasks, one token at a time.
//! - `batch` (a feature): the vector kernel that fills whole batches of them.
//! - [`firmware`]: tables in flash, and checksums that a chip can compare with the host's.
//! - [`mask`]: clips and masks for speech tokens.
//! - [`sampling`]: views of labelled sets, and weighted draws from them.
//!
//! The caller supplies the storage and the seed. A full buffer or a bad value is an [`Error`].

#![no_std]
#![forbid(unsafe_code)]

pub mod automata;
#[cfg(feature = "batch")]
pub mod batch;
mod error;
pub mod firmware;
pub mod mask;
pub mod random;
pub mod sampling;
mod sort;

pub use error::Error;
pub use {heapless, rand_core};
