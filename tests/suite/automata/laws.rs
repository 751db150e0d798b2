//! Chi-square tests of every input law.

use seqmill::json;
use seqmill_tests::assert_follows;
use seqmill_tests::model::automata::unrank;
use serde_json::Value;

use crate::{inputs, task};

const ROWS: u64 = 20_000;

#[track_caller]
fn follows(cells: impl Iterator<Item = i64>, probabilities: &[f64], what: impl std::fmt::Display) {
    let mut counts = vec![0; probabilities.len()];
    cells.for_each(|cell| counts[cell as usize] += 1);
    assert_follows(&counts, probabilities, &what.to_string());
}

fn uniform(count: usize) -> Vec<f64> {
    vec![1.0 / count as f64; count]
}

fn bits(count: u32, p: f64) -> Vec<f64> {
    let of =
        |token: u32| p.powi(token.count_ones() as i32) * (1.0 - p).powi((count - token.count_ones()) as i32);
    (0..1 << count).map(of).collect()
}

fn number(tokens: &[i64], base: i64) -> i64 {
    tokens.iter().fold(0, |number, token| number * base + token)
}

/// Tests single tokens overall and by position, pairs of neighbours, and one position in consecutive examples.
fn independent(mut config: Value, law: &[f64]) {
    config["length"] = 36.into();
    let (rows, size) = (inputs(&task(config.clone()), ROWS), law.len() as i64);
    let pairs: Vec<_> = law.iter().flat_map(|a| law.iter().map(move |b| a * b)).collect();
    follows(rows.iter().flat_map(|row| row[..36].iter().copied()), law, &config);
    for position in 0..36 {
        follows(rows.iter().map(|row| row[position]), law, format!("{config} at {position}"));
    }
    for offset in [0, 1] {
        follows(
            rows.iter().flat_map(|row| row[offset..36].chunks_exact(2)).map(|pair| number(pair, size)),
            &pairs,
            &config,
        );
    }
    follows(rows.chunks(2).map(|two| two[0][0] * size + two[1][0]), &pairs, &config);
}

#[test]
fn independent_tokens() {
    for name in ["parity", "gridworld", "dihedral", "cyclic", "even_pairs", "tomita"] {
        independent(json!({"name": name}), &uniform(2));
    }
    for prob1 in [0.0, 0.3, 0.99, 1.0] {
        independent(json!({"name": "parity", "prob1": prob1}), &bits(1, prob1));
        independent(json!({"name": "gridworld", "prob1": prob1}), &bits(1, prob1));
        independent(json!({"name": "add", "n_addends": 3, "prob1": prob1}), &bits(3, prob1));
    }
    independent(json!({"name": "add"}), &uniform(4));
    independent(json!({"name": "quaternion"}), &uniform(4));
    independent(json!({"name": "cycle_navigation"}), &uniform(3));
    independent(json!({"name": "cyclic", "n_actions": 13}), &uniform(13));
    independent(json!({"name": "symmetric"}), &uniform(3));
    independent(json!({"name": "symmetric", "n_actions": 120}), &uniform(120));
    independent(json!({"name": "alternating", "n": 6}), &uniform(5));
    independent(json!({"name": "group", "group": "A4_x_Z5"}), &uniform(60));
    independent(json!({"name": "flipflop", "n": 3}), &[0.5, 1.0 / 6.0, 1.0 / 6.0, 1.0 / 6.0]);
}

#[test]
fn an_alphabet_that_needs_wide_draws_is_uniform_at_both_ends() {
    // One word would give a third of these tokens half as much probability again as the rest.
    let rows = inputs(&task(json!({"name": "cyclic", "n_actions": 3 << 29})), ROWS);
    follows(rows.iter().flatten().map(|token| token % 12), &uniform(12), "low digits");
    follows(rows.iter().flatten().map(|token| token >> 24), &uniform(96), "high digits");
}

#[test]
fn few_moved_permutations_are_uniform() {
    for (n, most) in [(5, 2), (5, 3), (6, 5)] {
        let allowed =
            |rank| unrank(n, rank).into_iter().zip(0..).filter(|(item, place)| item != place).count() <= most;
        let task = task(json!({"name": "group", "group": format!("S{n}"), "max_moved": most}));
        let allowed: Vec<_> = (0..task.n_labels()).map(|rank| f64::from(allowed(rank.into()))).collect();
        let law: Vec<_> = allowed.iter().map(|weight| weight / allowed.iter().sum::<f64>()).collect();
        follows(inputs(&task, ROWS).into_iter().flatten(), &law, format!("S{n} {most}"));
        assert_eq!(law.iter().rposition(|&p| p > 0.0), Some(task.n_tokens() as usize - 1));
    }
}

#[test]
fn lengths_are_uniform_and_independent_of_the_tokens() {
    let rows = inputs(&task(json!({"name": "parity", "random_length": 1})), ROWS);
    follows(rows.iter().map(|row| (row.len() as i64 - 1) * 2 + row[0]), &uniform(40), "parity");
    let rows = inputs(&task(json!({"name": "add", "length": 9, "min_length": 3})), ROWS);
    follows(rows.iter().map(|row| row.len() as i64 - 4), &uniform(7), "add");
    assert!(rows.iter().all(|row| row.last() == Some(&0)));
}

