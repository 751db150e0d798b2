use seqmill_core::mask::Fraction;

use crate::Result;
use crate::error::bail;

/// The fraction that a float stands for, so that 0.05 is 1/20 and `2.0 / 3.0` is 2/3.
///
/// It is the first convergent of the float's continued fraction that equals it, or else the last
/// whose terms fit 32 bits.
pub fn fraction_near(number: f64) -> Result<Fraction> {
    if !(0.0..=f64::from(u32::MAX)).contains(&number) {
        bail!("{number} is not a number from 0 to {}", u32::MAX);
    }
    let (mut above, mut below) = ((number * 2_f64.powi(90)) as u128, 1_u128 << 90);
    let (mut before, mut best) = (Fraction::new(0, 1), Fraction::new(1, 0));
    while let Some(term) = above.checked_div(below) {
        let next = |best: u32, before: u32| u32::try_from(term * u128::from(best) + u128::from(before));
        let (Ok(numerator), Ok(denominator)) =
            (next(best.numerator, before.numerator), next(best.denominator, before.denominator))
        else {
            break;
        };
        (before, best) = (best, Fraction::new(numerator, denominator));
        if f64::from(numerator) / f64::from(denominator) == number {
            break;
        }
        (above, below) = (below, above % below);
    }
    Ok(best)
}

/// Reads `3/2` as it stands, and `1.5` as [`fraction_near`] does.
pub fn parse_fraction(text: &str) -> Result<Fraction> {
    match (
        text.split_once('/').map(|(above, below)| (above.trim().parse(), below.trim().parse())),
        text.parse(),
    ) {
        (Some((Ok(numerator), Ok(denominator @ 1..))), _) => Ok(Fraction::new(numerator, denominator)),
        (None, Ok(number)) => fraction_near(number),
        _ => bail!("{text} is not a number such as 0.05 or 3/2"),
    }
}
