//! Any bytes as JSON Lines, CSV or Parquet.
#![no_main]

use seqmill_tests::check::rows as check;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((choice, data)) = data.split_first() else { return };
    let text = String::from_utf8_lossy(data);
    match choice % 5 {
        0 => check::json_line(&text),
        1 => check::any_file("a.jsonl", format!("{{\"a\":{text}}}").as_bytes()),
        2 => check::any_file("a.csv", data),
        3 => check::any_file("a.tsv", data),
        _ => {
            // Random bytes would never get past the footer.
            let mut file = check::convert("a.jsonl", "{\"a\":[1,2],\"b\":\"x\"}", "b.parquet").unwrap();
            let length = file.len();
            for &[low, high, byte] in data.as_chunks().0 {
                file[usize::from(u16::from_le_bytes([low, high])) % length] = byte;
            }
            // The fuzzer's hook would abort at the panics in the library that the reader makes errors.
            let abort = std::panic::take_hook();
            let rows = check::read("a.parquet", file);
            std::panic::set_hook(abort);
            rows.and_then(|rows| rows.token_arrays("a")).ok();
        }
    }
});
