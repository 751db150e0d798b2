//! Writes a table as Rust or C.

use std::path::Path;
use std::str::FromStr;

use seqmill_core::automata::{Cues, Law, Leap};
use seqmill_core::firmware::{RowLength, TableParts};
use serde_json::Value;

use super::Export;
use crate::error::bail;
use crate::{Error, Result};

/// The keys of a configuration that a table does not depend on.
const SERIES_KEYS: [&str; 6] = ["length", "min_length", "epoch", "seed", "split", "split_shares"];
const LINE_WIDTH: usize = 100;

/// A language in which to write a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// A `static` [`Table`](seqmill_core::firmware::Table).
    Rust,
    /// A `static const seqmill_table_parts`, for `seqmill_table`.
    C,
}

impl Language {
    /// The language of a file that ends in `.rs`, `.h` or `.c`.
    pub fn of_path(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        extension.parse().map_err(|_| {
            Error::Invalid(format!("{}: name the language, or end the file in .rs, .h or .c", path.display()))
        })
    }
}

impl FromStr for Language {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "rust" | "rs" => Ok(Self::Rust),
            "c" | "h" => Ok(Self::C),
            _ => bail!("the language must be rust or c, not {name}"),
        }
    }
}

impl Export {
    /// The table as source that defines `name`: by default the task's, in upper case for Rust.
    pub fn source(&self, language: Language, name: Option<&str>) -> Result<String> {
        let mut config = self.task.config();
        config.retain(|key, value| !SERIES_KEYS.contains(&key.as_str()) && !value.is_null());
        let default = config.get("name").and_then(Value::as_str).unwrap_or("table");
        let default = if language == Language::Rust { default.to_ascii_uppercase() } else { default.into() };
        let name = name.unwrap_or(&default);
        if !name.starts_with(|first: char| first.is_ascii_alphabetic())
            || !name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        {
            bail!("a table's name is a letter and then letters, digits and underscores, not {name:?}");
        }
        let parts = self.parts();
        let heading = format!(
            "// Written by `seqmill export`: {} states, in {} bytes.\n// {}\n",
            parts.labels.len(),
            self.bytes(),
            one_line(config.into()),
        );
        Ok(heading + &if language == Language::Rust { rust(name, parts) } else { c(name, parts) })
    }
}

/// JSON ends in no backslash and escapes line breaks; all else but ASCII goes too, as compilers
/// refuse some of it even in a comment.
fn one_line(config: Value) -> String {
    let mut line = String::new();
    for unit in config.to_string().encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ b' '..=b'~') => line.push(byte.into()),
            _ => line += &format!("\\u{unit:04x}"),
        }
    }
    line
}

fn rust(name: &str, parts: TableParts) -> String {
    let TableParts { format, n_tokens, n_labels, law, cues, row_length, .. } = parts;
    let law = match law {
        Law::Weighted(thresholds) => format!("Weighted(&{thresholds:?})"),
        law => format!("{law:?}"),
    };
    let leap = |Leap { tokens, labels, next }: &Leap<u32>| {
        format!("Leap {{ tokens: {tokens:?}, labels: {labels:?}, next: {next} }}")
    };
    let list = |items: Vec<String>| format!("&[{}]", lines(items, 8));
    let leaps = parts.leaps.iter().map(|row| format!("[{}]", lines(row.iter().map(leap).collect(), 12)));
    format!(
        "
/// A table for `seqmill_core`.
#[allow(unused_imports, non_upper_case_globals)]
#[rustfmt::skip]
pub static {name}: ::seqmill_core::firmware::Table<'static> = {{
    use ::seqmill_core::{{automata::{{Cues, Law, Leap}}, firmware::{{RowLength, Table, TableParts}}, random::Chance}};
    let parts = TableParts {{
        format: {format},
        n_tokens: {n_tokens},
        n_labels: {n_labels},
        law: Law::{law},
        cues: Cues::{cues:?},
        row_length: {row_length:?},
        moves: {},
        labels: {},
        tokens: {},
        leaps: {},
    }};
    match Table::new(parts) {{
        Ok(table) => table,
        Err(_) => panic!(\"this seqmill_core cannot read the table\"),
    }}
}};
",
        list(numbers(parts.moves, "")),
        list(numbers(parts.labels, "")),
        list(numbers(parts.tokens, "")),
        list(leaps.collect()),
    )
}

fn c(name: &str, parts: TableParts) -> String {
    let TableParts { format, n_tokens, n_labels, row_length: RowLength { even, odd, min }, .. } = parts;
    let (law, thresholds) = match parts.law {
        Law::Uniform(outcomes) => (format!("UNIFORM, {outcomes}, 0"), &[][..]),
        Law::Bits { count, chance } => (format!("BITS, {count}, {}u", chance.0), &[][..]),
        Law::Weighted(thresholds) => ("WEIGHTED, 0, 0".into(), thresholds),
    };
    let cues = match parts.cues {
        Cues::None => "NONE, 0, 0".into(),
        Cues::FromEnd { distance, draw } => format!("FROM_END, {distance}u, {draw}"),
        Cues::Alternating(chance) => format!("ALTERNATING, {}u, 0", chance.0),
        Cues::Resets { first, count } => format!("RESETS, {first}, {count}"),
    };
    let braced = |bytes: &[u8]| format!("{{{}}}", numbers(bytes, "").join(", "));
    let leap =
        |leap: &Leap<u32>| format!("{{{}, {}, {}}}", braced(&leap.tokens), braced(&leap.labels), leap.next);

    let (mut arrays, mut fields) = (String::new(), String::new());
    for (part, element, items) in [
        ("thresholds", "uint32_t", thresholds.iter().map(|chance| format!("{}u", chance.0)).collect()),
        ("moves", "uint16_t", numbers(parts.moves, "")),
        ("labels", "uint32_t", numbers(parts.labels, "u")),
        ("tokens", "uint16_t", numbers(parts.tokens, "")),
        ("leaps", "seqmill_leap", parts.leaps.as_flattened().iter().map(leap).collect()),
    ] {
        // C has no empty arrays.
        let (count, pointer) =
            (items.len(), if items.is_empty() { "NULL".into() } else { format!("{name}_{part}") });
        if count > 0 {
            arrays += &format!("static const {element} {pointer}[{count}] = {{{}}};\n\n", lines(items, 0));
        }
        fields += &format!("    {pointer}, {count},\n");
    }
    format!(
        "
#include \"seqmill.h\"

{arrays}// Open it with `seqmill_table(&task, &{name})`.
static const seqmill_table_parts {name} = {{
    {format}, // format
    {n_tokens}, {n_labels}u, // tokens and labels
    {{SEQMILL_LAW_{law}}},
    {{SEQMILL_CUES_{cues}}},
    {{{even}, {odd}, {min}}}, // row length
{fields}}};
"
    )
}

fn numbers(values: &[impl ToString], suffix: &str) -> Vec<String> {
    values.iter().map(|value| value.to_string() + suffix).collect()
}

/// What goes between two brackets at this indentation.
fn lines(items: Vec<String>, indent: usize) -> String {
    let (mut text, mut used) = (String::new(), LINE_WIDTH);
    for item in &items {
        if used + item.len() + 2 > LINE_WIDTH {
            text += &format!("\n{:indent$}   ", "");
            used = indent + 3;
        }
        text += &format!(" {item},");
        used += item.len() + 2;
    }
    if items.is_empty() { text } else { format!("{text}\n{:indent$}", "") }
}
