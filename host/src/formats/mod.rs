//! The file formats.

pub mod npy;
pub mod rows;