#[test]
fn abab_tosses_one_coin_for_each_example() {
    for (q, p) in [(0.25, 0.5), (0.6, 0.3), (0.0, 0.5), (1.0, 0.5)] {
        let config = json!({"name": "abab", "length": 4, "prob_abab_pos_sample": q, "prob1": p});
        let mut law: Vec<_> = bits(4, p).iter().map(|string| (1.0 - q) * string).collect();
        law[0b0101] += q;
        follows(inputs(&task(config.clone()), ROWS).iter().map(|row| number(row, 2)), &law, config);
    }
}

#[test]
fn resets_follow_their_gaps() {
    for (length, gaps) in [(2, 1), (4, 2), (5, 3), (16, 4), (20, 5), (300, 9)] {
        let config = json!({"name": "permutation_reset", "n": 3, "length": length, "perm_probs": [0.2, 0.8]});
        let rows = inputs(&task(config.clone()), ROWS / 4);
        let first_gap = |row: &Vec<i64>| row[1..].iter().position(|&token| token < 6).unwrap() as i64 + 1;
        let law: Vec<_> =
            (0..length).map(|gap: u32| f64::from(gap.is_power_of_two()) / f64::from(gaps)).collect();
        follows(rows.iter().map(first_gap), &law, &config);

        let mut chances = vec![1.0];
        for position in 1..length as usize {
            let earlier =
                (0..gaps).filter_map(|power| position.checked_sub(1 << power)).map(|at| chances[at]);
            chances.push(earlier.sum::<f64>() / f64::from(gaps));
        }
        for (position, reset) in chances.into_iter().enumerate() {
            let law = [vec![reset / 6.0; 6], vec![0.2 * (1.0 - reset), 0.8 * (1.0 - reset)]].concat();
            follows(rows.iter().map(|row| row[position]), &law, format!("{config} at {position}"));
        }
    }
}

#[test]
fn expressions_are_uniform() {
    let rows = inputs(&task(json!({"name": "modular_arithmetic", "length": 4})), ROWS);
    assert!(rows.iter().all(|row| row.len() == 3));
    follows(rows.iter().map(|row| (row[0] * 3 + row[1] - 5) * 5 + row[2]), &uniform(75), "expressions");
}

#[test]
fn flipflop_lm_follows_its_instructions() {
    for p in [0.0, 0.1, 0.8, 1.0] {
        let rows = inputs(&task(json!({"name": "flipflop_lm", "length": 6, "p_ignore": p})), ROWS);
        assert!(rows.iter().all(|row| (row[0], row[4]) == (0, 1)));
        // The cells are the second instruction, the first bit and the second.
        let (write, ignore) = ((1.0 - p) / 8.0, p / 4.0);
        let law = [[write; 4], [2.0 * write, 0.0, 0.0, 2.0 * write], [ignore; 4]].concat();
        follows(rows.iter().map(|row| row[2] * 4 + (row[1] - 3) * 2 + row[3] - 3), &law, p);
    }
}

#[test]
fn dyck_closes_half_of_the_time() {
    let probability = |string: i64| {
        let mut stack = Vec::new();
        let steps = (0..4).rev().map(|place| string / 6i64.pow(place) % 6).map(|token| {
            let close = [0.0, 0.5, 1.0].get(stack.len()).copied().unwrap_or(0.0);
            if token < 3 {
                stack.push(token);
                return (1.0 - close) / 3.0;
            }
            f64::from(stack.pop() == Some(token - 3)) * close
        });
        steps.product()
    };
    let rows = inputs(&task(json!({"name": "dyck", "kinds": 3, "depth": 2, "length": 4})), ROWS);
    follows(rows.iter().map(|row| number(row, 6)), &(0..1296).map(probability).collect::<Vec<_>>(), "dyck");
}

#[test]
fn accepted_and_rejected_strings_are_each_uniform() {
    for (grammar, share) in [(3, 0.5), (4, 0.2), (5, 1.0), (7, 0.0)] {
        let all = task(json!({"name": "tomita", "grammar": grammar, "length": 8, "all": true}));
        let accepted: Vec<_> =
            all.batch::<u8>(0..256).unwrap().rows().map(|(_, labels)| labels[7] == 1).collect();
        let count = accepted.iter().filter(|&&accepted| accepted).count() as f64;
        let law: Vec<_> = accepted
            .iter()
            .map(|&accepted| if accepted { share / count } else { (1.0 - share) / (256.0 - count) })
            .collect();
        let config = json!({"name": "tomita", "grammar": grammar, "length": 8, "accepted": share});
        follows(inputs(&task(config.clone()), ROWS).iter().map(|row| number(row, 2)), &law, config);
    }
}

#[test]
fn splits_take_their_shares() {
    let count = |split, shares| {
        task(json!({"length": 14, "all": true, "split": split, "split_shares": shares})).count().unwrap()
    };
    assert_follows(
        &["train", "validation", "test"].map(|split| count(split, None)),
        &[0.8, 0.1, 0.1],
        "default",
    );
    assert_follows(
        &["train", "validation", "test"].map(|split| count(split, Some("50,1,49"))),
        &[0.5, 0.01, 0.49],
        "given",
    );
}
