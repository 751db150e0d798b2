/// Everything that can go wrong in the core.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Error {
    /// A buffer is too small for the result.
    #[error("the buffer is too small")]
    Capacity,
    /// A setting lies outside its limits, both of which are allowed.
    #[error("{name} must be from {min} to {max}")]
    OutOfRange {
        /// The setting's name.
        name: &'static str,
        /// Its smallest allowed value.
        min: u32,
        /// Its largest allowed value.
        max: u32,
    },
    /// Settings contradict each other, or one has no meaning.
    #[error("{0}")]
    BadConfig(&'static str),
    /// No example that was tried fell in the split.
    #[error("the split has no sequence of this length")]
    EmptySplit,
    /// A buffer's integer type cannot hold the task's tokens and labels.
    #[error("the integer type is too small for the task")]
    ElementTooSmall,
    /// A token is not in the automaton's alphabet, or may not stand where it does.
    #[error("the token at position {position} is not allowed")]
    UnknownToken {
        /// Where the token stands, from 0.
        position: usize,
    },
}

/// Passes on a setting that lies in `min..=max`.
#[inline]
pub(crate) const fn within(name: &'static str, value: u32, min: u32, max: u32) -> Result<u32, Error> {
    if min <= value && value <= max { Ok(value) } else { Err(Error::OutOfRange { name, min, max }) }
}
