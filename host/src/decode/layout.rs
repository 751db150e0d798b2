//! Settles a table's columns from its first block.

use super::Options;
use super::column::{Column, Kind};
use super::table::{Splitter, Table, is_blank};
use crate::error::bail;
use crate::text::lines::{check_for_title, is_csv};
use crate::{Error, Result};

const MOST_COLUMNS: usize = 1 << 16;

/// The columns, and how many records come before the data.
pub fn columns(table: &Table, splitter: &mut Splitter, options: &Options) -> Result<(Vec<Column>, usize)> {
    let wanted = wanted_columns(options)?;
    let by_name = wanted.iter().any(|(column, _)| number(column).is_none());
    let has_header =
        options.header.unwrap_or(is_csv(table.name.as_ref()) || by_name && options.names.is_none());

    if has_header && options.header.is_none() {
        check_for_title(table.records())?;
    }

    // The first line decides, but delimiters that only ever end a line make no columns.
    let (mut first, mut most_filled, mut most_fields, mut fields) = (None, 0, 0, Vec::new());
    for (record, text) in table.records().enumerate() {
        splitter.split(text, &mut fields, |fields| {
            let Some(last_filled) = fields.iter().rposition(|field| !is_blank(field)) else { return Ok(()) };
            (most_filled, most_fields) = (most_filled.max(last_filled + 1), most_fields.max(fields.len()));
            first.get_or_insert((record, text, fields.len()));
            Ok(())
        })?;
    }
    let highest = wanted.iter().filter_map(|(column, _)| number(column)).max().unwrap_or(0);
    let (width, header) = match (first, &options.names) {
        (None, Some(names)) => (names.len(), None),
        (None, None) if by_name => bail!("the input is empty, so it has no header"),
        (None, None) => (highest, None),
        (Some((record, text, fields)), _) => {
            let width = most_filled.min(fields).max(highest.min(most_fields));
            (width, has_header.then_some((record, text)))
        }
    };
    if width > MOST_COLUMNS {
        bail!("there are more than {MOST_COLUMNS} columns");
    }

    let mut names = match (&options.names, header) {
        (Some(names), _) if (width..=width.max(most_fields)).contains(&names.len()) => names.clone(),
        (Some(names), _) => bail!("there are {} names for {width} columns", names.len()),
        (None, Some((_, text))) => splitter.split(text, &mut fields, |fields| {
            let names = fields.iter().take(width).map(|name| Ok(str::from_utf8(name)?.trim().to_owned()));
            names
                .collect::<Result<_, std::str::Utf8Error>>()
                .map_err(|_| Error::invalid("the header is not UTF-8"))
        })?,
        (None, None) => Vec::new(),
    };
    names.resize(width.max(names.len()), String::new());
    let named =
        |(name, number): (String, usize)| if name.is_empty() { format!("column_{number}") } else { name };
    let mut columns: Vec<_> = names.into_iter().zip(1..).map(named).map(Column::text).collect();
    for (column, kind) in wanted {
        let place = find(&columns, column)?;
        if std::mem::replace(&mut columns[place].kind, kind) != Kind::Text {
            bail!("column {column} is named twice");
        }
    }
    Ok((columns, header.map_or(0, |(record, _)| record + 1)))
}

fn wanted_columns(options: &Options) -> Result<Vec<(&str, Kind)>> {
    if options.base64.is_empty() {
        bail!("no column is named as base64");
    }
    if options.classes.is_some() && options.label.is_none() {
        bail!("a number of classes needs a label column");
    }
    let label = Kind::Label { classes: options.classes.unwrap_or(u64::MAX).min(1 << 63) };
    let payloads =
        options.base64.iter().map(|payload| (payload.column.as_str(), Kind::Base64(payload.dtype)));
    Ok(payloads.chain(options.label.as_deref().map(|column| (column, label))).collect())
}

fn number(column: &str) -> Option<usize> {
    column.parse().ok()
}

/// The place of a column, given by number, by name, or by name in another letter case.
fn find(columns: &[Column], column: &str) -> Result<usize> {
    match number(column) {
        Some(0) => bail!("there is no column 0: columns count from 1"),
        Some(number) if number <= columns.len() => return Ok(number - 1),
        Some(number) => bail!("there is no column {number}: the first line has {}", columns.len()),
        None => {}
    }
    let matching = |same: &dyn Fn(&str) -> bool| -> Vec<usize> {
        (0..columns.len()).filter(|&place| same(&columns[place].name)).collect()
    };
    let exact = matching(&|name| name == column);
    let loose = matching(&|name| name.to_lowercase() == column.to_lowercase());
    match (&exact[..], &loose[..]) {
        ([place], _) | ([], [place]) => Ok(*place),
        (_, []) => {
            let names: Vec<_> =
                columns.iter().take(20).map(|column| format!("{:.30}", column.name)).collect();
            bail!("there is no column {column:?} among {names:?}")
        }
        _ => bail!("more than one column is called {column:?}; give its number"),
    }
}
