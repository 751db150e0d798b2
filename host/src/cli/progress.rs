//! What a command says while it works: a seed that it drew, and how far it has come.

use std::ops::Deref;
use std::sync::Mutex;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::tell;
use crate::error::bail;
use crate::{Result, Shard};

static UNTOLD_SEED: Mutex<Option<u64>> = Mutex::new(None);

/// The given seed, or a new one. Shards must agree, so they need a given one.
///
/// A new one is told at the first progress, so that a bad option gets its error and nothing else.
pub fn seed_or_random(seed: Option<u64>, shard: Shard) -> Result<u64> {
    match seed {
        Some(seed) => Ok(seed),
        None if shard == Shard::WHOLE => Ok(*UNTOLD_SEED.lock().unwrap().insert(crate::random_seed()?)),
        None => bail!("--shard needs --seed, so that all shards draw from the same data"),
    }
}

/// Tells a drawn seed, once.
pub fn tell_seed() {
    if let Some(seed) = UNTOLD_SEED.lock().unwrap().take() {
        tell(format_args!("no seed given; repeat this run with --seed {seed}"));
    }
}

pub struct Progress(ProgressBar);

/// A bar that counts `unit`s on standard error, if that is a terminal.
pub fn progress(total: Option<u64>, unit: &'static str) -> Progress {
    let (bar, template) = match total {
        Some(total) => (ProgressBar::new(total), "{wide_bar} {human_pos}/{human_len} {msg}, {eta} left"),
        None => (ProgressBar::no_length(), "{spinner} {human_pos} {msg} in {elapsed}"),
    };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    Progress(bar.with_style(style).with_message(unit).with_finish(ProgressFinish::AndClear))
}

impl Progress {
    pub fn inc(&self, units: u64) {
        if self.position() == 0 {
            self.suspend(tell_seed);
        }
        self.0.inc(units);
    }
}

impl Deref for Progress {
    type Target = ProgressBar;

    fn deref(&self) -> &ProgressBar {
        &self.0
    }
}
