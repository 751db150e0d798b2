//! Times the shuffle, the sampler and the text utilities, for `benchmarks/shuffling.py` and `sampling.py`.
//!
//! It prints the best time of the job that its arguments name, in seconds. Jobs that read text take it
//! from a file, and those with a peer's name are what a user would write instead.

use std::error::Error;
use std::fs;
use std::hint::black_box;
use std::time::{Duration, Instant};

use base64::Engine;
use base64::alphabet::STANDARD;
use seqmill::core::random::{Address, Purpose, below};
use seqmill::sampling::WeightedSampler;
use seqmill::shuffle::{FileOptions, Files, Order, Reader, Shuffle};
use seqmill::text::{Delimiters, decode_base64};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["records", "seqmill", path] => time(|| records(path)),
        ["records", "vector", path] => time(|| records_in_vector(path)),
        ["draws", path] => draws(&bytemuck::pod_collect_to_vec(&fs::read(path)?)),
        ["split", way, path, delimiters] => split(way, &fs::read(path)?, delimiters.as_bytes()),
        ["base64", way, path] => base64(way, &fs::read(path)?),
        _ => Err("unknown job".into()),
    }
}

fn time(mut job: impl FnMut() -> Result) -> Result {
    let (began, mut times) = (Instant::now(), Vec::new());
    while times.len() < 3 || began.elapsed() < Duration::from_millis(100) {
        let start = Instant::now();
        job()?;
        times.push(start.elapsed().as_secs_f64());
    }
    println!("{}", times.into_iter().fold(f64::INFINITY, f64::min));
    Ok(())
}

fn records(path: &str) -> Result {
    let files = Files::open(&[path], Order::default(), &FileOptions::default())?;
    let mut reader = Reader::new(&files, &Shuffle::new(Order::default(), 0))?;
    while let Some(record) = reader.next_record()? {
        black_box(record[0]);
    }
    Ok(())
}

fn records_in_vector(path: &str) -> Result {
    let (text, mut stream) = (fs::read_to_string(path)?, Address::new(Purpose::Tokens, 0, 0).stream());
    let mut lines: Vec<_> = text.split_inclusive('\n').collect();
    (1..lines.len()).for_each(|line| lines.swap(line, below(&mut stream, line as u32 + 1) as usize));
    lines.iter().for_each(|line| _ = black_box(line.as_bytes()[0]));
    Ok(())
}

fn draws(weights: &[f64]) -> Result {
    let mut indices = vec![0_i64; weights.len()];
    time(|| {
        Ok(WeightedSampler::new(weights).map(|sampler| sampler.fill(0, 0, 0, 1, black_box(&mut indices)))?)
    })
}

fn split(way: &str, text: &[u8], delimiters: &[u8]) -> Result {
    let (set, mut fields) = (Delimiters::new(delimiters), Vec::new());
    let is_delimiter: [bool; 256] = std::array::from_fn(|byte| delimiters.contains(&(byte as u8)));
    time(|| {
        let mut start = 0;
        fields.clear();
        match way {
            "seqmill" => set.split(text, &mut fields),
            "memchr" => fields.extend(
                memchr::memchr_iter(delimiters[0], text)
                    .map(|end| &text[std::mem::replace(&mut start, end + 1)..end]),
            ),
            _ => fields.extend(text.split(|&byte| is_delimiter[usize::from(byte)])),
        }
        black_box(&fields);
        Ok(())
    })
}

fn base64(way: &str, text: &[u8]) -> Result {
    let (fields, mut bytes): (Vec<_>, _) = (text.split(|&byte| byte == b'\t').collect(), Vec::new());
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    let engine = base64::engine::Simd::standard(Default::default());
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let engine = base64::prelude::BASE64_STANDARD;
    let mut values = [0_u8; 256];
    STANDARD.as_str().bytes().zip(0..).for_each(|(byte, value)| values[usize::from(byte)] = value);
    time(|| {
        match way {
            "seqmill" => each(&fields, &mut bytes, |field, bytes| Ok(decode_base64(field, bytes)?)),
            "crate" => each(&fields, &mut bytes, |field, bytes| Ok(engine.decode_vec(field, bytes)?)),
            // Like CNTK's, this loop checks nothing.
            _ => {
                bytes.resize(fields[0].len(), 0);
                fields.iter().for_each(|field| {
                    for (group, out) in
                        field.as_chunks::<4>().0.iter().zip(black_box(&mut bytes).as_chunks_mut().0)
                    {
                        let [a, b, c, d] = group.map(|byte| values[usize::from(byte)]);
                        *out = [a << 2 | b >> 4, b << 4 | c >> 2, c << 6 | d];
                    }
                });
                Ok(())
            }
        }
    })
}

fn each(fields: &[&[u8]], bytes: &mut Vec<u8>, decode: impl Fn(&[u8], &mut Vec<u8>) -> Result) -> Result {
    fields.iter().try_for_each(|field| {
        bytes.clear();
        decode(field, black_box(bytes))
    })
}
