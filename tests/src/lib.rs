//! What the tests and the fuzz targets share.

/// Comparisons of the product with a model, which both proptest and the fuzz targets call.
pub mod check {
    pub mod automata;
    pub mod cases;
    pub mod parsers;
    pub mod reader;
    pub mod rows;
    pub mod sampling;
    pub mod speech;
    pub mod table;
}

/// Naive versions of the product, written from its specification and sharing no code with it.
pub mod model {
    pub mod automata;
    pub mod draws;
    pub mod inputs;
    pub mod inverse;
    pub mod reader;
    pub mod sampling;
    pub mod speech;
    pub mod stream;
}

mod command;
mod statistics;

use std::path::PathBuf;
use std::{env, fs};

pub use command::{Run, Sandbox};
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;
pub use statistics::assert_follows;

/// The rows of a file in `tests/reference/`, or in the folder that `SEQMILL_REFERENCE_DIR` names.
pub fn reference_rows(file: &str) -> Vec<Value> {
    let default = || concat!(env!("CARGO_MANIFEST_DIR"), "/reference").into();
    let path = PathBuf::from(env::var_os("SEQMILL_REFERENCE_DIR").unwrap_or_else(default)).join(file);
    let text = fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    let rows: Vec<Value> = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(!rows.is_empty(), "{} has no rows", path.display());
    rows
}

/// Settings for a property test that tries the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() }
}
