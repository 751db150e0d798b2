//! What the host gives to firmware, and the core's code for it. `tests/firmware/run` checks the chips.

mod commands;
mod filling;
mod tables;
