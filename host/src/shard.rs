use std::fmt;
use std::str::FromStr;

use crate::error::bail;
use crate::{Error, Result};

/// Share `K` of `N`, written `K/N`: the items whose index mod `N` is `K`.
///
/// ```
/// let shard: seqmill::Shard = "2/8".parse()?;
/// assert_eq!(shard.items_before(11), 2);
/// # Ok::<(), seqmill::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: u64,
    count: u64,
}

impl Shard {
    /// The only share of one.
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Share `index` of `count`, from 0.
    pub fn new(index: u64, count: u64) -> Result<Self> {
        if index >= count {
            bail!("there is no shard {index} of {count}: shards count from 0");
        }
        Ok(Self { index, count })
    }

    /// `K`.
    pub fn index(self) -> u64 {
        self.index
    }

    /// `N`.
    pub fn count(self) -> u64 {
        self.count
    }

    /// Whether `item` belongs to this share.
    #[inline]
    pub(crate) fn has(self, item: u64) -> bool {
        self.count == 1 || item % self.count == self.index
    }

    /// How many of the items before `end` belong to this share.
    pub fn items_before(self, end: u64) -> u64 {
        end.saturating_sub(self.index).div_ceil(self.count)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index), Ok(count))) => Self::new(index, count),
            _ => bail!("a shard is written K/N, such as 0/8"),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.count)
    }
}
