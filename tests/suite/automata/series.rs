//! Splits, unique examples, and lists of all inputs.

use std::collections::HashSet;

use proptest::prelude::*;
use seqmill::json;
use seqmill::tasks::{Batch, Rows};
use seqmill_tests::check::cases::{Choices, TASKS};
use seqmill_tests::model::automata::labels;
use seqmill_tests::{sandbox, seeded};

use crate::{assert_refused, inputs, task};

#[test]
fn no_sequence_is_in_two_splits_whatever_the_seeds_and_lengths() {
    for min_length in [12, 1] {
        let sets = [("train", 1), ("validation", 2), ("test", 3)].map(|(split, seed)| {
            let length = if min_length == 1 { 11 + seed } else { 12 };
            let task =
                task(json!({"length": length, "min_length": min_length, "split": split, "seed": seed}));
            HashSet::<_>::from_iter(inputs(&task, 20_000))
        });
        assert!(
            sets[0].is_disjoint(&sets[1]) && sets[0].is_disjoint(&sets[2]) && sets[1].is_disjoint(&sets[2])
        );
        assert!(sets.iter().map(HashSet::len).sum::<usize>() > 4000);
    }
}

#[test]
fn a_split_that_would_distort_the_task_is_refused() {
    assert_refused(json!({"name": "abab", "split": "train"}), "would distort");
    assert_refused(json!({"name": "abab", "length": 5000, "split": "test"}), "would distort");
    assert_refused(json!({"name": "parity", "length": 6, "split": "test"}), "about 2%");
    assert_refused(json!({"name": "parity", "prob1": 0.1, "length": 30, "split": "train"}), "would distort");
    assert_refused(json!({"name": "alternating", "n": 2, "split": "test"}), "about 100%");
    assert_refused(json!({"split": "test", "split_shares": [90, 10, 0]}), "no sequence");
    assert_refused(json!({"split": "dev"}), "train, validation, test");
    assert_refused(json!({"split": "test", "split_shares": "80,10"}), "sum to 100");
    assert_eq!(inputs(&task(json!({"length": 7, "split": "test"})), 5).len(), 5);
    assert_eq!(
        inputs(&task(json!({"name": "abab", "prob_abab_pos_sample": 0.005, "split": "train"})), 5).len(),
        5
    );
}

#[test]
fn a_split_with_no_sequence_is_refused() {
    // There are 128 sequences, so some of the hundred buckets hold none.
    let refusal = |first: u32| {
        seqmill::Task::from_config(
            json!({"length": 7, "split": "validation", "split_shares": [first, 1, 99 - first]}),
        )
        .err()
    };
    assert!((0..100).find_map(refusal).unwrap().to_string().contains("no sequence of length 7"));
}

#[test]
fn unique_examples_can_exhaust_the_inputs_and_no_more() {
    let config = |count| json!({"name": "group", "group": "Z5", "length": 4, "unique": count, "seed": 0});
    let all = inputs(&task(config(625)), 625);
    assert_eq!(HashSet::<_>::from_iter(&all).len(), 625);
    assert_eq!(inputs(&task(config(100)), 100), all[..100]);
    assert_refused(config(626), "only 625 different inputs");
    assert_refused(config(10_000_001), "limited to 10 million");
    assert_refused(
        json!({"name": "dyck", "kinds": 1, "length": 4, "unique": 9}),
        "ran out of new inputs after 5",
    );

    let listed = task(json!({"length": 9, "split": "test", "all": true}));
    let count = listed.count().unwrap();
    let mut drawn = inputs(&task(json!({"length": 9, "split": "test", "unique": count})), count);
    drawn.sort();
    assert_eq!(drawn, inputs(&listed, count));
}

