//! Integer lists, and reading them from text.

use std::num::IntErrorKind;

use super::excerpt;
use crate::error::bail;
use crate::{Error, Result};

/// One list of integers for each row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IntegerLists {
    /// All lists, end to end.
    pub values: Vec<i64>,
    /// Where each list starts in `values`, and then where the last one ends.
    pub offsets: Vec<usize>,
}

impl Default for IntegerLists {
    fn default() -> Self {
        Self { values: Vec::new(), offsets: vec![0] }
    }
}

impl IntegerLists {
    /// The list of one row.
    pub fn row(&self, row: usize) -> &[i64] {
        &self.values[self.offsets[row]..self.offsets[row + 1]]
    }

    /// The list of each row.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[i64]> {
        self.offsets.windows(2).map(|ends| &self.values[ends[0]..ends[1]])
    }

    /// Makes a row of the values that were added since the last one.
    pub fn end_row(&mut self) {
        self.offsets.push(self.values.len());
    }
}

/// What may stand between the integers of a plain list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Gaps {
    /// A comma, with or without one space after it. In brackets, such a list is valid JSON.
    Commas,
    /// That, or one space.
    CommasOrSpaces,
}

/// Whether `text` is integers as programs print them: at least one, with no leading zeros or stray spaces.
pub(super) fn is_plain(text: &[u8], gaps: Gaps) -> bool {
    let spaces = gaps == Gaps::CommasOrSpaces;
    // Each byte is judged by its neighbours and without branches, so that the loop becomes vector code.
    let fits = |before: u8, byte: u8, after: u8| {
        let (follows_digit, leads_digit) = (before.is_ascii_digit(), after.is_ascii_digit());
        (byte.is_ascii_digit() & !((byte == b'0') & !follows_digit & leads_digit))
            | ((byte == b',') & follows_digit)
            | ((byte == b' ') & ((before == b',') | (spaces & follows_digit)))
            | ((byte == b'-') & !follows_digit & leads_digit)
    };
    match text {
        [] => false,
        [only] => only.is_ascii_digit(),
        [first, second, ..] => {
            let triples = text.iter().zip(&text[1..]).zip(&text[2..]);
            fits(b'[', *first, *second)
                && text[text.len() - 1].is_ascii_digit()
                && triples.fold(0, |bad, ((&a, &b), &c)| bad | u8::from(!fits(a, b, c))) == 0
        }
    }
}

/// What stands between the brackets of `text`, if it has them.
pub(super) fn unbracket(text: &str) -> Option<&str> {
    text.strip_prefix('[')?.strip_suffix(']')
}

/// Appends the integers of `1 0 1`, `1,0,1` or `[1, 0, 1]`.
pub(super) fn parse(text: &str, values: &mut Vec<i64>) -> Result<()> {
    let text = text.trim();
    let text = unbracket(text).unwrap_or(text).trim();
    let before = values.len();
    if text.is_empty() || is_plain(text.as_bytes(), Gaps::CommasOrSpaces) && parse_plain(text, values) {
        return Ok(());
    }
    values.truncate(before);
    for part in text.split(',') {
        if part.trim().is_empty() {
            bail!("an integer is missing beside a comma");
        }
        for word in part.split_whitespace() {
            values.push(parse_one(word)?);
        }
    }
    Ok(())
}

pub(super) fn parse_one(word: &str) -> Result<i64> {
    if word.is_empty() {
        bail!("there is no value");
    } else if let Some(value) = parse_scientific(word) {
        return Ok(value);
    }
    // A column of integers that has passed through floats is written `3.0`.
    let whole = word.split_once('.').filter(|(_, zeros)| zeros.bytes().all(|byte| byte == b'0'));
    whole.map_or(word, |(whole, _)| whole).parse::<i64>().map_err(|cause| {
        let overflow = matches!(cause.kind(), IntErrorKind::PosOverflow | IntErrorKind::NegOverflow);
        let fault = if overflow { "does not fit 64 bits" } else { "is not an integer" };
        Error::Invalid(format!("{} {fault}", excerpt(word)))
    })
}

/// An integer as `numpy.savetxt` writes it, `1.200e+01`, unless rounding may have cost it digits.
fn parse_scientific(word: &str) -> Option<i64> {
    let (mantissa, exponent) = word.split_once(['e', 'E'])?;
    let (whole, decimals) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let (moved, zeros) = decimals.split_at_checked(exponent.parse().ok()?)?;
    zeros.bytes().all(|byte| byte == b'0').then(|| [whole, moved].concat().parse().ok())?
}

