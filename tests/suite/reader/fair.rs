use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use proptest::collection::vec;
use proptest::prelude::*;
use seqmill::shuffle::{Chunk, FileOptions, Files, Order, Reader, Shuffle, Source};
use seqmill::{Result, Shard};
use seqmill_tests::check::reader::{self as check, any_shuffle, read_all};
use seqmill_tests::{assert_follows, sandbox, seeded};

/// Files of the numbers below `count`, in lines of `width` digits, that count the bytes read from them.
struct Numbers {
    files: Files,
    order: Order,
    read: AtomicU64,
}

impl Numbers {
    fn new(count: usize, width: usize, window: u64) -> Self {
        let (sandbox, order) = (sandbox!(), Order::Fair { window });
        sandbox.write("in", (0..count).map(|number| format!("{number:0width$}\n")).collect::<String>());
        let files = Files::open(&[sandbox.path("in")], order, &FileOptions::default()).unwrap();
        Self { files, order, read: AtomicU64::new(0) }
    }

    fn shuffled(&self, change: impl FnOnce(&mut Shuffle)) -> Vec<usize> {
        let mut shuffle = Shuffle { threads: Some(2), ..Shuffle::new(self.order, 0) };
        change(&mut shuffle);
        let (mut reader, mut numbers) = (Reader::new(self, &shuffle).unwrap(), Vec::new());
        while let Some(record) = reader.next_record().unwrap() {
            numbers.push(str::from_utf8(record).unwrap().trim().parse().unwrap());
        }
        numbers
    }
}

impl Source for Numbers {
    fn chunk_count(&self) -> u32 {
        self.files.chunk_count()
    }

    fn chunk(&self, chunk: u32) -> Chunk {
        self.files.chunk(chunk)
    }

    fn read(&self, chunk: u32, bytes: &mut [u8], ends: &mut Vec<usize>) -> Result<()> {
        self.read.fetch_add(bytes.len() as u64, Relaxed);
        self.files.read(chunk, bytes, ends)
    }
}

#[test]
fn all_orders_of_four_lines_are_equally_likely() {
    for window in [1 << 20, 40] {
        let (numbers, mut counts) = (Numbers::new(4, 1, window), HashMap::new());
        for seed in 0..4800 {
            *counts.entry(numbers.shuffled(|shuffle| shuffle.seed = seed)).or_insert(0) += 1;
        }
        assert_follows(&counts.into_values().collect::<Vec<_>>(), &[1.0 / 24.0; 24], "orders");
    }
}

#[test]
fn seed_and_epoch_are_kept_apart() {
    for window in [1 << 20, 40] {
        let (numbers, mut counts) = (Numbers::new(4, 1, window), [0; 16]);
        for seed in 0..1600 {
            let next_seed = numbers.shuffled(|shuffle| shuffle.seed = seed + 1);
            let next_epoch = numbers.shuffled(|shuffle| (shuffle.seed, shuffle.epoch) = (seed, 1));
            counts[4 * next_seed[0] + next_epoch[0]] += 1;
        }
        assert_follows(&counts, &[1.0 / 16.0; 16], "pairs of first records");
    }
}

#[test]
fn shards_and_resumes_are_exact_parts_of_the_epoch() {
    for window in [1 << 20, 6000, 100] {
        let numbers = Numbers::new(400, 3, window);
        let epoch = numbers.shuffled(|_| {});
        let mut sorted = epoch.clone();
        sorted.sort();
        assert!(sorted.into_iter().eq(0..400));
        for start in 0..=400 {
            assert_eq!(numbers.shuffled(|shuffle| shuffle.start = start), epoch[start as usize..]);
        }
        for (index, count) in [2, 7, 8, 403].into_iter().flat_map(|count| (0..count).map(move |k| (k, count)))
        {
            let shard = numbers.shuffled(|shuffle| shuffle.shard = Shard::new(index, count).unwrap());
            assert!(shard.iter().eq(epoch.iter().skip(index as usize).step_by(count as usize)));
        }
    }
}

