//! The labels of every task. A configuration is a JSON object, and absent keys take their defaults.

use serde_json::Value;

pub const IGNORED: i64 = -100;

pub fn number(config: &Value, key: &str, default: i64) -> i64 {
    config[key].as_i64().unwrap_or(default)
}

pub fn factorial(n: i64) -> i64 {
    (1..=n).product()
}

pub fn rank(p: &[i64]) -> i64 {
    let smaller_later = |i: usize| p[i..].iter().filter(|&&later| later < p[i]).count() as i64;
    (0..p.len()).map(|i| factorial((p.len() - 1 - i) as i64) * smaller_later(i)).sum()
}

pub fn unrank(n: i64, mut rank: i64) -> Vec<i64> {
    let mut unused: Vec<i64> = (0..n).collect();
    let mut p = Vec::new();
    for left in (0..n).rev() {
        p.push(unused.remove((rank / factorial(left)) as usize));
        rank %= factorial(left);
    }
    p
}

fn compose(a: &[i64], b: &[i64]) -> Vec<i64> {
    b.iter().map(|&i| a[i as usize]).collect()
}

fn rotation(n: i64) -> Vec<i64> {
    (0..n).map(|i| (i + 1) % n).collect()
}

fn swap(n: i64) -> Vec<i64> {
    (0..n).map(|i| if i < 2 && n > 1 { 1 - i } else { i }).collect()
}

pub fn generators(config: &Value) -> Vec<Vec<i64>> {
    let n = number(config, "n", 5);
    let items = |generator: &Value| match generator {
        Value::String(digits) => digits.bytes().map(|digit| i64::from(digit - b'0')).collect(),
        list => serde_json::from_value(list.clone()).unwrap(),
    };
    config["generators"]
        .as_array()
        .map_or(vec![rotation(n), swap(n)], |list| list.iter().map(items).collect())
}

/// Each factor's family, degree and order.
pub fn factors(config: &Value) -> Vec<(char, i64, i64)> {
    let factor = |name: &str| match (name.chars().next().unwrap(), name[1..].parse().unwrap()) {
        ('Z', n) => ('Z', n, n),
        ('S', n) => ('S', n, factorial(n)),
        (_, n) => ('A', n, (factorial(n) / 2).max(1)),
    };
    config["group"].as_str().unwrap_or("S5").split("_x_").map(factor).collect()
}

fn multiply(factors: &[(char, i64, i64)], a: i64, b: i64) -> i64 {
    let Some((&(family, n, order), rest)) = factors.split_last() else { return 0 };
    let is_even =
        |p: &Vec<i64>| (0..p.len()).flat_map(|i| (0..i).filter(move |&j| p[j] > p[i])).count() % 2 == 0;
    let even = |id| (2 * id..).map(|rank| unrank(n, rank)).find(is_even).unwrap();
    let last = match family {
        'Z' => (a % order + b % order) % n,
        'S' => rank(&compose(&unrank(n, a % order), &unrank(n, b % order))),
        _ => rank(&compose(&even(a % order), &even(b % order))) / 2,
    };
    multiply(rest, a / order, b / order) * order + last
}

/// The moves and the accepting states.
pub fn tomita(grammar: i64) -> (Vec<[usize; 2]>, Vec<usize>) {
    match grammar {
        1 => (vec![[1, 0], [1, 1]], vec![0]),
        2 => (vec![[2, 1], [0, 2], [2, 2]], vec![0]),
        3 => (vec![[0, 1], [3, 0], [3, 1], [2, 4], [4, 4]], vec![0, 1, 2]),
        4 => (vec![[1, 0], [2, 0], [3, 0], [3, 3]], vec![0, 1, 2]),
        5 => (vec![[1, 2], [0, 3], [3, 0], [2, 1]], vec![0]),
        6 => (vec![[1, 2], [2, 0], [0, 1]], vec![0]),
        _ => (vec![[0, 1], [2, 1], [2, 3], [4, 3], [4, 4]], vec![0, 1, 2, 3]),
    }
}

