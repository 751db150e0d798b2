//! Reads and writes Parquet through the `parquet` crate, with a shorter way for lists of tokens.

mod lists;
mod read;
mod write;

use std::io;

use parquet::errors::ParquetError;
pub(super) use read::ParquetReader;
#[cfg(feature = "cli")]
pub(crate) use read::is_decoding;
pub(super) use write::ParquetWriter;

use crate::Error;

impl From<ParquetError> for Error {
    fn from(cause: ParquetError) -> Self {
        match cause {
            ParquetError::External(cause) => match cause.downcast::<io::Error>() {
                Ok(cause) => Self::Io(*cause),
                Err(cause) => Self::invalid(cause),
            },
            ParquetError::General(cause) => Self::Invalid(cause),
            cause => Self::invalid(cause),
        }
    }
}
