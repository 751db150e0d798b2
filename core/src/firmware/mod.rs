//! What firmware needs beside the tasks: tables in flash, and checksums to compare with the host's.
//!
//! `seqmill export` writes a [`Table`] as source, and `seqmill checksum` prints a [`Checksum`].
//!
//! ```
//! use seqmill_core::automata::{Examples, Lengths, Quaternion};
//! use seqmill_core::firmware::Checksum;
//!
//! // seqmill checksum quaternion --length 20 --size 100 --seed 7
//! let examples = Examples::new(7, Lengths::fixed(20)?);
//! let checksum = (0..100).fold(Checksum::NEW, |sum, index| sum.with_example(examples.steps(&Quaternion, index)));
//! assert_eq!(checksum, Checksum(0x45A3_BFAA));
//! # Ok::<(), seqmill_core::Error>(())
//! ```

mod checksum;
mod table;

pub use checksum::Checksum;
pub use table::{RowLength, Table, TableParts};
