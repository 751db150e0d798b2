use super::cntk::Reach;
use crate::error::bail;
use crate::{Error, Result};

/// What a record costs the fair order's window besides its bytes.
pub(super) const RECORD_OVERHEAD: u64 = 16;

const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;

/// How the records of an epoch are ordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// The default: unbiased, and uniform if the input fits the window.
    Fair {
        /// The memory that the shuffle may use, in bytes. A record costs its length plus 16.
        window: u64,
    },
    /// CNTK's order, which is biased, for reproducing its runs.
    Cntk {
        /// How far a record may move.
        window: Reach,
        /// The most bytes in a chunk of more than one record.
        chunk_size: u64,
    },
    /// The order of the input.
    Unshuffled,
}

impl Default for Order {
    fn default() -> Self {
        Self::Fair { window: GIB }
    }
}

impl Order {
    /// Reads an order as users write it: `fair` with a window such as `512MiB`, or `cntk` with one such
    /// as `128chunks` or `100000samples` and a chunk size. A window of `none` keeps the input's order.
    pub fn parse(name: &str, window: Option<&str>, chunk_size: Option<&str>) -> Result<Self> {
        let cntk = match name {
            "fair" => false,
            "cntk" => true,
            _ => bail!("the order must be fair or cntk, not {name:?}"),
        };
        if chunk_size.is_some() && !cntk {
            bail!("only the cntk order takes a chunk size");
        }
        let window = window.map(|window| window.trim().to_ascii_lowercase());
        let window = window.as_deref();
        if window == Some("none") {
            return Ok(Self::Unshuffled);
        }
        if !cntk {
            if window.and_then(parse_reach).is_some() {
                bail!("a window in chunks or samples needs the cntk order; the fair order's is a size");
            }
            return Ok(Self::Fair { window: window.map_or(Ok(GIB), |text| parse_size("window", text))? });
        }
        let chunk_size = chunk_size.map_or(Ok(32 * MIB), |text| parse_size("chunk size", text))?;
        match window.map_or(Some(Reach::Chunks(4 * GIB / chunk_size)), parse_reach) {
            Some(window) => Ok(Self::Cntk { window, chunk_size }),
            None => bail!("the cntk order's window is written 128chunks, 100000samples or none"),
        }
    }

    /// The most that a chunk of several records may cost: its bytes, plus 16 a record unless the
    /// order is CNTK's.
    pub fn chunk_limit(self) -> u64 {
        match self {
            Self::Fair { window } => MIB.min(window / 2048),
            Self::Cntk { chunk_size, .. } => chunk_size,
            Self::Unshuffled => MIB,
        }
    }

    pub(super) fn record_overhead(self) -> u64 {
        if matches!(self, Self::Cntk { .. }) { 0 } else { RECORD_OVERHEAD }
    }

    /// The most chunks whose tables fit beside the window.
    pub(super) fn most_chunks(self) -> usize {
        let window = if let Self::Fair { window } = self { window } else { GIB };
        ((1 << 21) + window / 128).min(u32::MAX.into()) as usize
    }
}

fn parse_reach(text: &str) -> Option<Reach> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic)?);
    match (number.trim().parse().ok()?, unit) {
        (chunks, "chunk" | "chunks") => Some(Reach::Chunks(chunks)),
        (samples, "sample" | "samples") => Some(Reach::Samples(samples)),
        _ => None,
    }
}

/// Reads bytes as GNU tools do: `M` and `MiB` are 2^20, and `MB` is 10^6.
fn parse_size(name: &str, text: &str) -> Result<u64> {
    let unreadable = || Error::invalid(format!("the {name} must be a size such as 512MiB, not {text:?}"));
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = match unit.to_ascii_lowercase().as_bytes() {
        b"" | b"b" => 1,
        [prefix, suffix @ ..] => {
            let power = b"kmgt".iter().position(|known| known == prefix).ok_or_else(unreadable)? as u32 + 1;
            match suffix {
                b"" | b"ib" => 1024_u128.pow(power),
                b"b" => 1000_u128.pow(power),
                _ => return Err(unreadable()),
            }
        }
    };
    // Whole numbers only, since the order depends on every bit of the result.
    let (whole, fraction) = number.trim().split_once('.').unwrap_or((number.trim(), ""));
    let digits: u64 = format!("{whole}{fraction}").parse().map_err(|_| unreadable())?;
    let scale = 10_u128.checked_pow(fraction.len() as u32).ok_or_else(unreadable)?;
    match u64::try_from(u128::from(digits) * unit / scale) {
        Ok(bytes @ 1..) => Ok(bytes),
        _ => bail!("the {name} must be at least 1 byte and below 2^64, not {text}"),
    }
}
