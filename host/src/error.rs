use std::fmt::Display;
use std::io;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with a message that names its cause and its place.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A bad option, or bad data.
    #[error("{0}")]
    Invalid(String),
    /// The operating system refused to read or write. The message names the file.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Error {
    /// A bad option, or bad data.
    pub fn invalid(cause: impl Display) -> Self {
        Self::Invalid(cause.to_string())
    }

    /// Puts a place, such as an option or a file and line, before the cause.
    #[must_use]
    pub fn at(self, place: impl Display) -> Self {
        match self {
            Self::Invalid(cause) => Self::Invalid(format!("{place}: {cause}")),
            Self::Io(cause) => Self::Io(io_at(place, cause)),
        }
    }
}

impl From<seqmill_core::Error> for Error {
    fn from(cause: seqmill_core::Error) -> Self {
        Self::invalid(cause)
    }
}

/// Puts a place before the cause of an I/O error, and keeps its kind.
pub(crate) fn io_at(place: impl Display, cause: io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("{place}: {cause}"))
}

/// Returns an [`Error::Invalid`] with a formatted message.
macro_rules! bail {
    ($($message:tt)*) => {
        return Err($crate::Error::Invalid(format!($($message)*)))
    };
}
pub(crate) use bail;
