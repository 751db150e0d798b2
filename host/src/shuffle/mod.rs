//! Shuffles of more records than fit in memory. `docs/shuffling.md` specifies the orders.
//!
//! - A [`Source`] holds records in chunks. [`Files`] is the source for files of lines.
//! - A [`Shuffle`] names an [`Order`], an epoch of it, and the share of that epoch to read.
//! - A [`Reader`] reads that share from the source.
//! - [`cntk`] computes CNTK's order alone, for callers that load their data themselves.
//!
//! ```
//! use seqmill::shuffle::{FileOptions, Files, Order, Reader, Shuffle};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("lines.txt");
//! std::fs::write(&path, "a\nb\nc\n")?;
//! let order = Order::default();
//! let files = Files::open(&[path], order, &FileOptions::default())?;
//! let mut reader = Reader::new(&files, &Shuffle { epoch: 2, ..Shuffle::new(order, 7) })?;
//! while let Some(record) = reader.next_record()? {
//!     assert!(matches!(record, b"a\n" | b"b\n" | b"c\n"));
//! }
//! # Ok::<(), seqmill::Error>(())
//! ```

pub mod cntk;
mod fair;
mod files;
mod memory;
mod order;
mod reader;
mod share;
mod sliding;
mod source;
mod window;
mod workers;

pub use files::{FileOptions, Files};
pub use order::Order;
pub use reader::{Reader, Shuffle};
pub use share::Batches;
pub use source::{Chunk, Source};
