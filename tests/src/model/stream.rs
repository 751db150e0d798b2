//! The addressed stream and its draws, as `docs/stream.md` gives them.

pub struct Stream {
    state: [u32; 4],
}

impl Stream {
    /// `key` is the purpose, length, epoch and redraw number.
    pub fn open(seed: u64, index: u64, key: [u32; 4]) -> Self {
        let rotations = [(10, 26), (11, 21), (13, 27), (23, 5), (6, 20), (17, 11), (25, 10), (18, 20)];
        let keys = [key[0], key[1], key[2], key[3], 0x1BD11BDA ^ key[0] ^ key[1] ^ key[2] ^ key[3]];
        let mut x = [index as u32, (index >> 32) as u32, seed as u32, (seed >> 32) as u32];
        for round in 0..13 {
            if round % 4 == 0 {
                for i in 0..4 {
                    x[i] = x[i].wrapping_add(keys[(round / 4 + i) % 5]);
                }
                x[3] = x[3].wrapping_add(round as u32 / 4);
            }
            let (p, q) = if round % 2 == 0 { (1, 3) } else { (3, 1) };
            x[0] = x[0].wrapping_add(x[p]);
            x[p] = x[p].rotate_left(rotations[round % 8].0) ^ x[0];
            x[2] = x[2].wrapping_add(x[q]);
            x[q] = x[q].rotate_left(rotations[round % 8].1) ^ x[2];
        }
        Self::seeded(x)
    }

    pub fn seeded(state: [u32; 4]) -> Self {
        Self { state: if state == [0; 4] { [0x0BAD5EED; 4] } else { state } }
    }

    pub fn word(&mut self) -> u32 {
        let [x, y, z, w] = self.state;
        let t = x ^ (x << 11);
        let mut word = w ^ (w >> 19) ^ t ^ (t >> 8);
        self.state = [y, z, w, word];
        word = mix(word);
        word
    }

    pub fn below(&mut self, k: u64) -> u64 {
        self.uniform(k, 1)[0]
    }

    /// `count` draws from `0..k`, several from each word.
    pub fn uniform(&mut self, k: u64, count: usize) -> Vec<u64> {
        let limit: u128 = if k.is_power_of_two() { 1 << 32 } else { 1 << 16 };
        let fits = |n: &u32| u128::from(k).checked_pow(*n).is_some_and(|joint| joint <= limit);
        let mut draws = Vec::new();
        while draws.len() < count {
            let word = u128::from(self.word());
            match [32, 16, 8, 4, 2, 1].into_iter().find(fits) {
                Some(n) => {
                    let number = ((word * u128::from(k).pow(n)) >> 32) as u64;
                    draws.extend((0..n).rev().map(|place| number / k.pow(place) % k));
                }
                None => draws.push((((word + (u128::from(self.word()) << 32)) * u128::from(k)) >> 64) as u64),
            }
        }
        draws.truncate(count);
        draws
    }

    pub fn happens(&mut self, threshold: u32) -> bool {
        self.weighted(&[threshold]) == 0
    }

    pub fn weighted(&mut self, thresholds: &[u32]) -> u64 {
        let word = self.word().min(u32::MAX - 1);
        thresholds.iter().filter(|&&threshold| threshold <= word).count() as u64
    }
}

pub fn threshold(probability: f64) -> u32 {
    (probability * 2f64.powi(32)).round().min(u32::MAX.into()) as u32
}

fn mix(mut x: u32) -> u32 {
    x ^= x >> 16;
    x = x.wrapping_mul(0x7FEB352D);
    x ^= x >> 15;
    x = x.wrapping_mul(0x846CA68B);
    x ^ (x >> 16)
}

/// The bucket of a sequence, from 0 to 99, which decides its split.
pub fn bucket(tokens: &[i64]) -> u64 {
    let mut sum = mix(tokens.len() as u32);
    for (position, &token) in tokens.iter().enumerate() {
        let weight = mix((position as u32).wrapping_add(0x9E3779B9)) | 1;
        sum = sum.wrapping_add(weight.wrapping_mul(token as u32));
    }
    (u64::from(mix(sum)) * 100) >> 32
}
