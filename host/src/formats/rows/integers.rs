//! Integer lists, and reading them from text.

use std::num::IntErrorKind;
use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, ListArray};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, Field};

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

    pub(super) fn into_array(self, nulls: Option<NullBuffer>) -> Result<ArrayRef> {
        if i32::try_from(self.values.len()).is_err() {
            bail!("a batch holds more than {} integers", i32::MAX);
        }
        let offsets = OffsetBuffer::new(self.offsets.iter().map(|&offset| offset as i32).collect());
        let item = Arc::new(Field::new_list_field(DataType::Int64, true));
        Ok(Arc::new(ListArray::try_new(item, offsets, Arc::new(Int64Array::from(self.values)), nulls)?))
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
    // A column of integers that has passed through floats is written `3.0`.
    let whole = word.split_once('.').filter(|(_, zeros)| zeros.bytes().all(|byte| byte == b'0'));
    whole.map_or(word, |(whole, _)| whole).parse::<i64>().map_err(|cause| {
        let overflow = matches!(cause.kind(), IntErrorKind::PosOverflow | IntErrorKind::NegOverflow);
        let fault = if overflow { "does not fit 64 bits" } else { "is not an integer" };
        Error::Invalid(format!("{} {fault}", excerpt(word)))
    })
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
