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
    /// A clip's start is to be a multiple of 0.
    #[error("the factor must be at least 1")]
    ZeroFactor,
    /// Frames are said to have no codebooks.
    #[error("there must be at least one codebook")]
    ZeroCodebooks,
    /// The number of tokens is no multiple of the number of codebooks.
    #[error("the tokens do not make whole frames")]
    RaggedFrames,
    /// A number that stands in for a draw is outside that draw's range, or missing.
    #[error("a given draw is missing or out of range")]
    DrawOutOfRange,
    /// An alignment uses a phone that the table lacks.
    #[error("phone {phone} is not in the phone table")]
    UnknownPhone {
        /// The phone's id.
        phone: u32,
    },
    /// A sample's class is not below the number of classes.
    #[error("the class of sample {index} is out of range")]
    ClassOutOfRange {
        /// The sample's position, from 0.
        index: u32,
    },
    /// A weight is negative, infinite or NaN.
    #[error("weight {index} is negative, infinite or NaN")]
    InvalidWeight {
        /// The weight's position, from 0.
        index: u32,
    },
    /// There is nothing to draw or to normalise.
    #[error("no weight is above 0")]
    ZeroTotalWeight,
    /// The sum of the weights is infinite.
    #[error("the sum of the weights is too large")]
    WeightOverflow,
    /// A sample set is replicated a second time.
    #[error("the samples are already replicated")]
    AlreadyReplicated,
    /// An id or an index lies past the end of what it refers to.
    #[error("an id is out of range")]
    IndexOutOfRange,
    /// An index map does not cover every class or shape of a view.
    #[error("the map has fewer ids than there are classes or shapes")]
    MapTooShort,
}

/// Passes on a setting that lies in `min..=max`.
#[inline]
pub(crate) const fn within(name: &'static str, value: u32, min: u32, max: u32) -> Result<u32, Error> {
    if min <= value && value <= max { Ok(value) } else { Err(Error::OutOfRange { name, min, max }) }
}
