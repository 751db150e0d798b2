//! Sample views, and draws from them.

mod command;
mod properties;
mod reference;
