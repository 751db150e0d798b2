//! Shuffles against their models, and headers, JSON lists, sizes and indexes against panics.

#![no_main]

use seqmill::shuffle::{FileOptions, Files, Order, Reader, Shuffle};
use seqmill_tests::check::reader::{any_shuffle, read_all, shuffle};

libfuzzer_sys::fuzz_target!(|input: ([u8; 8], u16, u64, bool, Vec<u8>, &[u8])| {
    let (numbers, size, seed, csv, first, second) = input;
    shuffle(&[first.clone(), second.to_vec()], csv, any_shuffle(numbers, size, seed));

    if let Ok(text) = str::from_utf8(second) {
        _ = (Order::parse("fair", Some(text), None), Order::parse("cntk", Some(text), Some(text)));
    }

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &first).unwrap();
    let order = Order::parse("cntk", Some("4samples"), Some("16")).unwrap();
    let options =
        FileOptions { csv: Some(csv), samples: (size % 2 == 1).then(|| "a".into()), ..Default::default() };
    let Ok(files) = Files::open(&[&file], order, &options) else { return };
    if files.records() > 0 {
        assert_eq!(read_all(&files, &Shuffle::new(order, seed)).len() as u64, files.records());
    }

    // A damaged index gets a valid checksum, so that the parser behind it is reached.
    let mut index = files.index();
    index.truncate(index.len() - 8);
    index.iter_mut().rev().zip(second).for_each(|(byte, change)| *byte ^= change);
    index.extend(twox_hash::XxHash3_64::oneshot(&index).to_le_bytes());
    if let Ok(files) = Files::open_with(&[&file], order, &options, Some(&index), |_| Ok(()))
        && let Ok(reader) = Reader::new(&files, &Shuffle::new(order, seed))
    {
        _ = reader.write_to(&mut std::io::sink(), |_| Ok(()));
    }
});
