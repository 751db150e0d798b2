//! Splitting and base64 against their models.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: (&[u8], &[u8])| seqmill_tests::check::reader::text(input.1, input.0));