#[test]
fn a_sorted_file_ten_times_the_window_is_mixed_to_the_end_and_read_sparingly() {
    let (count, bytes) = (200_000, 10_000_000);
    let numbers = Numbers::new(count, 49, bytes / 10);
    let epoch = numbers.shuffled(|_| {});
    for hundredth in epoch.chunks(count / 100) {
        let mut labels = [0; 10];
        hundredth.iter().for_each(|number| labels[number * 10 / count] += 1);
        assert!(labels.iter().all(|seen| (100..300).contains(seen)), "{labels:?}");
    }
    let same_label = epoch.windows(2).filter(|pair| pair[0] * 10 / count == pair[1] * 10 / count).count();
    assert!((count * 9 / 100..count * 11 / 100).contains(&same_label), "{same_label}");

    numbers.read.store(0, Relaxed);
    numbers.shuffled(|shuffle| shuffle.shard = Shard::new(3, 8).unwrap());
    assert!(numbers.read.swap(0, Relaxed) + (numbers.files.index().len() as u64) < bytes / 6);
    assert_eq!(numbers.shuffled(|shuffle| shuffle.start = 199_000), epoch[199_000..]);
    assert!(numbers.read.load(Relaxed) < bytes / 10);
}

#[test]
fn the_order_never_changes() {
    let shuffled = |count, window| {
        Numbers::new(count, 5, window).shuffled(|shuffle| (shuffle.seed, shuffle.epoch) = (7, 2))
    };
    assert_eq!(shuffled(10, 1 << 30), [3, 4, 6, 9, 8, 2, 0, 5, 7, 1]);
    let long = shuffled(50_000, 200_000);
    assert_eq!([&long[..3], &long[49_997..]].concat(), [25092, 161, 11789, 42971, 422, 33204]);
}

#[test]
fn chunks_of_several_records_match_the_model_on_any_number_of_threads() {
    // Mostly short records, then some longer than a chunk, and one longer than the window.
    let length = |number: usize| [number % 23, number % 23, 900, 400_000][number / 15_000 + number / 33_000];
    let lines = (0..=33_000).map(|number| format!("{number}{}\n", "x".repeat(length(number))));
    let files = [lines.collect::<String>().into_bytes()];
    for (window, shard, start, threads) in
        [(300_000, "0/1", 0, 3), (2_000_000, "5/8", 777, 2), (1 << 30, "1/3", 9, 3)]
    {
        let (shard, threads) = (shard.parse().unwrap(), Some(threads));
        check::shuffle(
            &files,
            false,
            Shuffle { shard, start, threads, ..Shuffle::new(Order::Fair { window }, 5) },
        );
    }
}

#[test]
fn quotes_are_followed_across_the_blocks_of_the_counting_pass() {
    let tail = b"\"a\"\"\n\"\"\",5\" x\n\"\n\"\n";
    for before in 0..tail.len() {
        let file = [&vec![b'x'; (512 << 10) - 1 - before][..], b",", tail].concat();
        check::shuffle(&[file], true, Shuffle::new(Order::default(), 0));
    }
}

#[test]
fn records_of_sixteen_mebibytes_survive() {
    let file = [&b"a\n"[..], &vec![b'x'; 1 << 24], b"\nb\n"].concat();
    let sandbox = sandbox!();
    sandbox.write("in", &file);
    let files = Files::open(&[sandbox.path("in")], Order::Unshuffled, &FileOptions::default()).unwrap();
    assert!(read_all(&files, &Shuffle::new(Order::Unshuffled, 0)).concat() == file);
}

#[test]
fn a_source_must_suit_the_window_and_keep_its_word() {
    struct Short;
    impl Source for Short {
        fn chunk_count(&self) -> u32 {
            2
        }
        fn chunk(&self, _: u32) -> Chunk {
            Chunk { records: 2, samples: 2, bytes: 100 }
        }
        fn read(&self, _: u32, _: &mut [u8], ends: &mut Vec<usize>) -> Result<()> {
            ends.push(100);
            Ok(())
        }
    }
    let error = Reader::new(&Short, &Shuffle::new(Order::Fair { window: 200 }, 0)).err().unwrap();
    assert!(error.to_string().contains("too small for chunks"));
    let mut reader = Reader::new(&Short, &Shuffle::new(Order::default(), 0)).unwrap();
    assert!(reader.next_record().unwrap_err().to_string().contains("announced"));
    assert!(reader.next_record().is_err());
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_order_matches_its_model(
        files in vec(vec(prop::sample::select(&b"\n\n\n\r\0\xFFabcdefg,\""[..]), 0..1200), 0..4),
        csv in prop::bool::weighted(0.3),
        numbers: [u8; 8],
        size: u16,
        seed: u64,
    ) {
        check::shuffle(&files, csv, any_shuffle(numbers, size, seed));
    }
}
