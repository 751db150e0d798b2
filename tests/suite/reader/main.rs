//! The reading side: text utilities, shuffles and `decode`.

mod balance;
mod cntk;
mod decode;
mod fair;
mod files;
mod text;
