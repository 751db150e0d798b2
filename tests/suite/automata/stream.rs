//! The addressed stream: its values never change, and a model could not learn it.

use std::collections::HashSet;

use proptest::prelude::*;
use seqmill::tasks::Entry;
use seqmill::{Task, json};
use seqmill_core::Error;
use seqmill_core::automata::{Examples, Lengths, Parity, PermutationLabel, Steps, Symmetric};
use seqmill_core::rand_core::Rng;
use seqmill_core::random::{Address, Chance, Purpose, below};
use seqmill_tests::model::inverse::address_of;
use seqmill_tests::model::stream::{Stream, threshold};
use seqmill_tests::seeded;

#[test]
fn the_one_address_of_zero_still_gives_a_stream() {
    let (seed, index) = address_of([0; 4], [0; 4]);
    assert_eq!((seed, index), (0xF7F5_3D4F_943A_3237, 0x5492_FAF1_69D2_4F5F));
    assert_eq!(Address::new(Purpose::Tokens, seed, index).stream().next_u32(), Stream::seeded([0; 4]).word());
}

#[test]
fn value_stability_of_the_stream() {
    let words = |address: Address| {
        [(); 4].map({
            let mut stream = address.stream();
            move |()| stream.next_u32()
        })
    };
    assert_eq!(words(Address::new(Purpose::Tokens, 0, 0)), [2473586143, 2194626269, 2388672546, 2325345786]);
    let address =
        Address { purpose: Purpose::Length, seed: 7, index: 1 << 32 | 5, length: 20, epoch: 2, redraw: 3 };
    assert_eq!(words(address), [3395326354, 2003256443, 3918376716, 2479448931]);
}

#[test]
fn value_stability_of_every_task() {
    let digest = |mut config: serde_json::Value| {
        (config["seed"], config["length"], config["min_length"]) = (1.into(), 40.into(), 30.into());
        let batch = Task::from_config(config).unwrap().batch::<i64>(0..50).unwrap();
        batch
            .tokens
            .iter()
            .chain(&batch.labels)
            .fold(0u32, |digest, &id| digest.wrapping_mul(31).wrapping_add(id as u32))
    };
    let builtin = Entry::all().filter(|entry| !matches!(entry.name, "dfa" | "regex"));
    let others = [
        json!({"name": "parity", "prob1": 0.3}),
        json!({"name": "parity", "split": "test"}),
        json!({"name": "symmetric", "n": 12, "n_actions": 479_001_600}),
        json!({"name": "permutation_reset", "perm_probs": [0.9, 0.1]}),
        json!({"name": "group", "group": "S7", "max_moved": 5}),
        json!({"name": "dfa", "machine": [[0, 1], [2, 0], [1, 2]]}),
        json!({"name": "regex", "pattern": "(0|11)*", "label_type": "state", "accepted": 0.5}),
        json!({"name": "parity", "prob1": 0.01, "unique": 50}),
    ];
    let digests: Vec<_> =
        builtin.map(|entry| json!({"name": entry.name})).chain(others).map(digest).collect();
    assert_eq!(
        digests,
        [
            204790236, 852059464, 1637886051, 2221926714, 1735803352, 1318769878, 2266887532, 3524841178,
            853318984, 322075675, 670909417, 1500100870, 241975239, 3857302527, 3403057996, 2182833833,
            612409441, 3381992860, 2750459110, 1987526568, 2213279303, 2431446348, 222589125, 3499885741,
            2829871329, 115961813
        ]
    );
}

#[test]
fn parity_rows_have_full_rank_over_gf2() {
    let task = Task::from_config(json!({"name": "parity", "length": 512, "seed": 0})).unwrap();
    let mut basis: Vec<Option<Vec<u8>>> = vec![None; 512];
    for (tokens, _) in task.batch::<u8>(0..2000).unwrap().rows() {
        let mut row = tokens.to_vec();
        while let Some(lead) = row.iter().position(|&bit| bit == 1) {
            let other = basis[lead].get_or_insert_with(|| row.clone());
            row.iter_mut().zip(other).for_each(|(bit, other)| *bit ^= *other);
        }
    }
    assert_eq!(basis.iter().flatten().count(), 512);
}

#[test]
fn a_long_row_does_not_begin_with_a_short_one_and_epochs_are_fresh() {
    let beginnings = |length: u32, epoch: u32| -> HashSet<Vec<u8>> {
        let task = Task::from_config(json!({"name": "parity", "length": length, "epoch": epoch, "seed": 0}))
            .unwrap();
        task.batch::<u8>(0..500).unwrap().rows().map(|(tokens, _)| tokens[..64].to_vec()).collect()
    };
    assert!(beginnings(64, 0).is_disjoint(&beginnings(128, 0)));
    assert!(beginnings(64, 0).is_disjoint(&beginnings(64, 1)));
}

#[test]
fn the_ends_of_a_probability_are_exact() {
    assert!(Chance::new(1.0).unwrap().covers(u32::MAX) && !Chance::new(0.0).unwrap().covers(0));
    assert_eq!(Chance::new(0.3), Ok(Chance(1_288_490_189)));
    assert!([-0.1, 1.1, f64::NAN].iter().all(|&bad| Chance::new(bad).is_err()));
}

#[test]
fn steps_take_any_generator_and_fill_heapless_vectors() {
    let (task, lengths) = (Parity::new(Chance::HALF), Lengths::fixed(32).unwrap());
    let mut rng = Address::new(Purpose::Clip, 1, 2).stream();
    let word = rng.clone().next_u32();
    let (mut tokens, mut labels) = (heapless::Vec::<u8, 40>::new(), heapless::Vec::<u8, 40>::new());
    Steps::new(&task, lengths, &mut rng).append(&mut tokens, &mut labels).unwrap();
    assert_eq!(tokens.iter().fold(0, |bits, &token| bits << 1 | u32::from(token)), word);
    assert_eq!(u32::from(labels[31]), word.count_ones() % 2);

    assert_eq!(Steps::new(&task, lengths, &mut rng).append(&mut tokens, &mut labels), Err(Error::Capacity));
    assert_eq!((tokens.len(), labels.len()), (32, 32));
    let examples = Examples::new(0, lengths);
    assert_eq!(examples.steps(&task, 0).fill(&mut [0u8; 32], &mut [0; 31]), Err(Error::Capacity));
    let large = Symmetric::new(6, 3, PermutationLabel::State).unwrap();
    assert_eq!(examples.steps(&large, 0).fill(&mut [0u8; 32], &mut [0; 32]), Err(Error::ElementTooSmall));
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn the_stream_and_its_draws_equal_the_model(
        seed: u64, index: u64, [length, epoch, redraw, bound]: [u32; 4], shift in 0..32u32, probability in 0.0..=1.0,
    ) {
        let mut ours = Address { purpose: Purpose::Length, seed, index, length, epoch, redraw }.stream();
        let mut model = Stream::open(seed, index, [1, length, epoch, redraw]);
        for bound in [(bound >> shift).max(1), 1 << shift] {
            prop_assert_eq!(u64::from(below(&mut ours, bound)), model.below(bound.into()));
        }
        prop_assert_eq!(Chance::new(probability).unwrap().0, threshold(probability));
        prop_assert_eq!(ours.next_u32(), model.word());
    }
}