/// The value of an expression, by its terms.
fn evaluate(tokens: &[i64], m: i64) -> i64 {
    let mut terms = vec![tokens[0]];
    for pair in tokens[1..].chunks(2) {
        match pair[0] - m {
            0 => terms.push(pair[1]),
            1 => terms.push(-pair[1]),
            _ => *terms.last_mut().unwrap() = terms.last().unwrap() * pair[1] % m,
        }
    }
    terms.iter().sum::<i64>().rem_euclid(m)
}

/// The labels of `tokens`, or the position of the first token that the task does not allow.
pub fn labels(config: &Value, tokens: &[i64]) -> Result<Vec<i64>, usize> {
    let mut label = machine(config);
    let checked = |at: usize| if tokens[at] < 0 { None } else { label(&tokens[..=at], tokens[at]) }.ok_or(at);
    (0..tokens.len()).map(checked).collect()
}

/// Takes the prefix and its last token, and gives its label.
type Machine<'a> = Box<dyn FnMut(&[i64], i64) -> Option<i64> + 'a>;

fn machine(config: &Value) -> Machine<'_> {
    let kind = config["label_type"].as_str().unwrap_or("");
    let get = |key, default| number(config, key, default);
    let mut state = 0;
    match config["name"].as_str().unwrap() {
        "parity" => Box::new(move |_, x| {
            state = (state + (x < 2).then_some(x)?) % 2;
            Some(state)
        }),
        "gridworld" => Box::new(move |_, x| {
            let n = get("n", 9);
            state = (state + [-1, 1].get(x as usize)?).clamp(0, n - 1);
            Some(match kind {
                "parity" => state % 2,
                "boundary" => i64::from(state == 0 || state == n - 1),
                _ => state,
            })
        }),
        "abab" => Box::new(move |prefix, x| {
            let at = prefix.len() as i64 - 1;
            state = if state == 4 || (x < 2).then_some(x)? != at % 2 { 4 } else { at % 4 };
            (x < 2).then_some(if kind == "boundary" { i64::from(state == 3) } else { state })
        }),
        "add" => Box::new(move |_, x| {
            let k = get("n_addends", 2);
            let total = (0..k).map(|j| x >> j & 1).sum::<i64>() + state;
            state = total / k;
            (x < 1 << k).then_some(match kind {
                "digit" => total % k,
                "carry" | "position" => state,
                _ => total,
            })
        }),
        "flipflop" => Box::new(move |_, x| {
            state = if x == 0 { state } else { x };
            (x <= get("n", 2)).then_some(state)
        }),
        "cyclic" => Box::new(move |_, x| {
            state = (state + (x < get("n_actions", 2)).then_some(x)?) % get("n", 5);
            Some(state)
        }),
        "dihedral" => {
            let (n, mut direction) = (get("n", 4), 0);
            Box::new(move |_, x| {
                match x {
                    0 => direction = 1 - direction,
                    1 => state = (state + 1 - 2 * direction).rem_euclid(n),
                    _ => return None,
                }
                Some(match kind {
                    "toggle" => direction,
                    "position" | "positions" => state,
                    _ => n * direction + state,
                })
            })
        }
        "quaternion" => {
            let mut q = [1, 0, 0, 0];
            Box::new(move |_, x| {
                let [a, b, c, d] = q;
                q = *[[a, b, c, d], [-b, a, d, -c], [-c, -d, a, b], [-d, c, -b, a]].get(x as usize)?;
                let unit = q.iter().position(|&part| part != 0)?;
                Some(unit as i64 + if q[unit] < 0 { 4 } else { 0 })
            })
        }
        name @ ("symmetric" | "alternating" | "permutation_reset") => permutations(name, config, kind),
        name => field(name, config, kind),
    }
}

