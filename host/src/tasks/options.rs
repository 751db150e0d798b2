//! The options of a task: what the registry declares, and what a user's values come to.

use std::fs::File;
use std::io::Read;

use seqmill_core::random::Chance;
use serde_json::{Map, Value};

use super::Entry;
use crate::error::bail;
use crate::{Error, Result};

/// One option of a task.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    /// Its key. The command line has dashes for the underscores.
    pub name: &'static str,
    /// What it means.
    pub help: &'static str,
    pub(super) kind: Kind,
}

/// An option's type, with its default.
#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    Count(u32),
    Probability(f64),
    /// The first is the default.
    Choice(&'static [&'static str]),
    /// These have no default value.
    OptionalCount,
    OptionalProbability,
    Permutations,
    Probabilities,
    Text(Option<&'static str>),
    /// A path, whose contents become the value of the named option. So a stored configuration needs no file.
    FileFor(&'static str),
}

impl Setting {
    /// Its value when none is given, or null if the task works that out.
    pub fn default(&self) -> Value {
        match self.kind {
            Kind::Count(default) => default.into(),
            Kind::Probability(default) => default.into(),
            Kind::Choice(choices) => choices[0].into(),
            Kind::Text(default) => default.into(),
            _ => Value::Null,
        }
    }

    fn parse(&self, value: &Value) -> Result<Value> {
        let name = self.name;
        match self.kind {
            _ if value.is_null() => Ok(self.default()),
            Kind::Count(_) | Kind::OptionalCount => Ok(whole_number(name, value)?.into()),
            Kind::Probability(_) | Kind::OptionalProbability => Ok(probability(name, value)?.into()),
            Kind::Choice(choices) if choices.iter().any(|choice| value == choice) => Ok(value.clone()),
            Kind::Choice(choices) => {
                bail!("{name} must be one of {}, not {}", choices.join(", "), shown(value))
            }
            Kind::Text(_) | Kind::FileFor(_) => {
                Ok(value.as_str().map_or_else(|| value.to_string(), str::to_owned).into())
            }
            Kind::Permutations => items(value).iter().map(|item| permutation(name, item)).collect(),
            Kind::Probabilities => items(value).iter().map(|item| probability(name, item)).collect(),
        }
    }
}

/// A value for each option of one task.
pub(super) struct Options {
    settings: &'static [Setting],
    values: Map<String, Value>,
    /// The file that a value was read from, for messages.
    pub path: Option<String>,
}

impl Options {
    pub fn resolve(entry: &'static Entry, given: Map<String, Value>) -> Result<Self> {
        let names: Vec<_> = entry.settings.iter().map(|setting| setting.name).collect();
        if let Some(key) = given.keys().find(|key| !names.contains(&key.as_str())) {
            let takes = if names.is_empty() { "no options".into() } else { names.join(", ") };
            bail!("{} does not take {key}; beside its lengths and seed it takes {takes}", entry.name);
        }
        let values = entry.settings.iter().map(|setting| {
            let value = setting.parse(given.get(setting.name).unwrap_or(&Value::Null));
            Ok((setting.name.to_owned(), value.map_err(|error| error.at(entry.name))?))
        });
        let mut values: Map<_, _> = values.collect::<Result<_>>()?;
        let mut path = None;
        for setting in entry.settings {
            if let Kind::FileFor(other) = setting.kind
                && let Some(Value::String(file)) = values.shift_remove(setting.name)
            {
                if !values[other].is_null() {
                    bail!("{}: give {} or {other}, not both", entry.name, setting.name);
                }
                values[other] = read_text(&file).map_err(|error| error.at(&file))?.into();
                path = Some(file);
            }
        }
        Ok(Self { settings: entry.settings, values, path })
    }

    pub fn into_map(self) -> Map<String, Value> {
        self.values
    }

    /// An option as the type that its kind implies.
    pub fn get<T: serde::de::DeserializeOwned>(&self, name: &str) -> T {
        T::deserialize(&self.values[name]).expect("the registry reads an option as the kind it declares")
    }

    /// A count. One past `u32` is past every limit, which the constructor then states.
    pub fn count(&self, name: &str) -> u32 {
        self.get::<u64>(name).try_into().unwrap_or(u32::MAX)
    }

    pub fn chance(&self, name: &str) -> Result<Chance> {
        Ok(Chance::new(self.get(name))?)
    }

    /// The one of `meanings` that stands where the chosen label type stands in its list.
    pub fn label_type<T: Copy>(&self, meanings: &[T]) -> T {
        let place = self.settings.iter().find_map(|setting| match setting.kind {
            Kind::Choice(choices) => choices.iter().position(|choice| self.values["label_type"] == *choice),
            _ => None,
        });
        meanings[place.expect("the task declares its label types")]
    }
}

/// The longest text that an option may hold.
const MAX_TEXT: u64 = 16 << 20;

fn read_text(path: &str) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_TEXT + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_TEXT {
        bail!("the file is larger than the limit of 16 MiB");
    }
    String::from_utf8(bytes).map_err(|_| Error::invalid("the file is not UTF-8 text"))
}

pub(super) fn whole_number(name: &str, value: &Value) -> Result<u64> {
    let number = value.as_u64().or_else(|| value.as_str()?.trim().parse().ok());
    let cause = || format!("{name} must be a whole number from 0 to 2^64 - 1, not {}", shown(value));
    number.ok_or_else(|| Error::Invalid(cause()))
}

pub(super) fn flag(name: &str, value: &Value) -> Result<bool> {
    match (value.as_bool(), value.as_u64()) {
        (Some(flag), _) => Ok(flag),
        (_, Some(number @ (0 | 1))) => Ok(number == 1),
        _ => bail!("{name} must be 0 or 1, not {}", shown(value)),
    }
}

fn probability(name: &str, value: &Value) -> Result<f64> {
    match value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()) {
        Some(probability @ 0.0..=1.0) => Ok(probability),
        _ => bail!("{name} must be a probability from 0 to 1, not {}", shown(value)),
    }
}

/// A list of items, from a list of numbers, a string of digits, or numbers with dashes between them.
fn permutation(name: &str, value: &Value) -> Result<Value> {
    let items: Option<Vec<u8>> = match value {
        Value::Array(items) => items.iter().map(|item| item.as_u64()?.try_into().ok()).collect(),
        Value::String(text) if text.contains('-') => text.split('-').map(|item| item.parse().ok()).collect(),
        Value::String(digits) => digits.chars().map(|digit| Some(digit.to_digit(10)? as u8)).collect(),
        _ => None,
    };
    match items {
        Some(items) => Ok(items.into()),
        None => bail!("{name} must be permutations written like \"120\" or \"1-2-0\", not {}", shown(value)),
    }
}

/// The items of a list, or of text with commas.
pub(super) fn items(value: &Value) -> Vec<Value> {
    match value {
        Value::Array(items) => items.clone(),
        Value::String(text) => text.split(',').map(|item| item.trim().into()).collect(),
        single => vec![single.clone()],
    }
}

pub(super) fn shown(value: &Value) -> String {
    value.as_str().filter(|text| !text.is_empty()).map_or_else(|| value.to_string(), str::to_owned)
}
