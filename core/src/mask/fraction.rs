use crate::Error;

/// A ratio of integers, which rounds the same way on every machine. It is never reduced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Fraction {
    /// The number above the line.
    pub numerator: u32,
    /// The number below the line. An operation refuses 0.
    pub denominator: u32,
}

impl Fraction {
    /// `numerator / denominator`.
    pub const fn new(numerator: u32, denominator: u32) -> Self {
        Self { numerator, denominator }
    }

    /// Fails with `complaint` unless this lies from 0 to 1.
    pub(super) fn check_share(self, complaint: &'static str) -> Result<(), Error> {
        if self.denominator > 0 && self.numerator <= self.denominator {
            Ok(())
        } else {
            Err(Error::BadConfig(complaint))
        }
    }

    /// `(count * numerator + bias) / denominator`, rounded down and capped at `limit`.
    pub(super) fn of(self, count: u32, bias: u32, limit: u32) -> u32 {
        let scaled = u64::from(count) * u64::from(self.numerator) + u64::from(bias);
        scaled.checked_div(self.denominator.into()).unwrap_or(0).min(limit.into()) as u32
    }
}