/// Reads a list of lists at the start of `text`, if it is JSON as programs print it, and gives its length.
///
/// `visit` gets each integer, and whether it is the last of its list. An empty list, or an integer of more
/// than seven digits, is left to a general parser.
#[inline]
pub(super) fn scan_nested(text: &[u8], mut visit: impl FnMut(i64, bool)) -> Option<usize> {
    let mut rest = text.strip_prefix(b"[[")?;
    loop {
        let negative = rest.first() == Some(&b'-');
        rest = &rest[usize::from(negative)..];
        let word = rest
            .first_chunk()
            .copied()
            .unwrap_or_else(|| std::array::from_fn(|at| *rest.get(at).unwrap_or(&0)));
        let (word, ones) = (u64::from_le_bytes(word), u64::MAX / 255);
        let digits = word ^ (ones * u64::from(b'0'));
        // A byte of 10 or more gets its top bit. What it carries spoils only the bytes after it.
        let length = ((digits.wrapping_add(ones * 118) | digits) & (ones * 128)).trailing_zeros() / 8;
        if !(1..8).contains(&length) || (digits as u8 == 0) & (length > 1) {
            return None;
        }
        let value = decimal(digits << (64 - 8 * length));
        let (is_last, after) = match &rest[length as usize..] {
            [b',', b' ', after @ ..] | [b',', after @ ..] => (false, Some(after)),
            [b']', b',', b'[', after @ ..] | [b']', b',', b' ', b'[', after @ ..] => (true, Some(after)),
            [b']', b']', ..] => (true, None),
            _ => return None,
        };
        visit(if negative { -value } else { value }, is_last);
        let Some(after) = after else { return Some(text.len() - rest.len() + length as usize + 2) };
        rest = after;
    }
}

/// In a plain list, this bit is set in the digits and in nothing else.
const DIGIT_BITS: u64 = 0x1010_1010_1010_1010;

/// Appends the integers of a plain list, or gives up at one of more than seven digits.
///
/// A bit mask finds where the numbers of 64 bytes start, so that no number waits for the one before.
fn parse_plain(text: &str, values: &mut Vec<i64>) -> bool {
    let text = text.as_bytes();
    let mut short = true;
    for start in (0..text.len()).step_by(64) {
        // The byte before the block, the block, and room to read a word from its last byte.
        let mut padded = [b' '; 73];
        let window = match text.get(start.wrapping_sub(1)..).and_then(<[u8]>::first_chunk) {
            Some(window) => window,
            None => {
                let known = &text[start.saturating_sub(1)..text.len().min(start + 72)];
                padded[usize::from(start == 0)..][..known.len()].copy_from_slice(known);
                &padded
            }
        };
        let word = |at: usize| u64::from_le_bytes(*window[at + 1..].first_chunk().expect("there is room"));
        let digits = (0..8).fold(0, |digits, eighth| {
            let bits = ((word(8 * eighth) & DIGIT_BITS) >> 4).wrapping_mul(0x0102_0408_1020_4080) >> 56;
            digits | (bits << (8 * eighth))
        });
        let mut starts = digits & !((digits << 1) | u64::from(window[0].is_ascii_digit()));
        if digits == 0x5555_5555_5555_5555 && starts == digits && !has_minus(&window[..64]) {
            values.extend(window[1..65].as_chunks().0.iter().map(|&[digit, _]| i64::from(digit & 15)));
            continue;
        }
        values.extend((0..starts.count_ones()).map(|_| {
            let at = starts.trailing_zeros() as usize % 64;
            starts &= starts.wrapping_sub(1);
            let gaps = !word(at) & DIGIT_BITS;
            short &= gaps != 0;
            let value = decimal(word(at).wrapping_shl(68 - gaps.trailing_zeros()));
            if window[at] == b'-' { -value } else { value }
        }));
    }
    short
}

fn has_minus(text: &[u8]) -> bool {
    text.iter().fold(false, |found, &byte| found | (byte == b'-'))
}

/// The value of eight digits, the first in the lowest byte: pairs are joined, then fours, then all.
fn decimal(digits: u64) -> i64 {
    let pairs = (digits & 0x0F0F_0F0F_0F0F_0F0F).wrapping_mul((10 << 8) + 1) >> 8;
    let fours = (pairs & 0x00FF_00FF_00FF_00FF).wrapping_mul((100 << 16) + 1) >> 16;
    ((fours & 0x0000_FFFF_0000_FFFF).wrapping_mul((10_000 << 32) + 1) >> 32) as i64
}
