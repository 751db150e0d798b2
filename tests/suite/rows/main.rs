//! Reading and writing JSON Lines, CSV and Parquet.

mod convert;
mod parquet;
mod properties;
mod read;