fn permutations<'a>(name: &'a str, config: &'a Value, kind: &'a str) -> Machine<'a> {
    let (n, actions) = (number(config, "n", 5), number(config, "n_actions", 3));
    let mut s = unrank(n, 0);
    Box::new(move |_, x| {
        s = match (name, x) {
            ("permutation_reset", _) if x < factorial(n) => unrank(n, x),
            ("permutation_reset", _) => compose(generators(config).get((x - factorial(n)) as usize)?, &s),
            (_, 0) => s.clone(),
            ("symmetric", _) if x >= actions => return None,
            ("symmetric", 1) => compose(&s, &rotation(n)),
            ("symmetric", _) if actions == 3 => compose(&s, &swap(n)),
            ("symmetric", _) => compose(&s, &unrank(n, if x - 1 < rank(&rotation(n)) { x - 1 } else { x })),
            _ if x > n - 2 => return None,
            _ => {
                let mut g = unrank(n, 0);
                (g[0], g[1], g[x as usize + 1]) = (1, x + 1, 0);
                compose(&s, &g)
            }
        };
        Some(if kind == "first_chair" { s[0] } else { rank(&s) / if name == "alternating" { 2 } else { 1 } })
    })
}

fn field<'a>(name: &str, config: &'a Value, kind: &'a str) -> Machine<'a> {
    let get = |key, default| number(config, key, default);
    let mut state = 0;
    match name {
        "group" => {
            let factors = factors(config);
            Box::new(move |_, x| {
                let moved =
                    || unrank(factors[0].1, x).into_iter().zip(0..).filter(|(a, b)| a != b).count() as i64;
                let too_many = |most| moved() > most;
                if x >= factors.iter().map(|factor| factor.2).product()
                    || config["max_moved"].as_i64().is_some_and(too_many)
                {
                    return None;
                }
                state = multiply(&factors, state, x);
                Some(state)
            })
        }
        "even_pairs" => Box::new(|prefix, x| (x < 2).then_some(i64::from(x != prefix[0]))),
        "cycle_navigation" => Box::new(move |_, x| {
            state += [-1, 0, 1].get(x as usize)?;
            Some(state.rem_euclid(5))
        }),
        "modular_arithmetic" => Box::new(move |prefix, x| match (prefix.len() % 2, get("modulus", 5)) {
            (1, m) => (x < m).then(|| evaluate(prefix, m)),
            (_, m) => (m..m + 3).contains(&x).then_some(IGNORED),
        }),
        "flipflop_lm" => Box::new(move |prefix, x| match (prefix.len() % 2, prefix) {
            (_, [first]) => (*first == 0).then_some(IGNORED),
            (1, _) => (x < 3).then_some(if x == 1 { state } else { IGNORED }),
            (_, [.., 1, _]) => (x == state).then_some(IGNORED),
            _ => {
                state = if prefix[prefix.len() - 2] == 0 { x } else { state };
                (x == 3 || x == 4).then_some(IGNORED)
            }
        }),
        "dyck" => {
            let (k, depth, mut stack) = (get("kinds", 2), get("depth", 3) as usize, Vec::new());
            Box::new(move |_, x| {
                match x < k {
                    true if stack.len() < depth => stack.push(x),
                    false if stack.pop() == Some(x - k) => {}
                    _ => return None,
                }
                if kind != "next_mask" {
                    return Some(stack.len() as i64);
                }
                let openers = (0..k).filter(|_| stack.len() < depth);
                Some(
                    openers
                        .chain([stack.last().map_or(2 * k + 1, |top| k + top)])
                        .map(|token| 1 << token)
                        .sum(),
                )
            })
        }
        "tomita" => {
            let (moves, accepting) = tomita(get("grammar", 1));
            Box::new(move |_, x| {
                state = *moves[state as usize].get(x as usize)? as i64;
                // Any string that leads to acceptance has a prefix of at most five tokens that does.
                let alive = |from: usize| {
                    (0..32).any(|bits| {
                        (0..5)
                            .scan(from, |at, i| Some(std::mem::replace(at, moves[*at][bits >> i & 1])))
                            .any(|at| accepting.contains(&at))
                    })
                };
                Some(match kind {
                    "state" => state,
                    "next_mask" => (0..2)
                        .filter(|&token| alive(moves[state as usize][token]))
                        .map(|token| 1 << token)
                        .sum(),
                    _ => i64::from(accepting.contains(&(state as usize))),
                })
            })
        }
        other => panic!("the model has no task {other}"),
    }
}
