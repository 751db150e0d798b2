//! The addressed stream, and the draws that the rest of the crate makes from any generator.
//!
//! Data is a function of its [`Address`]: the same address opens the same [`Stream`] on every
//! machine and in every release. `docs/stream.md` specifies it.
//!
//! ```
//! use seqmill_core::random::{Address, Purpose, below};
//!
//! let address = Address::new(Purpose::Tokens, 7, 1_000_000);
//! assert_eq!(below(&mut address.stream(), 6), below(&mut address.stream(), 6));
//! ```
//!
//! # Using another generator
//!
//! Every operation takes any [`rand_core::Rng`], but it must not be a linear one. Raw xorshift
//! gives 512-token parity rows of rank 128 over GF(2), so a model could learn the generator in
//! place of the task.

mod chance;
mod stream;
mod uniform;
pub(crate) mod word;

pub use chance::Chance;
pub use stream::{Address, Purpose, STREAM_VERSION, Stream};
pub(crate) use uniform::NARROW;
pub use uniform::below;
