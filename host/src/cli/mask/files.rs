//! Arrays and rows as one kind of input, and the alignments that go with them.

use std::fs::{self, File};
use std::path::Path;

use foldhash::HashMap;
use seqmill_core::mask::Span;

use super::{Alignments, Data};
use crate::error::{bail, io_at};
use crate::formats::npy;
use crate::formats::rows::{Format, Reader, Rows, TokenArrays};
use crate::mask::{PhoneTable, parse_alignments};
use crate::{Error, Result};

/// A batch of the input.
pub struct Part {
    pub rows: Rows,
    pub column: String,
    pub tokens: TokenArrays,
    pub lengths: Option<Vec<i64>>,
}

/// The file, if its name says that it is an array and no option says otherwise.
pub fn array_path(path: Option<&Path>, format: Option<Format>) -> Option<&Path> {
    path.filter(|path| {
        format.is_none() && path.extension().is_some_and(|end| end.eq_ignore_ascii_case("npy"))
    })
}

/// Visits the input, and returns whether it has an axis of examples.
pub fn each_part(data: &Data, mut visit: impl FnMut(Part) -> Result<()>) -> Result<bool> {
    if let Some(path) = array_path(data.input.as_deref(), data.input_format) {
        return each_array_part(path, data, visit);
    }
    for rows in Reader::open(data.input.as_deref(), data.input_format)? {
        let rows = rows?;
        let usual = ["codes", "tokens", "input_ids"].into_iter().find(|name| rows.has(name));
        let column = data.column.as_deref().or(usual).unwrap_or("codes").to_owned();
        let lengths = data.lengths.as_ref().map(|name| rows.integers(name)).transpose()?;
        visit(Part { tokens: rows.token_arrays(&column)?, rows, column, lengths })?;
    }
    Ok(true)
}

fn each_array_part(path: &Path, data: &Data, mut visit: impl FnMut(Part) -> Result<()>) -> Result<bool> {
    let name = path.display().to_string();
    let mut array = open_array(path)?;
    let shape = array.shape().to_vec();
    let stacked = match (&data.layout, shape.len()) {
        (Some(layout), axes) if layout.len() == axes => layout.starts_with(['b', 'B']),
        (None, 1) => false,
        (None, 3) => true,
        (None, 2) if data.codebooks.is_some() => true,
        _ => {
            bail!("{name}: give a --layout that names each axis of the shape {shape:?}, such as bt, td or dt")
        }
    };
    let (count, example) = if stacked { (shape[0], &shape[1..]) } else { (1, &shape[..]) };
    let size: u64 = example.iter().product();
    if size == 0 && count > 1 << 20 {
        bail!("{name}: the shape {shape:?} holds no tokens");
    }
    let mut lengths = data.lengths.as_ref().map(|path| open_array(path.as_ref())).transpose()?;
    if let Some(lengths) = lengths.as_ref().filter(|lengths| lengths.shape().iter().product::<u64>() != count)
    {
        bail!("--lengths has shape {:?}, but there are {count} examples", lengths.shape());
    }
    let step = ((1 << 16) / size.max(8)).max(1);
    for first in (0..count.max(1)).step_by(step as usize) {
        let rows = step.min(count - first);
        visit(Part {
            rows: Rows::without_columns(&name, first + 1, rows as usize)?,
            column: data.column.clone().unwrap_or("codes".into()),
            tokens: array.arrays(rows as usize, example).map_err(|error| error.at(&name))?,
            lengths: lengths
                .as_mut()
                .map(|array| array.values(rows))
                .transpose()
                .map_err(|e| e.at("--lengths"))?,
        })?;
    }
    Ok(stacked)
}

fn open_array(path: &Path) -> Result<npy::Reader<'static>> {
    File::open(path).map_err(Error::from).and_then(npy::Reader::new).map_err(|error| error.at(path.display()))
}

/// The words of each utterance.
pub struct Words {
    words: Vec<Vec<Span>>,
    positions: HashMap<String, usize>,
    key: Option<String>,
    /// How many rows were paired up in order.
    paired: usize,
}

impl Words {
    pub fn read(files: Alignments) -> Result<Self> {
        let read = |path: &Path| {
            let name = path.display().to_string();
            fs::read_to_string(path).map_err(|cause| io_at(&name, cause)).map(|text| (text, name))
        };
        let (text, name) = read(&files.phones)?;
        let phones = PhoneTable::parse(&text, &name, &files.pauses)?;
        let (text, name) = read(&files.alignments)?;
        let (mut words, mut positions) = (Vec::new(), HashMap::default());
        for utterance in parse_alignments(&text, &name, &phones, files.allow_unknown)? {
            positions.insert(utterance.name, words.len());
            words.push(phones.words(utterance.runs)?);
        }
        Ok(Self { words, positions, key: files.key, paired: 0 })
    }

    /// The words of each row.
    pub fn of(&mut self, rows: &Rows) -> Result<Vec<Vec<Span>>> {
        let usual = ["id", "utt_id", "utt", "key"].into_iter().find(|name| rows.has(name));
        let Some(key) = self.key.as_deref().or(usual) else {
            let left = &self.words[self.paired..];
            if left.len() < rows.len() {
                bail!("{}: the {} alignments are used up", rows.place(left.len()), self.words.len());
            }
            self.paired += rows.len();
            return Ok(left[..rows.len()].to_vec());
        };
        let names = rows.text(key)?;
        let words = names.iter().enumerate().map(|(row, name)| match self.positions.get(name.trim()) {
            Some(&position) => Ok(self.words[position].clone()),
            None => bail!("{}: there is no alignment for {name}", rows.place(row)),
        });
        words.collect()
    }

    /// Fails if rows were paired up in order, and that cannot have been right.
    pub fn finish(self) -> Result<()> {
        if self.paired > 0 && self.paired < self.words.len() {
            bail!(
                "there are {} alignments for {} rows; pair them up with --key",
                self.words.len(),
                self.paired
            );
        }
        Ok(())
    }
}
