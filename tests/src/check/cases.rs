//! Turns any bytes into a valid task, so that proptest and the fuzzer explore the same space.

use serde_json::{Value, json};

use crate::model::automata::{factorial, unrank};

pub const TASKS: [&str; 18] = [
    "parity",
    "gridworld",
    "abab",
    "add",
    "flipflop",
    "cyclic",
    "dihedral",
    "quaternion",
    "symmetric",
    "alternating",
    "permutation_reset",
    "group",
    "even_pairs",
    "cycle_navigation",
    "modular_arithmetic",
    "flipflop_lm",
    "dyck",
    "tomita",
];

/// A source of choices, which are all zero once it runs dry.
pub struct Choices<'a>(pub &'a [u8]);

impl Choices<'_> {
    pub fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    pub fn word(&mut self) -> u64 {
        u64::from_le_bytes([(); 8].map(|()| self.byte()))
    }

    pub fn one_of<T: Clone>(&mut self, options: &[T]) -> T {
        options[usize::from(self.byte()) % options.len()].clone()
    }

    /// Mostly small, but also at and near the limits of the integer types and of the range.
    pub fn between(&mut self, min: i64, max: i64) -> i64 {
        let edge = self.one_of(&[1 << 7, 1 << 8, 1 << 16, max]) + self.one_of(&[-2, -1, 0, 1]);
        let any = min + (self.word() % (max - min + 1) as u64) as i64;
        let small = min + i64::from(self.byte());
        self.one_of(&[min + any % 3, min + any % 8, min + any % 20, small, edge, any]).clamp(min, max)
    }

    fn probability(&mut self) -> f64 {
        let any = self.word() as f64 / u64::MAX as f64;
        self.one_of(&[0.5, 0.5, any, any, 0.0, 1.0])
    }

    /// A whole configuration of the named task.
    pub fn config(&mut self, name: &str) -> Value {
        let mut config = self.options(name);
        let (any, tile) = (1 + self.word() as i64 as u16 as i64 % 300, self.one_of(&[64, 128, 1024, 4096]));
        let near_tile = tile + self.one_of(&[-1, 0, 1, 5]);
        let mut length = self.one_of(&[1 + any % 9, 1 + any % 40, 1 + any % 70, any, any, near_tile]);
        if name == "flipflop_lm" {
            length = 4 + length / 2 * 2;
        }
        config["name"] = name.into();
        config["length"] = length.into();
        config["min_length"] = self.one_of(&[length, length, 1, 1 + any % length]).into();
        config["seed"] = self.word().into();
        config["epoch"] = self.one_of(&[0, 0, 1, u32::MAX]).into();
        config
    }

    fn options(&mut self, name: &str) -> Value {
        let (large, prob1) = (1 << 31, self.probability());
        let mut config = match name {
            "parity" => json!({"prob1": prob1}),
            "gridworld" => json!({"n": self.between(1, large), "prob1": prob1}),
            "abab" => json!({"prob_abab_pos_sample": self.probability(), "prob1": prob1}),
            "add" => json!({"n_addends": self.between(2, 31), "prob1": prob1}),
            "flipflop" => json!({"n": self.between(1, large - 1)}),
            "cyclic" => json!({"n": self.between(1, large), "n_actions": self.between(1, large)}),
            "dihedral" => json!({"n": self.between(1, large / 2)}),
            "symmetric" => {
                let n = self.between(2, 12);
                json!({"n": n, "n_actions": self.between(1, factorial(n).max(3))})
            }
            "alternating" => json!({"n": self.between(1, 12)}),
            "permutation_reset" => self.resets(),
            "group" => self.group(),
            "modular_arithmetic" => json!({"modulus": self.between(2, 1 << 16)}),
            "flipflop_lm" => json!({"p_ignore": prob1}),
            "dyck" => match self.byte() % 3 {
                0 => {
                    json!({"kinds": self.between(1, 14), "depth": self.between(1, 15), "label_type": "next_mask"})
                }
                1 => json!({"kinds": self.between(1, 2), "depth": self.between(1, 58)}),
                _ => json!({"kinds": self.between(1, 1 << 16), "depth": self.between(1, 3)}),
            },
            "tomita" => json!({"grammar": 1 + self.byte() % 7}),
            _ => json!({}),
        };
        let label_types: &[&str] = match name {
            "gridworld" => &["state", "parity", "boundary"],
            "abab" => &["state", "boundary"],
            "add" => &["state", "digit", "carry", "position"],
            "dihedral" => &["state", "toggle", "position", "positions"],
            "symmetric" | "alternating" => &["state", "first_chair"],
            "tomita" => &["accept", "state", "next_mask"],
            _ => return config,
        };
        config["label_type"] = self.one_of(label_types).into();
        config
    }

    fn resets(&mut self) -> Value {
        let (n, count) = (self.between(1, 12), self.between(1, 5));
        let generators: Vec<_> =
            (0..count).map(|_| unrank(n, (self.word() % factorial(n) as u64) as i64)).collect();
        let mut weights: Vec<_> = (0..count).map(|_| f64::from(self.byte() % 4)).collect();
        weights[usize::from(self.byte()) % count as usize] += 1.0;
        let shares: Vec<_> = weights.iter().map(|weight| weight / weights.iter().sum::<f64>()).collect();
        json!({"n": n, "generators": generators, "perm_probs": self.one_of(&[None, Some(shares)])})
    }

    fn group(&mut self) -> Value {
        match self.byte() % 5 {
            0 => json!({"group": format!("Z{}", self.between(1, 1 << 31))}),
            1 => json!({"group": format!("{}{}", self.one_of(&['S', 'A']), self.between(1, 12))}),
            2 => json!({"group": format!("S{}", self.between(1, 12)), "max_moved": self.between(0, 13)}),
            _ => {
                let count = self.between(2, 3);
                let factors: Vec<_> = (0..count)
                    .map(|_| format!("{}{}", self.one_of(&['Z', 'S', 'A']), self.between(1, 6)))
                    .collect();
                json!({"group": factors.join("_x_")})
            }
        }
    }
}
