//! Every task's name, options, defaults and help. The command line, Python and the docs all read it.

mod field;
mod shortcuts;

use std::fmt;
use std::sync::Arc;

use super::machine::Machine;
use super::options::Kind::{self, Choice};
use super::options::{Options, Setting};
use crate::Result;
use crate::error::bail;

/// One task of the registry. `Display` gives its page of help.
#[derive(Debug)]
pub struct Entry {
    /// Its name.
    pub name: &'static str,
    /// What it is, in one line.
    pub summary: &'static str,
    /// Its options.
    pub settings: &'static [Setting],
    /// Its default length.
    pub length: u32,
    /// Options for the example in its help.
    pub example: &'static str,
    pub(super) build: fn(&Options) -> Result<Arc<dyn Machine>>,
    /// Refuses a configured length that the task cannot have.
    pub(super) check_length: fn(u32) -> Result<()>,
}

/// What most entries leave as it is.
const USUAL: Entry = Entry {
    name: "",
    summary: "",
    settings: &[],
    length: 20,
    example: "--length 8",
    build: |_| unreachable!("every entry has its own"),
    check_length: |_| Ok(()),
};

impl Entry {
    /// All tasks.
    pub fn all() -> impl Iterator<Item = &'static Self> + Clone {
        shortcuts::TASKS.iter().chain(field::TASKS)
    }

    /// Finds a task.
    pub fn named(name: &str) -> Result<&'static Self> {
        match Self::all().find(|entry| entry.name == name) {
            Some(entry) => Ok(entry),
            None => {
                let names: Vec<_> = Self::all().map(|entry| entry.name).collect();
                bail!("unknown task {name:?}; the tasks are {}", names.join(", "))
            }
        }
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "{}: {}\n", self.name, self.summary)?;
        for setting in self.settings {
            write!(formatter, "  --{:<21} {}", setting.name.replace('_', "-"), setting.help)?;
            match setting.default() {
                serde_json::Value::Null => writeln!(formatter)?,
                default => writeln!(formatter, " [default: {}]", default.to_string().trim_matches('"'))?,
            }
        }
        writeln!(formatter, "  --{:<21} Tokens in an example [default: {}]\n", "length", self.length)?;
        writeln!(formatter, "  Example: seqmill generate {} {} --size 3 --seed 0", self.name, self.example)
    }
}

const fn setting(name: &'static str, kind: Kind, help: &'static str) -> Setting {
    Setting { name, help, kind }
}

const fn labels(choices: &'static [&'static str], help: &'static str) -> Setting {
    setting("label_type", Choice(choices), help)
}
