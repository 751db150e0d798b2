//! Sample views, and draws from them.

mod properties;
mod reference;
