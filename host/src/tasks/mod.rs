//! Automaton tasks by name, or your own, in batches.

mod acceptor;
mod batch;
mod config;
mod dtype;
mod kernel_table;
mod labelling;
mod lazy;
mod listing;
mod machine;
mod options;
mod registry;
mod series;
mod split;
pub(crate) mod tables;
mod unique;

use std::sync::Arc;

pub use batch::{Batch, Indices};
pub use dtype::{Dtype, Id};
pub use labelling::Labelled;
pub use options::Setting;
pub use registry::Entry;
use seqmill_core::automata::{Automaton, Examples, Lengths};
pub use seqmill_core::batch::{Level, Rows};
use serde_json::{Map, Value};

use self::machine::{Machine, erase};
use self::series::Series;
use self::split::Splitter;
use crate::Result;
use crate::error::bail;

/// An automaton with its lengths and seed: an endless series of examples, each known by its index.
///
/// Clones are cheap, and share the tables that a task builds once it has enough work for them.
#[derive(Clone)]
pub struct Task {
    pub(crate) machine: Arc<dyn Machine>,
    examples: Examples,
    split: Option<Splitter>,
    series: Series,
    pub(crate) level: Level,
    /// The registry's name for it and its options, defaults included.
    origin: Option<Arc<(&'static Entry, Map<String, Value>)>>,
}

impl Task {
    /// Puts any automaton on the fast path.
    ///
    /// ```
    /// use seqmill::Task;
    /// use seqmill::core::automata::{Examples, Lengths, Quaternion};
    ///
    /// let task = Task::new(Quaternion, Examples::new(0, Lengths::between(1, 40)?));
    /// assert_eq!(task.batch::<u8>(0..100)?.lengths.len(), 100);
    /// # Ok::<(), seqmill::Error>(())
    /// ```
    pub fn new(automaton: impl Automaton + Send + Sync + 'static, examples: Examples) -> Self {
        Self::of_machine(erase(automaton), examples)
    }

    fn of_machine(machine: Arc<dyn Machine>, examples: Examples) -> Self {
        Self { machine, examples, split: None, series: Series::Drawn, level: Level::new(), origin: None }
    }

    /// The same task on another instruction set than the processor's best. Only the speed changes.
    #[must_use]
    pub fn with_level(&self, level: Level) -> Self {
        Self { level, ..self.clone() }
    }

    /// The largest token plus one.
    pub fn n_tokens(&self) -> u32 {
        self.machine.n_tokens()
    }

    /// The largest label plus one.
    pub fn n_labels(&self) -> u32 {
        self.machine.n_labels()
    }

    /// The number of tokens in the longest example.
    pub fn width(&self) -> usize {
        self.machine.row_length(self.examples.lengths.max()) as usize
    }

    /// Its seed, lengths and epoch.
    pub fn examples(&self) -> &Examples {
        &self.examples
    }

    /// The same task with other lengths.
    pub fn with_lengths(&self, lengths: Lengths) -> Result<Self> {
        if let Some((entry, _)) = self.origin.as_deref() {
            (entry.check_length)(lengths.max()).map_err(|error| error.at(entry.name))?;
        }
        self.resized(lengths)?.checked_split()?.with_series_again()
    }

    /// The same task at the one length that batch number `batch` draws, so that it needs no padding.
    pub fn for_batch(&self, batch: u64) -> Result<Self> {
        if self.count().is_some() {
            bail!("one length for each batch does not go with unique or all");
        }
        self.resized(Lengths::fixed(self.examples.batch_length(batch))?)
    }

    /// The task's own law at these lengths, under a fixed seed and with no split.
    pub(crate) fn for_sampling(&self, lengths: Lengths) -> Result<Self> {
        Ok(Self::of_machine(self.machine.clone().for_lengths(lengths)?, Examples::new(0, lengths)))
    }

    fn resized(&self, lengths: Lengths) -> Result<Self> {
        let mut task = self.clone();
        task.examples.lengths = lengths;
        task.machine = self.machine.clone().for_lengths(lengths)?;
        task.split = self.split.as_ref().map(|split| split.for_width(task.width()));
        Ok(task)
    }

    /// The same task in another epoch, which has fresh examples.
    pub fn with_epoch(&self, epoch: u32) -> Result<Self> {
        let mut task = self.clone();
        task.examples.epoch = epoch;
        if epoch == self.examples.epoch { Ok(task) } else { task.with_series_again() }
    }

    /// Checks that `dtype` holds every token and label, with a value to spare for padding.
    pub fn check_dtype(&self, dtype: Dtype) -> Result<()> {
        if !dtype.holds(self.n_tokens(), self.n_labels()) {
            let (tokens, labels) = (self.n_tokens(), self.n_labels());
            bail!("{dtype} is too small for {tokens} tokens and {labels} labels, plus padding");
        }
        Ok(())
    }
}

impl std::fmt::Debug for Task {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Task({})", Value::Object(self.config()))
    }
}
