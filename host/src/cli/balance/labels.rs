//! From a manifest's labels to ids, and back for the report.

use std::collections::hash_map::Entry;
use std::fmt::Write;

use foldhash::HashMap;
use seqmill_core::sampling::{IndexMap, MapBuilder};
use unicode_normalization::UnicodeNormalization;

use crate::error::bail;
use crate::formats::rows::Rows;
use crate::{Error, Result};

/// The most classes that the report lists.
const LISTED: usize = 100;

/// A column of labels. Ids follow their sorted order, which is numeric for integers.
pub struct Labels {
    names: Vec<String>,
    pub ids: Vec<u32>,
}

impl Labels {
    pub fn read(rows: &Rows, column: &str) -> Result<Self> {
        // Each spelling is cleaned once, however many rows have it.
        let (mut met, mut spellings) = (HashMap::default(), Vec::new());
        let mut ids = rows.parse(column, |text| match met.entry(text) {
            Entry::Occupied(known) => Ok(*known.get()),
            Entry::Vacant(new) if new.key().trim().is_empty() => bail!("there is no label"),
            Entry::Vacant(new) => {
                spellings.push(cleaned(new.key()));
                Ok(*new.insert(spellings.len() as u32 - 1))
            }
        })?;
        let mut sorted: Vec<_> = spellings.iter().map(|name| order(name)).zip(0..).collect();
        sorted.sort_unstable();
        let (mut names, mut ranks) = (Vec::<String>::new(), vec![0; sorted.len()]);
        for same in sorted.chunk_by(|a, b| a.0 == b.0) {
            same.iter().for_each(|&(_, spelling): &(_, usize)| ranks[spelling] = names.len() as u32);
            names.push(same[0].0.1.into());
        }
        ids.iter_mut().for_each(|id| *id = ranks[*id as usize]);
        Ok(Self { names, ids })
    }

    fn id(&self, option: &str, name: &str) -> Result<u32> {
        let wanted = cleaned(name);
        let found = self.names.binary_search_by_key(&order(&wanted), |name| order(name));
        found.map(|id| id as u32).map_err(|_| {
            let some = self.names[..self.names.len().min(20)].join(", ");
            Error::Invalid(format!("{option}: no row has the class `{name}`; the classes include {some}"))
        })
    }

    /// The map that keeps these classes, or all if there are none, and joins each list of `merges`.
    pub fn map<'a>(
        &self,
        keep: &[String],
        merges: &[String],
        storage: &'a mut Vec<i32>,
    ) -> Result<IndexMap<'a>> {
        let size = self.names.len() as u32;
        let kept: Vec<u32> = match keep {
            [] => (0..size).collect(),
            _ => keep.iter().map(|name| self.id("--keep", name)).collect::<Result<_>>()?,
        };
        storage.resize(2 * size as usize, 0);
        let mut builder = MapBuilder::new(size, kept, storage)?;
        for list in merges {
            let number = |name| match builder.number(self.id("--merge", name)?) {
                None => bail!("--merge: the class `{name}` is not among those of --keep"),
                number => Ok(number),
            };
            let numbers = list.split(',').map(number).collect::<Result<Vec<_>>>()?;
            numbers.iter().try_for_each(|&number| builder.merge(numbers[0], number))?;
        }
        Ok(builder.finish()?)
    }

    /// Fails if two classes look alike, since a typing slip would get a whole class's share.
    pub fn check_case(&self, map: IndexMap) -> Result<()> {
        let mut met = HashMap::default();
        for (id, name) in (0..).zip(&self.names) {
            let Some(class) = map.to_compact(id)? else { continue };
            if let Some((other, _)) = met.insert(likeness(name), (name, class)).filter(|met| met.1 != class) {
                bail!(
                    "the classes `{other}` and `{name}` differ only in letter case or form; \
                     join them with --merge, or keep them apart with --case-sensitive"
                );
            }
        }
        Ok(())
    }

    /// For each id, the sum of the amounts of its rows.
    pub fn totals(&self, amounts: impl Iterator<Item = (usize, f64)>) -> Vec<f64> {
        let mut totals = vec![0.0; self.names.len()];
        amounts.for_each(|(row, amount)| totals[self.ids[row] as usize] += amount);
        totals
    }

    /// A table of each class's rows before and after. `after` has a count for each id.
    pub fn report(&self, map: IndexMap, after: &[f64], heading: &str) -> Result<String> {
        let mut lines = vec![(Vec::new(), 0_u64, 0.0); map.compact_size() as usize + 1];
        let dropped = lines.len() - 1;
        let line = |id| Ok::<_, Error>(map.to_compact(id)?.map_or(dropped, |class| class as usize));
        let before = self.totals((0..self.ids.len()).map(|row| (row, 1.0)));
        for (id, name) in self.names.iter().enumerate() {
            let line = &mut lines[line(id as u32)?];
            line.0.push(name.as_str());
            (line.1, line.2) = (line.1 + before[id] as u64, line.2 + after[id]);
        }
        lines[dropped].0 = vec!["(dropped)"];
        lines.pop_if(|line| line.1 == 0);
        let names: Vec<String> =
            lines.iter().take(LISTED).map(|line| line.0.join("+").replace(char::is_control, " ")).collect();
        let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).clamp(5, 40);
        let mut text = format!("{:width$} {:>10} {heading:>10}", "class", "before");
        for (name, (_, before, after)) in names.iter().zip(&lines) {
            write!(text, "\n{name:width$} {before:>10} {after:>10.0}").ok();
        }
        if lines.len() > LISTED {
            write!(text, "\nand {} more classes", lines.len() - LISTED).ok();
        }
        Ok(text)
    }
}

/// A label without space around it, and with one spelling for each accented letter, which systems save in
/// different ways.
fn cleaned(label: &str) -> String {
    if label.is_ascii() { label.trim().into() } else { label.trim().nfc().collect() }
}

/// A label without its letter case, letter width, control characters and final full stop.
fn likeness(label: &str) -> String {
    label
        .trim_end_matches('.')
        .nfkc()
        .filter(|letter| !letter.is_control())
        .flat_map(char::to_lowercase)
        .collect()
}

fn order(label: &str) -> (Option<i64>, &str) {
    (label.parse().ok(), label)
}
