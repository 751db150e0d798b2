//! Any text as a phone table and as alignments.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| seqmill_tests::check::speech::alignments(text));
