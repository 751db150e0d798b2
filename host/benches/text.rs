//! Splitting and base64 beside plain byte-by-byte loops like CNTK's, on fields of several lengths.

use std::hint::black_box;
use std::time::Instant;

use base64::alphabet::STANDARD;
use seqmill::core::random::{Address, Purpose, below};
use seqmill::text::{Delimiters, decode_base64};

const BYTES: usize = 1 << 20;

fn plain_split<'a>(text: &'a [u8], is_delimiter: &[bool; 256], fields: &mut Vec<&'a [u8]>) {
    let mut start = 0;
    for (offset, &byte) in text.iter().enumerate() {
        if is_delimiter[usize::from(byte)] {
            fields.push(&text[start..offset]);
            start = offset + 1;
        }
    }
    fields.push(&text[start..]);
}

/// Like CNTK's, it checks nothing.
fn plain_base64(text: &[u8], values: &[u8; 256], bytes: &mut Vec<u8>) {
    bytes.resize(text.len() / 4 * 3, 0);
    for (group, output) in text.as_chunks::<4>().0.iter().zip(bytes.as_chunks_mut().0) {
        let [a, b, c, d] = group.map(|byte| values[usize::from(byte)]);
        *output = [a << 2 | b >> 4, b << 4 | c >> 2, c << 6 | d];
    }
}

/// The best of many runs, in GB/s.
fn speed(mut work: impl FnMut()) -> f64 {
    let run = |_| {
        let start = Instant::now();
        work();
        BYTES as f64 / start.elapsed().as_secs_f64() / 1e9
    };
    (0..200).map(run).fold(0.0, f64::max)
}

fn report(job: &str, field: usize, ours: f64, plain: f64) {
    println!(
        "{job:22} {field:5} B fields {ours:6.1} GB/s, plain loop {plain:4.1} GB/s: {:.1}x",
        ours / plain
    );
}

fn main() {
    let alphabet = STANDARD.as_str().as_bytes();
    let mut values = [0; 256];
    alphabet.iter().zip(0..).for_each(|(&byte, value)| values[usize::from(byte)] = value);
    let mut stream = Address::new(Purpose::Tokens, 0, 0).stream();
    let payload: Vec<u8> = (0..BYTES).map(|_| alphabet[below(&mut stream, 64) as usize]).collect();

    for field in [8192, 256, 32] {
        let mut text = payload.clone();
        text.iter_mut().step_by(field).for_each(|byte| *byte = b'\t');
        for (job, delimiters) in [("split, 1 delimiter", &b"\t"[..]), ("split, 5 delimiters", b"\t ,;\xFF")] {
            let is_delimiter = std::array::from_fn(|byte| delimiters.contains(&(byte as u8)));
            let (set, mut ours, mut plain) = (Delimiters::new(delimiters), Vec::new(), Vec::new());
            let our_speed = speed(|| {
                ours.clear();
                set.split(black_box(&text), &mut ours);
            });
            let plain_speed = speed(|| {
                plain.clear();
                plain_split(black_box(&text), black_box(&is_delimiter), &mut plain);
            });
            assert_eq!(ours, plain);
            report(job, field, our_speed, plain_speed);
        }

        let (mut ours, mut plain) = (Vec::new(), Vec::new());
        let our_speed = speed(|| {
            for text in payload.chunks(field) {
                ours.clear();
                decode_base64(black_box(text), black_box(&mut ours)).unwrap();
            }
        });
        let plain_speed = speed(|| {
            for text in payload.chunks(field) {
                plain_base64(black_box(text), black_box(&values), black_box(&mut plain));
            }
        });
        assert_eq!(ours, plain);
        report("base64", field, our_speed, plain_speed);
    }
}
