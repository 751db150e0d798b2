//! Files of rows: JSON Lines, CSV and Parquet.
//!
//! A [`Reader`] yields batches of [`Rows`], which give their columns as integer lists, text or numbers
//! and take new ones. A [`Writer`] writes them in any of the formats. Cells of the text formats are
//! carried as they were written, so a column that nobody sets comes out as it went in.
//!
//! ```
//! use seqmill::formats::rows::{Format, Reader, Writer};
//!
//! let text = "id,input_ids\n007,1 0 1\n008,1\n";
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("long.jsonl");
//! let mut writer = Writer::create(Some(&path), None)?;
//! for rows in Reader::new(text.as_bytes(), "all.csv", Format::Csv)? {
//!     let rows = rows?;
//!     let tokens = rows.integer_lists("input_ids")?;
//!     let long: Vec<_> = (0..rows.len()).filter(|&row| tokens.row(row).len() > 2).collect();
//!     writer.write(&rows.take(&long)?)?;
//! }
//! writer.finish()?;
//! assert_eq!(std::fs::read_to_string(path)?, "{\"id\":\"007\",\"input_ids\":[1,0,1]}\n");
//! # Ok::<(), seqmill::Error>(())
//! ```

mod arrays;
mod batch;
mod columns;
mod csv;
mod integers;
mod json;
mod lines;
mod parquet;
mod print;
mod reader;
mod render;
mod typing;
mod writer;

use std::path::Path;

pub use arrays::TokenArrays;
use arrow_schema::ArrowError;
pub use batch::Rows;
pub(crate) use columns::{nest, whole_integers};
pub use integers::IntegerLists;
#[cfg(feature = "cli")]
pub(crate) use parquet::is_decoding;
pub(crate) use print::print_integers;
pub use reader::Reader;
pub use writer::Writer;

use crate::error::bail;
use crate::{Error, Result};

/// How a file holds its rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Format {
    /// One JSON object a line.
    #[cfg_attr(feature = "cli", value(name = "jsonl", aliases = ["json", "ndjson"]))]
    JsonLines,
    /// Separated values under a header.
    Csv,
    /// Apache Parquet.
    Parquet,
}

impl Format {
    /// The format that the extension of `path` names, in any letter case.
    pub fn from_path(path: &Path) -> Result<Self> {
        match extension(path).as_str() {
            "jsonl" | "json" | "ndjson" => Ok(Self::JsonLines),
            "csv" | "tsv" => Ok(Self::Csv),
            "parquet" | "pq" => Ok(Self::Parquet),
            "gz" | "zst" | "bz2" | "xz" | "zip" => {
                bail!("{}: the file is compressed; use a pipe or a plain file", path.display())
            }
            "npy" | "npz" => bail!(
                "{}: this takes rows, as .jsonl, .csv, .tsv or .parquet; only `mask` takes an array, as .npy",
                path.display()
            ),
            _ => bail!(
                "{}: the name does not tell the format; end it in .jsonl, .csv, .tsv or .parquet",
                path.display()
            ),
        }
    }

    /// The given format, or else that of the file. A standard stream holds JSON Lines.
    fn choose(path: Option<&Path>, given: Option<Self>) -> Result<Self> {
        match (given, named(path)) {
            (Some(format), _) => Ok(format),
            (None, Some(path)) => Self::from_path(path),
            (None, None) => Ok(Self::JsonLines),
        }
    }
}

/// The path, unless it stands for a standard stream.
fn named(path: Option<&Path>) -> Option<&Path> {
    path.filter(|path| *path != "-")
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// The start of a value, for a message.
fn excerpt(text: &str) -> String {
    let start: String = text.chars().take(40).map(|c| if c.is_control() { ' ' } else { c }).collect();
    if text.chars().nth(40).is_some() { format!("`{start}...`") } else { format!("`{start}`") }
}

impl From<ArrowError> for Error {
    fn from(cause: ArrowError) -> Self {
        match cause {
            ArrowError::JsonError(cause) | ArrowError::ParquetError(cause) => Self::Invalid(cause),
            cause => Self::invalid(cause),
        }
    }
}

/// The separator that the name of a CSV file suggests.
fn usual_separator(path: Option<&Path>) -> u8 {
    if path.is_some_and(|path| extension(path) == "tsv") { b'\t' } else { b',' }
}
