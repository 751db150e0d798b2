//! Arrays and rows as one kind of input, and the alignments that go with them.

use std::fs::{self, File};
use std::path::Path;
use std::thread::Scope;

use foldhash::HashMap;
use seqmill_core::mask::Span;

use super::{Alignments, Data};
use crate::error::{bail, io_at};
use crate::formats::rows::{Format, Rows, TokenArrays};
use crate::formats::{ahead, npy};
use crate::mask::{PhoneTable, parse_alignments};
use crate::{Error, Result};

/// About how many tokens of an array make a batch.
const ARRAY_BATCH: u64 = 1 << 17;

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

/// The batches of the input.
pub type Parts<'a> = Box<dyn Iterator<Item = Result<Part>> + Send + 'a>;

/// The input, which a thread of `scope` reads ahead, and whether it has an axis of examples.
pub fn read<'scope>(scope: &'scope Scope<'scope, '_>, data: &'scope Data) -> Result<(Parts<'scope>, bool)> {
    if let Some(path) = array_path(data.source.input.as_deref(), data.source.input_format) {
        return read_array(path, data);
    }
    let mut nested = false;
    let names = data.column.as_deref().map_or(vec!["codes", "tokens", "input_ids"], |name| vec![name]);
    let parts = ahead(scope, data.source.open(&names)?).map(move |rows| {
        let rows = rows?;
        let column = names.iter().find(|name| rows.has(name)).unwrap_or(&names[0]).to_string();
        let lengths = data.lengths.as_ref().map(|name| rows.integers(name)).transpose()?;
        let mut tokens = rows.token_arrays(&column)?;
        // Text does not show how many axes an empty list has.
        if nested && tokens.values.is_empty() {
            tokens.outer.get_or_insert(vec![0; rows.len()]);
        }
        nested = tokens.outer.is_some();
        Ok(Part { tokens, rows, column, lengths })
    });
    Ok((Box::new(parts), true))
}

fn read_array<'a>(path: &Path, data: &'a Data) -> Result<(Parts<'a>, bool)> {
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
    let (count, example) = if stacked { (shape[0], shape[1..].to_vec()) } else { (1, shape.clone()) };
    let size: u64 = example.iter().product();
    if size == 0 && count > 1 << 20 {
        bail!("{name}: the shape {shape:?} holds no tokens");
    }
    let mut lengths = data.lengths.as_ref().map(|path| open_array(path.as_ref())).transpose()?;
    if let Some(lengths) = lengths.as_ref().filter(|lengths| lengths.shape().iter().product::<u64>() != count)
    {
        bail!("--lengths has shape {:?}, but there are {count} examples", lengths.shape());
    }
    let step = (ARRAY_BATCH / size.max(8)).max(1);
    let parts = (0..count.max(1)).step_by(step as usize).map(move |first| {
        let rows = step.min(count - first);
        let lengths = lengths.as_mut().map(|array| array.values(rows)).transpose();
        Ok(Part {
            rows: Rows::without_columns(&name, first + 1, rows as usize)?,
            column: data.column.clone().unwrap_or("codes".into()),
            tokens: array.arrays(rows as usize, &example).map_err(|error| error.at(&name))?,
            lengths: lengths.map_err(|error| error.at("--lengths"))?,
        })
    });
    Ok((Box::new(parts), stacked))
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
            None => bail!("{}: there is no alignment for `{name}`", rows.place(row)),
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
