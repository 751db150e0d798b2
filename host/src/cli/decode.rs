use std::path::PathBuf;

use super::rows::Target;
use super::{progress, tell};
use crate::Result;
use crate::decode::{Decoder, Options, Payload};

/// Turn delimited text with base64 columns into Parquet or JSON Lines.
///
/// COLUMN is a header name, or a number from 1.
#[derive(clap::Args)]
pub struct Args {
    /// Text with one record a line, such as TSV or CSV [default: standard input]
    file: Option<PathBuf>,
    /// The columns to decode, as bytes or as little-endian numbers such as float32 or uint8
    #[arg(long, value_name = "COLUMN[:DTYPE]", required = true, value_delimiter = ',')]
    base64: Vec<Payload>,
    /// A column that must hold unsigned decimal numbers
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
    /// The number that every label must be below
    #[arg(long, value_name = "N", requires = "label", alias = "label-dim")]
    classes: Option<u64>,
    /// Drop and report up to this many bad records
    #[arg(long, value_name = "N", default_value_t = 0)]
    max_errors: u64,
    /// The bytes that separate fields, with \t for a tab [default: found in the first line]
    #[arg(long, value_name = "BYTES")]
    delimiter: Option<String>,
    /// The first line names the columns [default: in a .csv file, or if a COLUMN is a name]
    #[arg(long, overrides_with = "no_header")]
    header: bool,
    /// The first line is data
    #[arg(long)]
    no_header: bool,
    /// Names for all the columns [default: the header's, or column_1, column_2, ...]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    names: Option<Vec<String>>,
    #[command(flatten)]
    target: Target,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let options = Options {
            base64: self.base64,
            label: self.label,
            classes: self.classes,
            delimiters: self.delimiter.map(|bytes| bytes.replace("\\t", "\t").into_bytes()),
            header: (self.header || self.no_header).then_some(self.header),
            names: self.names,
            max_errors: self.max_errors,
        };
        let writer = self.target.create()?;
        let decoder = Decoder::open(self.file.as_deref(), &options)?;
        let bar = progress(None, "records");
        decoder.write_to(writer, |rows, dropped| {
            dropped.iter().for_each(|error| bar.suspend(|| tell(format_args!("dropped {error}"))));
            bar.inc(rows);
            Ok(())
        })
    }
}
