//! Reading and writing JSON Lines, CSV and Parquet.

mod convert;
mod properties;
mod read;
