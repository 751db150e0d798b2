//! Holds the text utilities, the shuffles and `decode` to their models.

use std::fs;
use std::num::NonZeroU64;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use seqmill::Shard;
use seqmill::decode::{Decoder, Options};
use seqmill::shuffle::cntk::Reach;
use seqmill::shuffle::{Batches, FileOptions, Files, Order, Reader, Shuffle, Source};
use seqmill::text::{Delimiters, decode_base64};
use tempfile::TempDir;

use crate::model::reader as model;

pub fn text(text: &[u8], delimiters: &[u8]) {
    let set = Delimiters::new(delimiters);
    let mut fields = vec![&b"kept"[..]];
    set.split(text, &mut fields);
    assert_eq!(fields[0], b"kept");
    assert_eq!(fields[1..], model::split(text, delimiters));
    let (field, next) = set.read_until(text);
    assert_eq!((field.to_vec(), next), model::read_until(text, delimiters));

    let mut bytes = vec![7];
    let (result, expected) = (decode_base64(text, &mut bytes), model::decode_base64(text));
    assert_eq!(result.is_ok(), expected.is_some(), "{result:?}");
    assert_eq!(bytes, [vec![7], expected.unwrap_or_default()].concat());
}

/// Everything that a reader delivers, which must be the same record by record as in blocks.
pub fn read_all(source: &impl Source, shuffle: &Shuffle) -> Vec<Vec<u8>> {
    let (mut reader, mut records) = (Reader::new(source, shuffle).unwrap(), Vec::new());
    while let Some(record) = reader.next_record().unwrap() {
        records.push(record.to_vec());
    }
    let mut written = Vec::new();
    Reader::new(source, shuffle).unwrap().write_to(&mut written, |_| Ok(())).unwrap();
    assert!(written == records.concat());
    records
}

/// Any shuffle, from numbers that need not be in range. Its start is still to be cut to the input.
pub fn any_shuffle(numbers: [u8; 8], size: u16, seed: u64) -> Shuffle {
    let [kind, scale, epoch, start, shard, shards, batch, worker] = numbers.map(u64::from);
    let size = u64::from(size);
    let order = match kind % 8 {
        0 => Order::Unshuffled,
        1 => Order::Cntk { window: Reach::Chunks(scale % 9), chunk_size: size % 200 + 1 },
        2 => Order::Cntk { window: Reach::Samples(scale), chunk_size: size % 200 + 1 },
        _ => Order::Fair { window: (size << 2 >> (scale % 12)) + 1 },
    };
    let shards = [1, 1, 1, 2, 3, 5, 8, 14, 192, 1000][shards as usize % 10];
    let worker = Shard::new(worker % 3, 3).unwrap();
    let batches = NonZeroU64::new(batch.saturating_sub(200)).map(|size| Batches { size, worker });
    let (shard, start) = (Shard::new(shard % shards, shards).unwrap(), start.saturating_sub(100).pow(2));
    Shuffle { epoch: epoch as u32, start, shard, batches, ..Shuffle::new(order, seed) }
}

/// Shuffles files without headers, with and without an index.
pub fn shuffle(contents: &[Vec<u8>], csv: bool, mut shuffle: Shuffle) {
    let folder = TempDir::new().unwrap();
    let paths: Vec<_> = (0..contents.len()).map(|file| folder.path().join(file.to_string())).collect();
    paths.iter().zip(contents).for_each(|(path, contents)| fs::write(path, contents).unwrap());
    let options = FileOptions { header: Some(false), csv: Some(csv), ..FileOptions::default() };
    let expected: Option<Vec<_>> = contents.iter().map(|file| model::records(file, csv)).collect();
    let (files, expected) = match (Files::open(&paths, shuffle.order, &options), expected) {
        (Ok(files), Some(expected)) => (files, expected),
        (Err(error), _) if error.to_string().contains("the input is") => return,
        (Err(error), None) => return assert!(error.to_string().contains("never closed"), "{error}"),
        (files, _) => panic!("the model disagrees with {:?}", files.err()),
    };
    let records = expected.concat();
    assert_eq!(files.records(), records.len() as u64);
    shuffle.start %= files.records() + 1;

    let Shuffle { order, seed, epoch, start, shard, batches, .. } = shuffle;
    let by_position = |order: Vec<usize>| order.into_iter().zip(0..).collect();
    // Each record's number, and the number that picks its shard.
    let order: Vec<(usize, usize)> = match order {
        Order::Unshuffled => by_position((0..records.len()).collect()),
        Order::Fair { window } => by_position(model::fair(&expected, window, seed, epoch)),
        Order::Cntk { .. } if records.is_empty() => return assert!(Reader::new(&files, &shuffle).is_err()),
        Order::Cntk { window, chunk_size } => {
            let chunks = model::cut(&expected, chunk_size, 0);
            let chunks: Vec<_> = chunks.iter().map(|chunk| (chunk.len() as u64, chunk.len())).collect();
            let (Reach::Chunks(range) | Reach::Samples(range)) = window;
            let in_samples = matches!(window, Reach::Samples(_));
            let sweep = model::cntk_sweep(&chunks, range, in_samples, seed.wrapping_add(epoch.into()));
            if batches.is_some() { by_position(sweep.iter().map(|pair| pair.0).collect()) } else { sweep }
        }
    };
    let has = |shard: Shard, number: u64| number % shard.count() == shard.index();
    let expected: Vec<Vec<u8>> = (order[start as usize..].iter().filter(|pair| has(shard, pair.1 as u64)))
        .zip(0..)
        .filter(|(_, index)| batches.is_none_or(|batches| has(batches.worker, index / batches.size.get())))
        .map(|(pair, _)| records[pair.0].clone())
        .collect();
    assert!(read_all(&files, &shuffle) == expected, "{shuffle:?}");

    let counts_again = |_| panic!("the index was not used");
    let again = Files::open_with(&paths, shuffle.order, &options, Some(&files.index()), counts_again);
    assert_eq!(again.unwrap().index(), files.index());
}

/// Decodes the lines of an image map that follow a valid first one.
pub fn decode_map(lines: &[u8], classes: u64) {
    let file = [b"key\t0\tQUJD\n", lines].concat();
    let options = Options {
        base64: vec!["3".parse().unwrap()],
        label: Some("2".into()),
        classes: Some(classes),
        max_errors: u64::MAX,
        ..Options::default()
    };
    let (mut records, mut dropped) = (Vec::new(), Vec::new());
    let mut decoder = Decoder::new(&file[..], "map", &options).unwrap();
    while let Some(batch) = decoder.next_batch(|error| dropped.push(error.to_string())).unwrap() {
        let [keys, labels, payloads] = batch.columns() else { panic!("{:?}", batch.schema()) };
        records.extend((0..batch.num_rows()).map(|row| {
            let (key, label) =
                (keys.as_string::<i32>().value(row), labels.as_primitive::<Int64Type>().value(row));
            (key.to_owned(), label as u64, payloads.as_binary::<i32>().value(row).to_vec())
        }));
    }
    let (good, bad): (Vec<_>, Vec<_>) =
        model::decode_map(&file, classes).into_iter().partition(|line| line.1.is_some());
    assert_eq!(records, good.into_iter().flat_map(|line| line.1).collect::<Vec<_>>());
    assert_eq!(dropped.len(), bad.len());
    for (message, (line, _)) in dropped.iter().zip(bad) {
        assert!(message.starts_with(&format!("map: line {line}: ")), "{message} is not about line {line}");
    }
}
