//! Kaldi's text formats.

use foldhash::HashMap;
use seqmill_core::mask::{self, PhoneKind, Run, Span};

use crate::error::bail;
use crate::{Error, Result};

const SMALL_IDS: u32 = 1 << 16;

/// The phones of an aligner: their names, ids and kinds.
///
/// ```
/// use seqmill::core::mask::{PhoneKind, Span};
/// use seqmill::mask::{PhoneTable, parse_alignments};
///
/// let phones = PhoneTable::parse("SIL 1\nk_B 2\nt_E 7\n", "phones.txt", &PhoneKind::DEFAULT_PAUSES)?;
/// let utterance = parse_alignments("utt1 1 3 ; 2 2 ; 7 2\n", "ali.txt", &phones, false)?.remove(0);
/// assert_eq!(phones.words(utterance.runs)?, [Span { start: 3, end: 7 }]);
/// # Ok::<(), seqmill::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct PhoneTable {
    ids: HashMap<String, u32>,
    kinds: HashMap<u32, PhoneKind>,
    /// The same for ids below [`SMALL_IDS`], which is quicker to look up.
    small_kinds: Vec<Option<PhoneKind>>,
}

impl PhoneTable {
    /// The id that an unknown name gets where that is allowed. Its kind is that of `<UNK>`.
    pub const UNKNOWN: u32 = i32::MAX as u32;

    /// A table of names with their ids.
    pub fn new<'a>(
        phones: impl IntoIterator<Item = (&'a str, u32)>,
        pauses: &[impl AsRef<str>],
    ) -> Result<Self> {
        let mut table = Self::default();
        phones.into_iter().try_for_each(|(name, id)| table.add(name, id, pauses))?;
        Ok(table)
    }

    /// Reads `name id` on each line, as in `phones.txt`, or one name a line with ids from 0.
    /// Messages call the text `file`.
    pub fn parse(text: &str, file: &str, pauses: &[impl AsRef<str>]) -> Result<Self> {
        let (mut table, mut numbered) = (Self::default(), None);
        for (count, (number, line)) in lines(text).enumerate() {
            let cells: Vec<_> = line.split_whitespace().collect();
            let added = match (&cells[..], *numbered.get_or_insert(cells.len() > 1)) {
                (&[name], false) if count + 1 == number => table.add(name, count as u32, pauses),
                ([_], false) => Err(Error::invalid("an empty line above leaves this phone's id in doubt")),
                (&[name, id], true) if let Ok(id) = id.parse() => table.add(name, id, pauses),
                _ => Err(Error::invalid("every line must be a name and an id, or every line a name")),
            };
            added.map_err(|error| error.at(format_args!("{file}:{number}")))?;
        }
        if table.kinds.is_empty() {
            bail!("{file}: there are no phones");
        }
        Ok(table)
    }

    fn add(&mut self, name: &str, id: u32, pauses: &[impl AsRef<str>]) -> Result<()> {
        let kind = PhoneKind::of(name, pauses);
        if id >= Self::UNKNOWN {
            bail!("a phone id must be below {}", Self::UNKNOWN);
        } else if self.kinds.insert(id, kind).is_some() {
            bail!("two phones have the id {id}");
        } else if id < SMALL_IDS {
            self.small_kinds.resize(self.small_kinds.len().max(id as usize + 1), None);
            self.small_kinds[id as usize] = Some(kind);
        }
        self.ids.entry(name.into()).or_insert(id);
        Ok(())
    }

    /// The id of a name. With `allow_unknown`, a name that the table lacks gets [`UNKNOWN`](Self::UNKNOWN).
    pub fn id(&self, name: &str, allow_unknown: bool) -> Result<u32> {
        let id = self.ids.get(name).copied().or(allow_unknown.then_some(Self::UNKNOWN));
        id.ok_or_else(|| Error::Invalid(format!("phone {name} is not in the phone table")))
    }

    /// The alignment frames of each word.
    pub fn words(&self, runs: impl IntoIterator<Item = Run, IntoIter: Clone>) -> Result<Vec<Span>> {
        let kind = |id| match self.small_kinds.get(id as usize) {
            Some(&kind) => kind,
            None => self.kinds.get(&id).copied().or((id == Self::UNKNOWN).then_some(PhoneKind::Other)),
        };
        let runs = runs.into_iter();
        let mut words = Vec::with_capacity(runs.size_hint().0 / 2);
        for word in mask::words(runs, kind) {
            words.push(word?);
        }
        Ok(words)
    }
}

/// One line of an alignment file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Utterance {
    /// Its key.
    pub name: String,
    /// Its phones, which are all in the table.
    pub runs: Vec<Run>,
}

/// Reads the text output of `ali-to-phones`: a key and then a phone for each frame (`--per-frame`),
/// or `phone frames ; phone frames` (`--write-lengths`). Phones are ids or names.
pub fn parse_alignments(
    text: &str,
    file: &str,
    phones: &PhoneTable,
    allow_unknown: bool,
) -> Result<Vec<Utterance>> {
    // An utterance of one phone has no `;`, so the whole file decides.
    let with_lengths =
        text.contains(';') || lines(text).all(|(_, line)| line.split_whitespace().count() == 3);
    let phone = |word: &str| word.parse().or_else(|_| phones.id(word, allow_unknown));
    let run = |text: &str| {
        let mut words = text.split_ascii_whitespace();
        match (words.next(), words.next().map(str::parse), words.next()) {
            (Some(name), Some(Ok(frames)), None) => Ok(Run { phone: phone(name)?, frames }),
            _ => bail!("a phone and its length in frames must stand between each two `;`"),
        }
    };
    let mut seen = foldhash::HashSet::default();
    let mut utterance = |line| {
        let (name, rest) = str::split_once(line, char::is_whitespace).unwrap_or((line, ""));
        let runs: Vec<Run> = if with_lengths {
            rest.split_terminator(';').map(run).collect::<Result<_>>()?
        } else {
            let mut runs = Vec::new();
            for same in rest.split_ascii_whitespace().collect::<Vec<_>>().chunk_by(|a, b| a == b) {
                runs.push(Run {
                    phone: phone(same[0])?,
                    frames: same.len().try_into().map_err(Error::invalid)?,
                });
            }
            runs
        };
        phones.words(runs.iter().copied())?;
        if !seen.insert(name) {
            bail!("{name} has a second alignment");
        }
        Ok(Utterance { name: name.into(), runs })
    };
    lines(text)
        .map(|(number, line)| utterance(line).map_err(|e| e.at(format_args!("{file}:{number}"))))
        .collect()
}

/// The lines that are not empty, with their numbers from 1.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let end = if text.contains('\n') { '\n' } else { '\r' };
    (1..)
        .zip(text.trim_start_matches('\u{FEFF}').split(end).map(str::trim))
        .filter(|(_, line)| !line.is_empty())
}
