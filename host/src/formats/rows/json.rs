//! Reads JSON Lines. Values are checked, and kept as the text they were written in.
//!
//! `serde_json` judges every value but the commonest: it would visit each number of a list, where a
//! plain list can be checked at the speed of a copy.

use std::borrow::Cow;

use arrow_array::builder::{ArrayBuilder, LargeStringBuilder};
use foldhash::HashMap;
use serde::de::IgnoredAny;

use super::batch::{Encoding, Rows};
use super::excerpt;
use super::integers::{Gaps, is_plain, scan_nested};
use super::lines::Lines;
use crate::error::bail;
use crate::{Error, Result};

/// Up to this length, a look at each byte of a string costs less than starting a parser.
const SHORT_STRING: usize = 32;

/// Reads rows until they take `budget` bytes. A key that a row lacks is a null.
pub(super) fn read(lines: &mut Lines, budget: usize) -> Result<Rows> {
    let mut table = Table::default();
    let (mut numbers, mut bytes) = (Vec::new(), 0);
    while bytes + 8 * numbers.len() * (table.columns.len() + 1) < budget && lines.advance()? {
        let object = lines.line().trim_ascii();
        if !object.is_empty() {
            bytes += lines.line().len();
            table.add(object, numbers.len(), bytes).map_err(|error| lines.at(lines.number, error))?;
            numbers.push(lines.number);
        }
    }
    for (_, cells) in &mut table.columns {
        cells.append_nulls(numbers.len() - cells.len());
    }
    Rows::from_text(table.columns, Encoding::Json, lines.name.clone(), numbers)
}

#[derive(Default)]
struct Table {
    columns: Vec<(String, LargeStringBuilder)>,
    positions: HashMap<String, usize>,
}

impl Table {
    fn add(&mut self, object: &str, row: usize, bytes_so_far: usize) -> Result<()> {
        let mut next = 0;
        members(object, |key, value| {
            // Rows mostly repeat the keys in order.
            if self.columns.get(next).is_none_or(|(name, _)| name != key) {
                next = *self.positions.entry(key.into()).or_insert_with(|| {
                    self.columns.push((key.into(), LargeStringBuilder::with_capacity(0, 0)));
                    self.columns.len() - 1
                });
            }
            let cells = &mut self.columns[next].1;
            match row.checked_sub(cells.len()) {
                None => bail!("the key {} appears twice", excerpt(key)),
                Some(0) => {}
                Some(absent) => cells.append_nulls(absent),
            }
            cells.append_value(value);
            next += 1;
            Ok(())
        })?;
        if row * self.columns.len() > (1 << 24) + 4 * bytes_so_far {
            bail!("the rows have too many different keys ({}) to be a table", self.columns.len());
        }
        Ok(())
    }
}

/// Checks that `object` is one JSON object, and visits each key with the text of its value.
pub(super) fn members<'a>(object: &'a str, mut visit: impl FnMut(&str, &'a str) -> Result<()>) -> Result<()> {
    if !object.starts_with('{') {
        bail!("each line must be one JSON object, but this one starts {}", excerpt(object));
    }
    let broken = || {
        let cause = serde_json::from_str::<IgnoredAny>(object).err();
        Error::Invalid(match cause {
            Some(cause) if cause.is_eof() => "the JSON object does not end on its line".into(),
            Some(cause) => format!("invalid JSON: {}", cause.to_string().replace("line 1 ", "")),
            None => "invalid JSON".into(),
        })
    };
    let mut rest = skip_space(&object[1..]);
    if rest == "}" {
        return Ok(());
    }
    loop {
        let (key, after) = split_value(rest).filter(|(key, _)| key.starts_with('"')).ok_or_else(broken)?;
        let after = after.strip_prefix(':').ok_or_else(broken)?;
        let (value, after) = split_value(skip_space(after)).ok_or_else(broken)?;
        visit(&string(key)?, value)?;
        if after == "}" {
            return Ok(());
        }
        rest = skip_space(after.strip_prefix(',').ok_or_else(broken)?);
    }
}

fn skip_space(text: &str) -> &str {
    &text[text.bytes().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n')).count()..]
}

/// The value that `text` starts with, and what follows it and any space.
fn split_value(text: &str) -> Option<(&str, &str)> {
    let bytes = text.as_bytes();
    let quick = match bytes.first()? {
        b'[' if bytes.get(1) == Some(&b'[') => scan_nested(bytes, |_, _| ()),
        // Stopping at a second `[` keeps the search within this value.
        b'[' => memchr::memchr2(b']', b'[', &bytes[1..])
            .filter(|&inner| bytes[inner + 1] == b']' && is_plain(&bytes[1..=inner], Gaps::Commas))
            .map(|inner| inner + 2),
        b'"' => {
            let inner =
                bytes[1..].iter().take(SHORT_STRING).position(|byte| matches!(byte, b'"' | b'\\' | ..b' '));
            inner.filter(|&inner| bytes[inner + 1] == b'"').map(|inner| inner + 2)
        }
        b'1'..=b'9' => bytes
            .iter()
            .position(|byte| !byte.is_ascii_digit())
            .filter(|&end| matches!(bytes[end], b',' | b'}')),
        // Python writes these, although JSON has no such numbers.
        b'N' | b'I' | b'-' => {
            ["NaN", "Infinity", "-Infinity"].into_iter().find(|word| text.starts_with(word)).map(str::len)
        }
        _ => None,
    };
    let length = quick.or_else(|| {
        let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
        values.next()?.ok().map(|_| values.byte_offset())
    })?;
    Some((&text[..length], skip_space(&text[length..])))
}

/// The content of a valid JSON string.
pub(super) fn string(quoted: &str) -> Result<Cow<'_, str>> {
    if !quoted.contains('\\') {
        return Ok(quoted[1..quoted.len() - 1].into());
    }
    match serde_json::from_str(quoted) {
        Ok(text) => Ok(Cow::Owned(text)),
        Err(_) => bail!("{} is not valid Unicode", excerpt(quoted)),
    }
}

/// Appends `text` as a JSON string.
pub(super) fn print_string(text: &str, out: &mut Vec<u8>) {
    serde_json::to_writer(out, text).expect("a vector takes any string");
}
