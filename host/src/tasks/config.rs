//! A task as a JSON object, with the keys of the `synthseq/automata` loader.

use std::sync::Arc;

use seqmill_core::automata::{Examples, Lengths};
use serde_json::{Map, Value};

use super::options::{Options, flag, whole_number};
use super::series::Series;
use super::split::Splitter;
use super::{Entry, Task};
use crate::error::bail;
use crate::{Error, Result, random_seed};

impl Task {
    /// A task from the [registry](Entry::all).
    ///
    /// The keys are `name`, the task's options, `length`, `min_length`, `random_length`, `seed`,
    /// `epoch`, `split`, `split_shares`, `unique` (a number of examples) and `all`.
    /// A value may also be text, as on a command line, and null means the default. With no seed,
    /// the operating system supplies one.
    pub fn from_config(config: Value) -> Result<Self> {
        let Value::Object(mut config) = config else { bail!("a configuration must be an object") };
        let mut take = |key| config.shift_remove(key).filter(|value| !value.is_null());
        let entry = match take("name") {
            None => Entry::named("parity")?,
            Some(Value::String(name)) => Entry::named(&name)?,
            Some(other) => bail!("name must be text, not {other}"),
        };
        let seed = take("seed").map_or_else(random_seed, |seed| whole_number("seed", &seed))?;
        let epoch = take("epoch").map_or(Ok(0), |epoch| whole_number("epoch", &epoch))?;
        let epoch = epoch.try_into().map_err(|_| Error::invalid("epoch must be below 2^32"))?;
        let lengths = lengths(entry, take("length"), take("min_length"), take("random_length"))?;
        let (split, shares, unique) = (take("split"), take("split_shares"), take("unique"));
        let all = take("all").map_or(Ok(false), |all| flag("all", &all))?;

        let options = Options::resolve(entry, config)?;
        let machine = (entry.build)(&options).map_err(|error| error.at(entry.name))?;
        let mut examples = Examples::new(seed, lengths);
        examples.epoch = epoch;
        let origin = Some(Arc::new((entry, options.into_map())));
        let split = Splitter::from_config(split, shares)?;
        let task = Self { split, origin, ..Self::of_machine(machine, examples) }.with_lengths(lengths)?;
        match (unique, all) {
            (_, true) => task.all(),
            (Some(count), _) => task.unique(whole_number("unique, the number of examples,", &count)?),
            (None, false) => Ok(task),
        }
    }

    /// The configuration that gives this task again, with every default and the seed filled in.
    pub fn config(&self) -> Map<String, Value> {
        let mut config = Map::new();
        if let Some((entry, options)) = self.origin.as_deref() {
            config.insert("name".into(), entry.name.into());
            config.extend(options.clone());
        }
        config.insert("length".into(), self.examples.lengths.max().into());
        config.insert("min_length".into(), self.examples.lengths.min().into());
        config.insert("epoch".into(), self.examples.epoch.into());
        config.insert("seed".into(), self.examples.seed.into());
        if let Some(split) = &self.split {
            config.extend(split.config());
        }
        match &self.series {
            Series::Drawn => None,
            Series::Unique(redraws) => config.insert("unique".into(), redraws.len().into()),
            Series::All(_) => config.insert("all".into(), true.into()),
        };
        config
    }
}

fn lengths(entry: &Entry, max: Option<Value>, min: Option<Value>, random: Option<Value>) -> Result<Lengths> {
    let number = |name, value| whole_number(name, &value).map(|number| number.try_into().unwrap_or(u32::MAX));
    let max = max.map_or(Ok(entry.length), |max| number("length", max))?;
    let random = random.map_or(Ok(false), |random| flag("random_length", &random))?;
    let min = min.map_or(Ok(if random { 1 } else { max }), |min| number("min_length", min))?;
    Lengths::between(min, max).map_err(Error::from)
}
