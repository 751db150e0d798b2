//! Splitting, base64 and cleaning for delimited text. Text is bytes here, in any encoding.
//!
//! ```
//! use seqmill::text::{Delimiters, decode_base64};
//!
//! let (mut fields, mut payload) = (Vec::new(), Vec::new());
//! Delimiters::new(b"\t").split(b"7\tQUJD", &mut fields);
//! decode_base64(fields[1], &mut payload)?;
//! assert_eq!(payload, b"ABC");
//! # Ok::<(), seqmill::Error>(())
//! ```

mod base64;
mod cleaner;
mod delimiters;
pub(crate) mod lines;

pub use self::base64::{decode_base64, is_base64};
pub use cleaner::Cleaner;
pub use delimiters::Delimiters;
