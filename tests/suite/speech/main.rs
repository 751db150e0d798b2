//! Clips and masks.

mod properties;
mod reference;
