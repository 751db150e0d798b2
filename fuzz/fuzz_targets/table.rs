//! Any bytes as a flash table, mostly behind a valid header.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| seqmill_tests::check::table::any_table(bytes));