#[test]
fn a_row_is_the_same_alone_as_among_others_in_any_order() {
    for config in [
        json!({"name": "dyck", "length": 7, "all": true}),
        json!({"name": "add", "length": 5, "split": "test", "all": true}),
        json!({"name": "tomita", "grammar": 3, "length": 30, "min_length": 2, "accepted": 0.5, "seed": 1}),
        json!({"name": "regex", "pattern": "(ab|c)*", "alphabet": "abc", "accepted": 0.7, "seed": 1}),
    ] {
        let (task, index) = (task(config), |row: usize| row as u64 * 37 % 50);
        let mut batch = task.batch::<i32>(0..23).unwrap();
        let Batch { tokens, labels, lengths, width } = &mut batch;
        task.fill(Rows { tokens, labels, lengths, pitch: *width, pad: 0 }, &index, 1).unwrap();
        for row in 0..23 {
            let alone = task.batch::<i32>(index(row)..index(row) + 1).unwrap();
            assert_eq!(batch.row(row), alone.row(0), "{task:?}");
            assert_eq!(batch.labels[row * batch.width..][..batch.width], alone.labels, "{task:?}");
        }
    }
}

#[test]
fn all_refuses_what_it_cannot_list() {
    assert_refused(json!({"length": 33, "all": true}), "too many");
    assert_refused(json!({"name": "group", "group": "S12", "length": 1, "all": true}), "too many");
    assert_refused(json!({"random_length": true, "all": true}), "one length");
}

#[test]
fn the_word_problem_format_is_unique_and_checks_out() {
    let sandbox = sandbox!();
    let generate = "generate group --group Z5 --length 3 --seed 7 --format word-problem";
    let text = sandbox.run(&format!("{generate} --size 120")).text();
    let lines: Vec<_> = text.lines().collect();
    assert_eq!((lines[0], HashSet::<_>::from_iter(&lines).len()), ("seed,input,target", 121));
    assert!(lines[1..].iter().all(|line| line.starts_with("7,") && line.len() == "7,0 0 0,0 0 0".len()));
    let share = sandbox.run(&format!("{generate} --start 100 --size 20 --shard 1/2")).text();
    assert!(share.lines().skip(1).eq(lines[102..].iter().copied().step_by(2)));
    sandbox.write("Z5=3.csv", &text);
    sandbox.run("label group --group Z5 --check Z5=3.csv").bytes();
    sandbox.run("label group --group Z6 --check Z5=3.csv").fails_with("wrong labels");

    sandbox.run(&format!("{generate} --size 126")).fails_with("only 125");
    assert_eq!(sandbox.run(&format!("{generate} --size 126 --no-unique")).text().lines().count(), 127);
    assert!(sandbox.run(&format!("{generate} --all")).text().ends_with("7,4 4 3,4 3 1\n7,4 4 4,4 3 2\n"));
    sandbox.run(&format!("{generate} --all --size 126")).fails_with("past the 125");
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn all_lists_what_the_model_allows_in_order(name in prop::sample::select(&TASKS[..]), bytes: [u8; 32], length in 1..7u32) {
        let mut config = Choices(&bytes).config(name);
        let length = if name == "flipflop_lm" { 4 + length / 6 * 2 } else { length };
        (config["length"], config["min_length"]) = (length.into(), length.into());
        let (tokens, width) = (i64::from(task(config.clone()).n_tokens()), task(config.clone()).width() as u32);
        if let Some(strings) = tokens.checked_pow(width).filter(|&strings| strings <= 16_000) {
            let string = |number: i64| (0..width).rev().map(|place| number / tokens.pow(place) % tokens).collect::<Vec<_>>();
            let ends_well = |string: &Vec<i64>| match name {
                "add" => string.ends_with(&[0]),
                "flipflop_lm" => string[string.len() - 2] == 1,
                _ => true,
            };
            let labelled = |string: Vec<i64>| Some((string.clone(), labels(&config, &string).ok()?));
            let expected: Vec<_> = (0..strings).map(string).filter(ends_well).filter_map(labelled).collect();
            let all = task(config).all().unwrap();
            let batch = all.batch::<i64>(0..all.count().unwrap()).unwrap();
            prop_assert_eq!(batch.rows().map(|(x, y)| (x.to_vec(), y.to_vec())).collect::<Vec<_>>(), expected);
        }
    }
}
