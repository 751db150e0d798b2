use super::{Automaton, MAX_IDS};
use crate::Error;
use crate::error::within;

/// The sum of the tokens so far, mod `n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Cyclic {
    n: u32,
    n_actions: u32,
}

impl Cyclic {
    /// Tokens are uniform on `0..n_actions`, which may exceed `n`.
    #[inline]
    pub fn new(n: u32, n_actions: u32) -> Result<Self, Error> {
        Ok(Self { n: within("n", n, 1, MAX_IDS)?, n_actions: within("n_actions", n_actions, 1, MAX_IDS)? })
    }
}

/// `sum` mod `n`, which is at least 1.
#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline(always))]
fn remainder(mut sum: u32, n: u32) -> u32 {
    if cfg!(any(not(target_arch = "arm"), target_has_atomic = "32")) {
        return sum.checked_rem(n).unwrap_or(0);
    }
    // The Cortex-M0's division routine would take a fifth of the task's flash.
    let mut multiple = n;
    while multiple <= sum / 2 {
        multiple *= 2;
    }
    while sum >= n {
        (sum, multiple) = (sum.checked_sub(multiple).unwrap_or(sum), multiple / 2);
    }
    sum
}

impl Automaton for Cyclic {
    type State = u32;

    fn n_tokens(&self) -> u32 {
        self.n_actions
    }

    fn n_labels(&self) -> u32 {
        self.n
    }

    fn start(&self) -> u32 {
        0
    }

    #[inline(always)]
    fn step(&self, sum: u32, token: u32) -> u32 {
        let sum = sum + token;
        // Neither vectors nor the Cortex-M0 can divide, and the usual alphabets do not need it.
        if self.n_actions > self.n {
            remainder(sum, self.n)
        } else if sum >= self.n {
            sum - self.n
        } else {
            sum
        }
    }

    #[inline(always)]
    fn label(&self, sum: u32) -> u32 {
        sum
    }

    #[inline]
    fn is_light(&self) -> bool {
        self.n_actions == 2 && self.n_actions <= self.n
    }
}
