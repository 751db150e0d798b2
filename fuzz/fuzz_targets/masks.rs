//! Clips and masks with any settings, against the model.
#![no_main]

use seqmill_tests::check::speech as check;

type Input = (u64, [u8; 4], [u32; 4], Vec<(u8, u8)>);

libfuzzer_sys::fuzz_target!(|input: Input| {
    let (seed, small, [a, b, c, d], runs) = input;
    let [frames, count, length, least] = small.map(u32::from);
    check::clip(seed, [a, b, c]);
    check::codec(seed, frames, least % 5, count, [a, b], [c, d]);
    check::spans(seed, frames, [a, b], length, least, count % 2 == 0);
    let runs: Vec<_> = runs.iter().map(|&(phone, frames)| (u32::from(phone % 9), frames.into())).collect();
    check::words(seed, &runs, [least, count, length], [c, d], a);
});
