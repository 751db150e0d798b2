//! The kernel, the stepping loop and the model give the same rows.

use std::collections::HashSet;

use proptest::prelude::*;
use seqmill::tasks::{Batch, Rows};
use seqmill::{Task, json};
use seqmill_core::automata::{Automaton, Cues, Examples, IGNORED, Law, Lengths};
use seqmill_core::random::Chance;
use seqmill_tests::check::automata::{SMALL_TABLES, rows_agree, task};
use seqmill_tests::check::cases::{Choices, TASKS};
use seqmill_tests::model::inverse::address_of;
use seqmill_tests::seeded;

macro_rules! kernel_equals_model {
    ($($name:ident)*) => {
        mod kernel_equals_model {
            use super::*;
            proptest! {
                #![proptest_config(seeded(48))]
                $(#[test]
                fn $name(bytes in prop::collection::vec(any::<u8>(), 200)) {
                    task(stringify!($name), Choices(&bytes));
                })*
            }
        }
    };
}

kernel_equals_model! {
    parity gridworld abab add flipflop cyclic dihedral quaternion symmetric alternating permutation_reset
    group even_pairs cycle_navigation modular_arithmetic flipflop_lm dyck tomita
}

#[test]
fn kernel_equals_model_on_the_defaults_at_awkward_shapes() {
    for name in TASKS {
        for (length, rows) in [(20, 35), (130, 19), (2052, 1)] {
            rows_agree(&json!({"name": name, "length": length, "seed": 3}), (0..rows).into(), SMALL_TABLES);
        }
    }
}

#[test]
fn kernel_equals_model_across_many_tiles() {
    for (name, length, rows) in
        [("parity", 70_001, 1), ("parity", 4200, 17), ("abab", 17_000, 2), ("add", 8192, 1)]
    {
        rows_agree(&json!({"name": name, "length": length, "seed": 1}), (0..rows).into(), SMALL_TABLES);
    }
}

#[test]
fn kernel_equals_model_on_large_groups() {
    let groups =
        ["S5", "A6", "S6_x_Z7", "Z3_x_A5_x_S8", "A9_x_S4", "Z2_x_Z1073741824", "Z1_x_Z715827882_x_Z3"];
    let others = [
        json!({"name": "group", "group": "S9", "max_moved": 3}),
        json!({"name": "permutation_reset", "n": 7, "generators": [[1, 2, 3, 4, 5, 6, 0], [1, 0, 2, 3, 4, 5, 6]]}),
    ];
    for mut config in groups.map(|group| json!({"name": "group", "group": group})).into_iter().chain(others) {
        for (length, rows) in [(300, 18), (2100, 1)] {
            for (key, value) in [("length", length), ("min_length", length - 40), ("seed", 4)] {
                config[key] = value.into();
            }
            rows_agree(&config, (0..rows).into(), u64::MAX);
        }
    }
}

#[test]
fn kernel_equals_model_on_every_reset_of_a_large_table() {
    let config = json!({"name": "permutation_reset", "n": 6, "length": 8, "seed": 5});
    let rows = rows_agree(&config, (0..4000).into(), u64::MAX);
    let tokens: HashSet<_> = rows.iter().flat_map(|(tokens, _)| tokens).collect();
    assert_eq!(tokens.len(), 720 + 2);
}

#[test]
fn kernel_equals_model_where_the_key_gives_a_state_of_zero() {
    // Running the cipher backwards from zero, under the key of length 20, gives this seed and index.
    let (seed, index) = address_of([0; 4], [0, 20, 0, 0]);
    rows_agree(&json!({"name": "parity", "seed": seed}), (index - 2..index + 3).into(), SMALL_TABLES);
}

#[test]
fn kernel_equals_model_in_each_split() {
    for (name, split) in
        [("parity", "train"), ("add", "validation"), ("permutation_reset", "test"), ("dyck", "train")]
    {
        for (length, min_length) in [(24, 24), (700, 10)] {
            let config =
                json!({"name": name, "length": length, "min_length": min_length, "split": split, "seed": 9});
            rows_agree(&config, (5..75).into(), SMALL_TABLES);
        }
    }
}

