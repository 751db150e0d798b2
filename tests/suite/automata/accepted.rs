//! Accepted and rejected strings, as `docs/stream.md` gives them.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use seqmill::{Task, json};
use seqmill_tests::model::stream::{Stream, threshold};
use seqmill_tests::seeded;

const SEED: u64 = 5;

#[derive(Debug)]
struct Machine {
    moves: Vec<Vec<usize>>,
    start: usize,
    accepting: Vec<bool>,
}

fn machines() -> impl Strategy<Value = Machine> {
    (2..6_usize, select(&[1, 2, 2, 3, 5])).prop_flat_map(|(states, tokens)| {
        (vec(vec(0..states, tokens), states), 0..states, vec(any::<bool>(), states))
            .prop_map(|(moves, start, accepting)| Machine { moves, start, accepting })
    })
}

impl Machine {
    /// For each length and state, how many strings lead from there to the wanted end.
    fn endings(&self, accepted: bool, longest: usize) -> Vec<Vec<f64>> {
        let mut endings = vec![Vec::from_iter(self.accepting.iter().map(|&end| f64::from(end == accepted)))];
        for shorter in 0..longest {
            let count = |moves: &Vec<usize>| moves.iter().map(|&next| endings[shorter][next]).sum();
            endings.push(self.moves.iter().map(count).collect());
        }
        endings
    }

    /// The tokens and states of one example, unless no string of its kind has any of the lengths.
    fn example(&self, share: f64, [shortest, longest]: [usize; 2], index: u64) -> Option<[Vec<i64>; 2]> {
        let open = |purpose| Stream::open(SEED, index, [purpose, longest as u32, 0, 0]);
        let mut stream = open(0);
        let endings = self.endings(stream.happens(threshold(share)), longest);
        let lengths =
            Vec::from_iter((shortest..=longest).filter(|&length| endings[length][self.start] > 0.0));
        let length = *lengths.get(open(1).below(lengths.len().max(1) as u64) as usize)?;
        let (mut state, mut tokens, mut states) = (self.start, Vec::new(), Vec::new());
        for left in (0..length).rev() {
            let moves = &self.moves[state];
            let up_to = |token: usize| moves[..token].iter().map(|&next| endings[left][next]).sum::<f64>();
            let thresholds = (1..moves.len()).map(|token| threshold(up_to(token) / up_to(moves.len())));
            let token = stream.weighted(&Vec::from_iter(thresholds)) as usize;
            state = moves[token];
            tokens.push(token as i64);
            states.push(state as i64);
        }
        Some([tokens, states])
    }
}

proptest! {
    #![proptest_config(seeded(96))]
    #[test]
    fn the_kernel_draws_accepted_strings_as_the_model_does(
        machine in machines(),
        share in select(&[0.0, 0.3, 0.5, 1.0]),
        lengths in select(&[[1, 1], [1, 9], [20, 20], [3, 70], [140, 140], [100, 300]]),
        rows in select(&[1, 2, 3, 17, 37]),
    ) {
        let accepting = Vec::from_iter((0..machine.moves.len()).filter(|&state| machine.accepting[state]));
        let task = Task::from_config(json!({
            "name": "dfa",
            "machine": {"transitions": machine.moves, "start": machine.start, "accepting": accepting},
            "accepted": share, "min_length": lengths[0], "length": lengths[1], "seed": SEED,
        }));
        let lacks = |kind: f64| share != 1.0 - kind && machine.example(kind, lengths, 0).is_none();
        prop_assert_eq!(task.is_err(), accepting.is_empty() || lacks(0.0) || lacks(1.0));
        let Ok(task) = task else { return Ok(()) };
        let batch = task.batch::<i64>(0..rows).unwrap();
        for (row, (tokens, labels)) in batch.rows().enumerate() {
            prop_assert_eq!(machine.example(share, lengths, row as u64).unwrap(), [tokens, labels]);
            let padding = row * batch.width + tokens.len()..(row + 1) * batch.width;
            prop_assert!(padding.into_iter().all(|at| (batch.tokens[at], batch.labels[at]) == (0, -100)));
        }
    }
}
