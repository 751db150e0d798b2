//! The core's edges: exact limits, rare states, and what only a caller from Rust or C can reach.

mod draws;
mod masks;
mod random;
mod sets;
mod tasks;