#[test]
fn threads_change_nothing() {
    let task =
        Task::from_config(json!({"name": "dihedral", "length": 301, "min_length": 7, "seed": 2})).unwrap();
    let alone = task.batch::<u8>(10..7010).unwrap();
    for threads in [2, 3, 7] {
        let mut batch = Batch::default();
        task.refill(&mut batch, 10..7010, threads).unwrap();
        assert!(batch == alone, "{threads} threads");
    }
}

#[test]
fn a_wider_pitch_leaves_the_gaps_alone_and_short_buffers_are_refused() {
    let task = Task::from_config(json!({"name": "cyclic", "length": 9, "min_length": 2, "seed": 2})).unwrap();
    let (mut tokens, mut labels, mut lengths) = ([77i32; 20 * 12 - 3], [77; 20 * 12 - 3], [0; 20]);
    let rows = Rows { tokens: &mut tokens, labels: &mut labels, lengths: &mut lengths, pitch: 12, pad: 5 };
    task.fill(rows, &|row| row as u64, 1).unwrap();
    for (row, (expected, _)) in tokens.chunks(12).zip(task.batch::<i32>(0..20).unwrap().rows()) {
        let padded = expected.iter().copied().chain([5; 9]).take(9).chain([77; 3]);
        assert!(row.iter().copied().eq(padded.take(row.len())));
    }
    let rows =
        Rows { tokens: &mut tokens[1..], labels: &mut labels, lengths: &mut lengths, pitch: 12, pad: 5 };
    assert!(task.fill(rows, &|row| row as u64, 1).unwrap_err().to_string().contains("too small"));
}

/// A user's automaton: any table, under any law and cues.
#[derive(Clone, Debug)]
struct Custom {
    next: Vec<u8>,
    outcomes: u32,
    thresholds: Option<Vec<Chance>>,
    cues: Cues,
    ignored: u8,
}

impl Automaton for Custom {
    type State = u8;
    fn n_tokens(&self) -> u32 {
        self.outcomes.max(self.cues.outcomes())
    }
    fn n_labels(&self) -> u32 {
        20
    }
    fn start(&self) -> u8 {
        0
    }
    fn step(&self, state: u8, token: u32) -> u8 {
        self.next[(usize::from(state) * self.n_tokens() as usize + token as usize) % self.next.len()]
    }
    fn label(&self, state: u8) -> u32 {
        if state == self.ignored { IGNORED } else { state.into() }
    }
    fn law(&self) -> Law<'_> {
        self.thresholds.as_deref().map_or(Law::Uniform(self.outcomes), Law::Weighted)
    }
    fn cues(&self) -> Cues {
        self.cues
    }
}

fn custom() -> impl Strategy<Value = Custom> {
    let next = prop_oneof![Just(2u8), 1..20u8].prop_flat_map(|states| prop::collection::vec(0..states, 64));
    let cues = prop_oneof![
        3 => Just(Cues::None),
        1 => (1..40u32, 0..3u32).prop_map(|(distance, draw)| Cues::FromEnd { distance, draw }),
        1 => Just(Cues::Alternating(Chance::HALF)),
        1 => (0..3u32, 1..5u32).prop_map(|(first, count)| Cues::Resets { first, count }),
    ];
    let outcomes = prop_oneof![Just(2u32), 1..6u32, 1..40u32];
    (next, outcomes, any::<Option<u32>>(), cues, 0..40u8).prop_map(
        |(next, outcomes, weights, cues, ignored)| {
            let thresholds = weights.map(|step| (1..outcomes).map(|j| Chance(step / outcomes * j)).collect());
            Custom { next, outcomes, thresholds, cues, ignored }
        },
    )
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn kernel_equals_stepping_for_a_custom_automaton(
        automaton in custom(), length in 1..200u32, ragged: bool, rows in 0..36u64, seed: u64,
    ) {
        let examples = Examples::new(seed, Lengths::between(if ragged { 1 } else { length }, length).unwrap());
        let task = Task::new(automaton.clone(), examples);
        task.expect(u64::MAX);
        for ((tokens, labels), index) in task.batch::<i32>(0..rows).unwrap().rows().zip(0..) {
            let (mut stepped_tokens, mut stepped_labels) = (vec![0; 200], vec![0; 200]);
            let length = examples.steps(&automaton, index).fill(&mut stepped_tokens, &mut stepped_labels).unwrap();
            prop_assert_eq!((tokens, labels), (&stepped_tokens[..length], &stepped_labels[..length]));
        }
    }
}
