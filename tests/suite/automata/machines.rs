//! Machines from files and from regular expressions.

use std::collections::HashSet;

use proptest::prelude::*;
use seqmill::{Task, json};
use seqmill_tests::check::parsers;
use seqmill_tests::{sandbox, seeded};

use crate::{assert_refused, task};

fn labels(task: &Task, tokens: &[i64]) -> Vec<i64> {
    let mut labels = vec![0; tokens.len()];
    task.label(tokens, &mut labels).map(|()| labels).unwrap()
}

#[test]
fn files_in_either_format_keep_their_state_numbers() {
    let sandbox = sandbox!();
    sandbox.write("a.json", r#"{"transitions": [[null, 1], [0, 1]], "start": 1, "accepting": [0]}"#);
    sandbox.write("a.att", "1\t0\ta\ta\n1\t1\tb\tb\n0\t1\tb\tb\n0\n");
    sandbox.write("saved.att", "\u{feff}1 0 a a 0.5\r\n\r\n1 1 b\r\n0 1 b b\r\n0 0.0");
    for file in ["a.json", "a.att", "saved.att"] {
        for (kind, expected) in
            [("state", [1, 0, 1, 0, 2, 2]), ("accept", [0, 1, 0, 1, 0, 0]), ("next_mask", [3, 2, 3, 2, 0, 0])]
        {
            let task = task(json!({"name": "dfa", "file": sandbox.path(file), "label_type": kind}));
            assert_eq!(labels(&task, &[1, 0, 1, 0, 0, 1]), expected, "{file} {kind}");
            assert!(!task.config().contains_key("file"));
        }
    }
    let reversed = task(json!({"name": "dfa", "file": sandbox.path("a.att"), "alphabet": "b,a"}));
    assert_eq!(labels(&reversed, &[0, 1]), [1, 0]);
    assert_eq!(labels(&task(json!({"name": "dfa", "machine": "0 0 10 10\n0 1 9 9"})), &[1, 0]), [0, 1]);
}

#[test]
fn a_malformed_machine_is_refused_with_its_cause() {
    for (machine, cause) in [
        ("", "no moves"),
        ("[[0, 1], [0]]", "state 1 has 1 moves"),
        ("[[0, 2], [0, 0]]", "no state 2"),
        ("[[0, -1]]", "line 1 column"),
        (r#"{"transitions": [[0]], "start": 1}"#, "no state 1"),
        (r#"{"transitions": [[0]], "accept": [0]}"#, "unknown field"),
        ("0 1 a a\n0 0 a a", "line 2: the machine must be deterministic"),
        ("0 1 <eps> <eps>", "no empty moves"),
        ("0 1 a a\n0 1", "line 2"),
        ("0 4000000000 a a", "line 1: a state is a number below 65536"),
        (&(0..100).map(|symbol| format!("0 65000 {symbol}\n")).collect::<String>(), "past the limits"),
    ] {
        assert_refused(json!({"name": "dfa", "machine": machine}), cause);
    }
    assert_refused(json!({"name": "dfa"}), "needs a file");
    assert_refused(json!({"name": "dfa", "file": "missing.json"}), "missing.json");
    assert_refused(json!({"name": "dfa", "machine": [[0]], "label_type": "accept"}), "no accepting state");
    assert_refused(
        json!({"name": "dfa", "machine": {"transitions": [vec![0; 32]], "accepting": [0]}, "label_type": "next_mask"}),
        "does not fit",
    );
}

#[test]
fn a_bad_or_exploding_pattern_is_refused_under_a_memory_cap() {
    for (pattern, cause) in [
        ("(0", "unclosed group"),
        ("2", "matches no string"),
        ("((0{999}){999}){999}", "too large"),
        ("(0|1)*1(0|1){40}", "too large"),
    ] {
        sandbox!()
            .shell(&format!("ulimit -v 1048576; \"$SEQMILL\" inspect regex --pattern '{pattern}'"))
            .fails_with(cause);
    }
    assert_refused(json!({"name": "regex", "pattern": "0", "alphabet": "010"}), "each once");
}

#[test]
fn a_dot_costs_only_what_the_alphabet_needs() {
    let config = json!({"name": "regex", "pattern": ".*é.{13}", "alphabet": "aé", "label_type": "state"});
    assert_eq!(task(config).n_labels(), 1 << 14);
}

#[test]
fn accepted_keeps_to_the_lengths_that_have_strings() {
    assert_refused(
        json!({"name": "regex", "pattern": "(01)*", "length": 5, "accepted": 0.5}),
        "accepts no string of length 5",
    );
    assert_refused(json!({"name": "regex", "pattern": ".*", "accepted": 0.5}), "rejects no string");
    assert_refused(json!({"name": "tomita", "length": 10_000_000, "accepted": 0.5}), "limited to length");
    let pairs =
        task(json!({"name": "regex", "pattern": "(01)*", "length": 7, "min_length": 1, "accepted": 1}));
    assert_eq!(HashSet::from_iter(pairs.batch::<u8>(0..99).unwrap().lengths), HashSet::from([2, 4, 6]));

    // One string is accepted here and 2^3000 - 1 are not, a ratio that no float holds.
    let batch = task(json!({"name": "tomita", "length": 3000, "accepted": 0.5})).batch::<u8>(0..40).unwrap();
    let ones: Vec<usize> =
        batch.rows().map(|(tokens, _)| tokens.iter().map(|&token| usize::from(token)).sum()).collect();
    assert!(ones.contains(&3000) && ones.iter().any(|&ones| ones < 3000));
    assert!(ones.iter().all(|ones| *ones == 3000 || (1350..1650).contains(ones)));
}

/// A pattern over `ab`, with the strings of up to eight characters that it matches.
fn patterns() -> impl Strategy<Value = (String, HashSet<String>)> {
    fn joined(first: &HashSet<String>, second: &HashSet<String>) -> HashSet<String> {
        first
            .iter()
            .flat_map(|a| second.iter().filter(|b| a.len() + b.len() <= 8).map(move |b| format!("{a}{b}")))
            .collect()
    }
    let letter = prop::sample::select(&["a", "b", ""][..])
        .prop_map(|letter| (letter.to_owned(), HashSet::from([letter.to_owned()])));
    letter.prop_recursive(4, 12, 2, |inner| {
        prop_oneof![
            2 => (inner.clone(), inner.clone()).prop_map(|(a, b)| (a.0 + &b.0, joined(&a.1, &b.1))),
            2 => (inner.clone(), inner.clone()).prop_map(|(a, b)| (format!("({}|{})", a.0, b.0), &a.1 | &b.1)),
            1 => inner.prop_map(|(pattern, strings)| {
                let once = &strings | &HashSet::from([String::new()]);
                (format!("({pattern})*"), (0..3).fold(once, |so_far, _| joined(&so_far, &so_far)))
            }),
        ]
    })
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_pattern_gives_its_language_with_no_state_to_spare((pattern, strings) in patterns()) {
        let config = |kind| json!({"name": "regex", "pattern": pattern, "alphabet": "ab", "label_type": kind, "length": 8, "all": true});
        if strings.is_empty() {
            return Ok(());
        }
        let accept = task(config("accept")).batch::<u8>(0..256).unwrap();
        for (tokens, labels) in accept.rows() {
            let text: String = tokens.iter().map(|token| char::from(b'a' + token)).collect();
            prop_assert!((1..=8).all(|end| strings.contains(&text[..end]) == (labels[end - 1] == 1)), "{} on {}", pattern, text);
        }
        // Where the states are few, strings of four reach them all and strings of four tell them apart.
        let states = task(config("state")).n_labels() as usize;
        let short: Vec<String> = (1..32u32).map(|bits| format!("{bits:b}")[1..].replace('0', "a").replace('1', "b")).collect();
        let future = |prefix| short.iter().map(|suffix| strings.contains(&format!("{prefix}{suffix}"))).collect::<Vec<_>>();
        let classes = short.iter().map(future).collect::<HashSet<_>>().len();
        prop_assert!(states == classes || states > classes.max(5), "{}: {} states, {} classes", pattern, states, classes);
    }

    #[test]
    fn any_text_is_a_working_task_or_an_error(first: u8, text in "([0-9]{1,2}|0\\.[0-9]|-1|state|train|\\[|\\]|,|\n|\n| |a|\\*|S3){0,12}") {
        parsers::options(&[&[first], text.as_bytes()].concat());
        parsers::machine(text.as_bytes());
        parsers::pattern(text.as_bytes());
    }
}
