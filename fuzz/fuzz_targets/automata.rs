#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| seqmill_tests::check::automata::any_task(bytes));
