//! Reads and writes tables of rows, keeping the columns it does not understand.
