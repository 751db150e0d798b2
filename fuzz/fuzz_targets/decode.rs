//! Image maps against their model, and any other table against panics.

#![no_main]

use seqmill::decode::{Decoder, Options};

libfuzzer_sys::fuzz_target!(|input: (u8, &[u8])| {
    let (choice, text) = (usize::from(input.0), input.1);
    seqmill_tests::check::reader::decode_map(text, choice as u64 + 1);

    let options = Options {
        base64: vec![["1", "2:uint8", "3:float32", "x:int64"][choice % 4].parse().unwrap()],
        delimiters: [None, Some(vec![b';']), Some(vec![0, 200, b' ']), Some(vec![b'"'])][choice / 4 % 4]
            .clone(),
        max_errors: 3,
        ..Options::default()
    };
    if let Ok(mut decoder) = Decoder::new(text, ["a.csv", "a.tsv"][choice / 16 % 2], &options) {
        while let Ok(Some(_)) = decoder.next_batch(drop) {}
    }
});
