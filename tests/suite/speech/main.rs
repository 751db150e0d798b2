//! Clips and masks.

mod command;
mod properties;
mod reference;
