//! `inspect` and `score`.

use std::collections::{BTreeSet, HashMap};

use proptest::prelude::*;
use seqmill::insight::{Scorer, draw_automaton, inspect};
use seqmill::json;
use seqmill_tests::{sandbox, seeded};
use serde_json::Value;

use crate::task;

#[test]
fn known_algebra() {
    // States, monoid, and whether it is a group, aperiodic and solvable.
    for (arguments, expected) in [
        ("symmetric --n 4", json!([24, 24, true, false, true])),
        ("alternating --n 5", json!([60, 60, true, false, false])),
        ("symmetric --label-type first_chair", json!([120, 120, true, false, false])),
        ("group --group S4_x_Z5", json!([120, 120, true, false, true])),
        ("group --group S5 --max-moved 2", json!([120, 120, true, false, false])),
        ("quaternion", json!([8, 8, true, false, true])),
        ("flipflop", json!([3, 3, false, true, true])),
        ("gridworld --n 3", json!([3, 8, false, true, true])),
        ("permutation_reset", json!([120, 240, false, false, false])),
        ("regex --pattern (00)*", json!([3, 3, false, false, true])),
        ("cyclic --n 1", json!([1, 1, true, true, true])),
        ("symmetric --n 8", json!([40320, null, true, false, null])),
        ("cyclic --n 2000000000", json!([null, null, null, null, null])),
    ] {
        let report = &sandbox!().run(&format!("inspect {arguments} --json --length 2")).json_lines()[0];
        let keys = ["n_states", "monoid_size", "is_group", "is_aperiodic", "is_solvable"];
        assert_eq!(json!(keys.map(|key| &report[key])), expected, "{arguments}");
    }
    assert!(sandbox!().run("inspect abab").text().contains("commonest label, 4, scores 71.3%"));
}

#[test]
fn baselines_are_what_guessing_scores() {
    for config in [
        json!({"name": "abab", "random_length": true}),
        json!({"name": "add", "prob1": 0.3, "length": 5}),
        json!({"name": "flipflop_lm", "length": 8}),
        json!({"name": "dyck", "label_type": "next_mask"}),
        json!({"name": "tomita", "accepted": 0.3}),
        json!({"name": "add", "length": 4, "random_length": true}),
    ] {
        let task = task(config);
        let (report, labels) = (inspect(&task).unwrap(), task.batch::<i32>(0..20_000).unwrap().labels);
        let best = |first: usize, step| {
            let mut counts = HashMap::<_, u32>::new();
            labels[first..]
                .iter()
                .step_by(step)
                .filter(|&&label| label >= 0)
                .for_each(|label| *counts.entry(label).or_default() += 1);
            counts.values().max().map(|&most| f64::from(most) / f64::from(counts.values().sum::<u32>()))
        };
        assert!((report.baseline.unwrap() - best(0, 1).unwrap()).abs() < 0.02, "{task:?}");
        assert_eq!(report.baseline_by_position.len(), task.width());
        for (position, share) in report.baseline_by_position.iter().enumerate() {
            assert!(
                (share.unwrap_or(-1.0) - best(position, task.width()).unwrap_or(-1.0)).abs() < 0.05,
                "{task:?} at {position}"
            );
        }
    }
}

#[test]
fn a_picture_has_every_state_and_arrow_or_is_refused() {
    let picture = draw_automaton(&task(json!({"name": "dihedral"}))).unwrap().0;
    assert_eq!((picture.matches("<circle").count(), picture.matches("z' fill").count()), (8, 16 + 1));
    for config in [json!({"name": "cyclic", "n": 1}), json!({"name": "quaternion"}), json!({"name": "dyck"})]
    {
        let picture = draw_automaton(&task(config)).unwrap().0;
        assert!(!picture.contains("NaN") && !picture.contains("inf"), "{picture}");
    }
    let sandbox = sandbox!();
    sandbox.run("inspect symmetric -o a.svg").fails_with("too large to draw");
    sandbox.run("inspect parity -o a.png").fails_with(".svg");
    assert!(sandbox.files().is_empty());
}

