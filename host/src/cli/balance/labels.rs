//! From a manifest's labels to ids, and back for the report.

use std::borrow::Cow;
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
        let texts: Vec<Cow<str>> = rows.text(column)?.into_iter().map(composed).collect();
        let (mut met, mut names, mut ids) = (HashMap::default(), Vec::new(), Vec::with_capacity(texts.len()));
        for (row, label) in texts.iter().map(|text| text.trim()).enumerate() {
            if label.is_empty() {
                bail!("{}: column `{column}`: there is no label", rows.place(row));
            }
            ids.push(*met.entry(label).or_insert_with(|| {
                names.push((order(label), names.len()));
                names.len() as u32 - 1
            }));
        }
        names.sort_unstable();
        let mut ranks = vec![0; names.len()];
        (0..).zip(&names).for_each(|(rank, (_, id))| ranks[*id] = rank);
        ids.iter_mut().for_each(|id| *id = ranks[*id as usize]);
        Ok(Self { names: names.into_iter().map(|((_, name), _)| name.into()).collect(), ids })
    }

    fn id(&self, option: &str, name: &str) -> Result<u32> {
        let wanted = composed(name.trim().into());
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

    /// A table of each class's rows before and after. `after` is the count of each row of the input.
    pub fn report(&self, map: IndexMap, after: &[f64], heading: &str) -> Result<String> {
        let mut lines = vec![(Vec::new(), 0_u64, 0.0); map.compact_size() as usize + 1];
        let dropped = lines.len() - 1;
        let line = |id| Ok::<_, Error>(map.to_compact(id)?.map_or(dropped, |class| class as usize));
        for (id, name) in (0..).zip(&self.names) {
            lines[line(id)?].0.push(name.as_str());
        }
        for (&id, count) in self.ids.iter().zip(after) {
            let line = &mut lines[line(id)?];
            (line.1, line.2) = (line.1 + 1, line.2 + count);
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

/// One spelling for each accented letter, which systems save in different ways.
fn composed(label: Cow<str>) -> Cow<str> {
    if label.is_ascii() { label } else { label.nfc().collect::<String>().into() }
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
