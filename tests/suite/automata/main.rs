//! The automaton tasks, in the core, the kernel and the command.

mod accepted;
mod equivalence;
mod generate;
mod insight;
mod label;
mod laws;
mod machines;
mod reference;
mod series;
mod stream;

use seqmill::Task;
use serde_json::Value;

/// A task with seed 0 unless it names another.
fn task(mut config: Value) -> Task {
    config["seed"] = config["seed"].as_u64().unwrap_or(0).into();
    Task::from_config(config).unwrap()
}

/// The tokens of a task's first examples.
fn inputs(task: &Task, count: u64) -> Vec<Vec<i64>> {
    task.batch::<i64>(0..count).unwrap().rows().map(|(tokens, _)| tokens.to_vec()).collect()
}

#[track_caller]
fn assert_refused(config: Value, cause: &str) {
    let error = Task::from_config(config).unwrap_err().to_string();
    assert!(error.contains(cause), "{cause:?} is not in {error:?}");
}