#[test]
fn score_counts_neither_padding_nor_ignored_labels() {
    let sandbox = sandbox!();
    // 2 + 3 × 4 is labelled 2, 0 and 4, and 1 - 2 is labelled 1 and 4.
    let first = r#"{"input_ids":[2,5,3,7,4],"predictions":[2,9,1,9,4]"#;
    for (own, second) in [
        ("", r#"{"input_ids":[1,6,2],"predictions":[1,9,4,0,0]}"#),
        ("", r#"{"input_ids":[1,6,2,0,0],"predictions":[1,9,4,-100,-100]}"#),
        (r#","lengths":5"#, r#"{"input_ids":[1,6,2,0,0],"predictions":[1,9,4,0,0],"lengths":3}"#),
        (
            r#","attention_mask":[1,1,1,1,1]"#,
            r#"{"input_ids":[1,6,2,0,0],"predictions":[1,9,4,0,0],"attention_mask":[1,1,1,0,0]}"#,
        ),
    ] {
        let score = &sandbox
            .pipe("score modular_arithmetic --json --plot a.svg", format!("{first}{own}}}\n{second}\n"))
            .json_lines()[0];
        let keys =
            ["rows", "tokens", "token_accuracy", "last_token_accuracy", "sequence_accuracy", "by_position"];
        assert_eq!(
            json!(keys.map(|key| &score[key])),
            json!([2, 5, 0.8, 1.0, 0.5, [1.0, null, 0.5, null, 1.0]])
        );
        assert_eq!(
            (&score["by_length"][0]["length"], &score["by_length"][1]["sequence_accuracy"]),
            (&json!(3), &json!(0.0))
        );
        assert!((score["baseline_by_position"][0].as_f64().unwrap() - 0.2).abs() < 1e-9);
    }
    assert_eq!(String::from_utf8(sandbox.read("a.svg")).unwrap().matches("<polyline").count(), 6);
    sandbox
        .pipe("score parity", r#"{"input_ids":[1,1],"predictions":[1]}"#)
        .fails_with(":1: there are 1 predictions for 2");
    sandbox.pipe("score parity", "").fails_with("no labels");
}

#[test]
fn score_rebuilds_an_example_from_its_index() {
    let sandbox = sandbox!();
    let options = "dihedral --random-length --split test";
    let rows = sandbox.run(&format!("generate {options} --seed 5 --start 90 --size 30")).json_lines();
    let log: String = rows
        .iter()
        .zip(90..)
        .map(|(row, index)| format!("{}\n", json!({"index": index, "predictions": row["label_ids"]})))
        .collect();
    assert!(
        sandbox
            .pipe(&format!("score {options} --seed 5"), &log)
            .text()
            .contains("Sequence accuracy    100.0%")
    );
    sandbox.pipe(&format!("score {options}"), &log).fails_with("--seed");
}

type Map = Vec<usize>;

fn closure(mut maps: BTreeSet<Map>) -> BTreeSet<Map> {
    let (generators, mut new) = (maps.clone(), Vec::from_iter(maps.clone()));
    while let Some(map) = new.pop() {
        new.extend(
            generators.iter().map(|other| then(&map, other)).filter(|product| maps.insert(product.clone())),
        );
    }
    maps
}

fn then(first: &Map, second: &Map) -> Map {
    first.iter().map(|&state| second[state]).collect()
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn the_algebra_of_any_small_machine_is_what_its_definitions_give(
        // A rotation keeps every state reachable.
        states in 1..6usize, others in prop::collection::vec(prop_oneof![prop::collection::vec(0..5usize, 5), Just(vec![0, 1, 2, 3, 4]).prop_shuffle()], 1..3),
    ) {
        let mut tokens: Vec<Map> = others.iter().map(|map| map[..states].iter().map(|state| state % states).collect()).collect();
        tokens.push((1..=states).map(|state| if others[0][0] == 0 { state.min(states - 1) } else { state % states }).collect());
        let table: Vec<Value> = (0..states).map(|state| tokens.iter().map(|map| map[state]).collect()).collect();
        let report = inspect(&task(json!({"name": "dfa", "machine": table, "length": 1}))).unwrap();

        let monoid = closure(tokens.into_iter().chain([(0..states).collect()]).collect());
        let power = |map: &Map| (0..5).fold(map.clone(), |power, _| then(&power, map));
        let permutations = monoid.iter().filter(|map| BTreeSet::from_iter(*map).len() == states).count();
        prop_assert_eq!(report.monoid_size, Some(monoid.len() as u64));
        prop_assert_eq!(report.is_group, Some(permutations == monoid.len()));
        prop_assert_eq!(report.is_aperiodic, Some(monoid.iter().all(|map| then(&power(map), map) == power(map))));
        // On five states, only A5 and S5 are not solvable.
        prop_assert_eq!(report.is_solvable, Some(permutations < 60));
    }

    #[test]
    fn a_score_is_the_share_of_right_predictions(rows in prop::collection::vec(prop::collection::vec(any::<(bool, bool)>(), 1..6), 1..40)) {
        let task = task(json!({"name": "parity"}));
        let mut scorer = Scorer::new(&task);
        let mut given = Vec::from_iter(rows.iter().map(|row| {
            let tokens: Vec<i64> = row.iter().map(|step| step.0.into()).collect();
            let predict = |at: usize| (tokens[..=at].iter().sum::<i64>() + i64::from(!row[at].1)) % 2;
            (Vec::from_iter((0..row.len()).map(predict)), tokens)
        }));
        scorer.add(&given[0].1, &given[0].0).unwrap();
        scorer.add_rows(given[1..].iter().map(|(predictions, tokens)| (&tokens[..], &predictions[..]))).unwrap();
        let share = |right: Vec<bool>| right.iter().filter(|&&right| right).count() as f64 / right.len() as f64;
        let score = scorer.finish().unwrap();
        prop_assert_eq!(score.token_accuracy, share(rows.iter().flatten().map(|step| step.1).collect()));
        prop_assert_eq!(score.last_token_accuracy, share(rows.iter().map(|row| row[row.len() - 1].1).collect()));
        prop_assert_eq!(score.sequence_accuracy, share(rows.iter().map(|row| row.iter().all(|step| step.1)).collect()));
        prop_assert_eq!(score.baseline, Some(0.5));

        for bad in [(vec![0], vec![2]), (vec![], vec![1])] {
            given[rows.len() - 1] = bad;
            let added = scorer.add_rows(given.iter().map(|(predictions, tokens)| (&tokens[..], &predictions[..])));
            prop_assert_eq!(added.unwrap_err().0, rows.len() - 1);
        }
    }
}
