//! The tokens of every task's examples, as `docs/stream.md` gives them.

use serde_json::Value;

use super::automata::{factorial, factors, generators, number, rank};
use super::stream::{Stream, bucket, threshold};

/// The tokens of example `index`.
pub fn tokens(config: &Value, index: u64) -> Vec<i64> {
    let buckets = match config["split"].as_str() {
        None => 0..100,
        Some("train") => 0..80,
        Some("validation") => 80..90,
        Some(_) => 90..100,
    };
    (0..)
        .map(|redraw| attempt(config, index, redraw))
        .find(|tokens| buckets.contains(&bucket(tokens)))
        .unwrap()
}

fn attempt(config: &Value, index: u64, redraw: u32) -> Vec<i64> {
    let get = |key, default| number(config, key, default);
    let chance = |key: &str, default| threshold(config[key].as_f64().unwrap_or(default));
    let (name, longest) = (config["name"].as_str().unwrap(), get("length", 20));
    let open = |purpose| {
        Stream::open(
            config["seed"].as_u64().unwrap(),
            index,
            [purpose, longest as u32, get("epoch", 0) as u32, redraw],
        )
    };
    let shortest = get("min_length", longest);
    let length = (shortest + open(1).below((longest - shortest + 1) as u64) as i64) as usize;

    let mut stream = open(0);
    let mut cues =
        matches!(name, "abab" | "permutation_reset").then(|| Stream::seeded([(); 4].map(|()| stream.word())));
    let uniform = |mut stream: Stream, k: i64, count| -> Vec<i64> {
        stream.uniform(k as u64, count).into_iter().map(|draw| draw as i64).collect()
    };
    let bits = |mut stream: Stream, k: i64| match chance("prob1", 0.5) {
        0x8000_0000 => uniform(stream, 1 << k, length),
        threshold => {
            (0..length).map(|_| (0..k).map(|j| i64::from(stream.happens(threshold)) << j).sum()).collect()
        }
    };
    match name {
        "abab" if cues.as_mut().unwrap().happens(chance("prob_abab_pos_sample", 0.25)) => {
            (0..length as i64).map(|position| position % 2).collect()
        }
        "parity" | "gridworld" | "abab" => bits(stream, 1),
        "add" => [bits(stream, get("n_addends", 2)), vec![0]].concat(),
        "flipflop" => uniform(stream, 2 * get("n", 2), length)
            .iter()
            .map(|draw| (draw - get("n", 2) + 1).max(0))
            .collect(),
        "cyclic" => uniform(stream, get("n_actions", 2), length),
        "dihedral" | "even_pairs" | "tomita" => uniform(stream, 2, length),
        "quaternion" => uniform(stream, 4, length),
        "symmetric" => uniform(stream, get("n_actions", 3), length),
        "alternating" => uniform(stream, (get("n", 5) - 1).max(1), length),
        "cycle_navigation" => uniform(stream, 3, length),
        "permutation_reset" => {
            let (order, mut cues) = (factorial(get("n", 5)), cues.unwrap());
            let given: Vec<f64> = serde_json::from_value(config["perm_probs"].clone()).unwrap_or_default();
            let mut tokens = if given.iter().all(|&p| p == given[0]) {
                uniform(stream, generators(config).len() as i64, length)
            } else {
                let share =
                    |count: usize| threshold(given[..count].iter().sum::<f64>() / given.iter().sum::<f64>());
                let thresholds: Vec<_> = (1..given.len()).map(share).collect();
                (0..length).map(|_| stream.weighted(&thresholds) as i64).collect()
            };
            tokens.iter_mut().for_each(|token| *token += order);
            let gaps: Vec<usize> =
                (0..31).map(|power| 1 << power).filter(|&gap| gap == 1 || gap < longest as usize).collect();
            let mut position = 0;
            while position < length {
                tokens[position] = cues.below(order as u64) as i64;
                position += gaps[cues.below(gaps.len() as u64) as usize];
            }
            tokens
        }
        "group" => match (&factors(config)[..], config["max_moved"].as_i64()) {
            (&[(_, n, _)], Some(most)) if most < n => {
                let count =
                    (0..=most).map(|moved| subsets(n, moved).len() as i64 * derangements(moved)).sum();
                uniform(stream, count, length).into_iter().map(|draw| few_moved(n, draw)).collect()
            }
            (factors, _) => uniform(stream, factors.iter().map(|factor| factor.2).product(), length),
        },
        "modular_arithmetic" => {
            let m = get("modulus", 5);
            let draws = uniform(stream, 3 * m, length - (1 - length % 2)).into_iter().enumerate();
            draws.map(|(position, draw)| if position % 2 == 0 { draw / 3 } else { m + draw % 3 }).collect()
        }
        "flipflop_lm" => {
            let write = (1 << 31) - u64::from(chance("p_ignore", 0.8)).div_ceil(2);
            let thresholds =
                [write, 2 * write, write + (1 << 31)].map(|threshold| threshold.min(u32::MAX.into()) as u32);
            let (pairs, mut tokens, mut memory) = ((length / 2).max(2), Vec::new(), 0);
            for pair in 0..pairs {
                let (drawn, bit) =
                    (stream.weighted(&thresholds).min(2) as i64, 3 + stream.weighted(&thresholds) as i64 % 2);
                let instruction = if pair == 0 {
                    0
                } else if pair == pairs - 1 {
                    1
                } else {
                    drawn
                };
                memory = if instruction == 0 { bit } else { memory };
                tokens.extend([instruction, if instruction == 1 { memory } else { bit }]);
            }
            tokens
        }
        "dyck" => {
            let (k, mut stack) = (get("kinds", 2), Vec::new());
            let token = |draw: i64| {
                if stack.len() as i64 == get("depth", 3) || !stack.is_empty() && draw >= k {
                    return k + stack.pop().unwrap();
                }
                stack.push(draw % k);
                draw % k
            };
            uniform(stream, 2 * k, length).into_iter().map(token).collect()
        }
        other => panic!("the model has no task {other}"),
    }
}

/// The subsets of a size, by their bit masks in rising order.
fn subsets(n: i64, size: i64) -> Vec<u32> {
    (0u32..1 << n).filter(|mask| i64::from(mask.count_ones()) == size).collect()
}

fn derangements(n: i64) -> i64 {
    if n < 2 { 1 - n } else { (n - 1) * (derangements(n - 1) + derangements(n - 2)) }
}

fn few_moved(n: i64, mut draw: i64) -> i64 {
    let mut moved = 0;
    while draw >= subsets(n, moved).len() as i64 * derangements(moved) {
        draw -= subsets(n, moved).len() as i64 * derangements(moved);
        moved += 1;
    }
    let (mask, mut way) =
        (subsets(n, moved)[(draw / derangements(moved)) as usize], draw % derangements(moved));
    let mut items: Vec<usize> = (0..n as usize).filter(|item| mask >> item & 1 == 1).collect();
    let mut p: Vec<i64> = (0..n).collect();
    while !items.is_empty() {
        let first = items.remove(0);
        let (others, partner) = (items.len() as i64, way as usize % items.len());
        p.swap(first, items[partner]);
        way /= others;
        if way < derangements(others - 1) {
            items.remove(partner);
        } else {
            way -= derangements(others - 1);
        }
    }
    rank(&p)
}
