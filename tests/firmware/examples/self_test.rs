//! A power-on self-test for a recurrent model, with no test data in flash.
//!
//! Each example is rebuilt from a seed, a token at a time, and fed to the model. To test your own,
//! replace `Model` and the task.

#![no_std]
#![no_main]

use seqmill_core::Error;
use seqmill_core::automata::{Cyclic, Examples, Lengths};
use seqmill_core::firmware::Checksum;
use seqmill_firmware::{entry, finish};

const SEED: u64 = 7;
const EXAMPLES: u64 = 50;
/// The model must make no mistake up to this length. Longer examples are only logged.
const RATED_LENGTH: u32 = 256;
/// What `seqmill checksum cyclic --length 64 --size 50 --seed 7` prints.
const CHECKSUM: Checksum = Checksum(0xE9F7_8B05);

/// A linear recurrent network that counts ones mod 5, by turning its state a fifth of a circle for each.
///
/// Its weights are rounded to 64ths, so the angle drifts, and long examples defeat it.
struct Model {
    hidden: [i16; 2],
}

impl Model {
    /// A matrix for each token.
    const RECURRENT: [[[i8; 2]; 2]; 2] = [[[64, 0], [0, 64]], [[20, -61], [61, 20]]];
    /// A row for each label.
    const OUTPUT: [[i8; 2]; 5] = [[64, 0], [20, 61], [-52, 38], [-52, -38], [20, -61]];

    const fn new() -> Self {
        Self { hidden: [2048, 0] }
    }

    fn dot(&self, weights: [i8; 2]) -> i32 {
        weights.iter().zip(self.hidden).map(|(&weight, unit)| i32::from(weight) * i32::from(unit)).sum()
    }

    /// Reads a token, and predicts its label.
    fn feed(&mut self, token: u32) -> u32 {
        let rounded = |row| ((self.dot(row) + 32) >> 6).clamp(i16::MIN.into(), i16::MAX.into()) as i16;
        self.hidden = Self::RECURRENT[token as usize].map(rounded);
        (0..).zip(Self::OUTPUT).max_by_key(|&(_, row)| self.dot(row)).map_or(0, |(label, _)| label)
    }
}

#[derive(defmt::Format)]
enum Failure {
    Settings(Error),
    /// The chip does not make the examples that the host does.
    Data(Checksum),
    Model {
        length: u32,
    },
}

fn self_test() -> Result<(), Failure> {
    let task = Cyclic::new(5, 2).map_err(Failure::Settings)?;
    let examples = |length| Ok(Examples::new(SEED, Lengths::fixed(length).map_err(Failure::Settings)?));

    let sample = examples(64)?;
    let checksum =
        (0..EXAMPLES).fold(Checksum::NEW, |sum, index| sum.with_example(sample.steps(&task, index)));
    if checksum != CHECKSUM {
        return Err(Failure::Data(checksum));
    }

    for length in [16, 64, 256, 512, 1024] {
        let (examples, mut right, mut tokens) = (examples(length)?, 0_u32, 0);
        for index in 0..EXAMPLES {
            let mut model = Model::new();
            for step in examples.steps(&task, index) {
                right += u32::from(model.feed(step.token) == step.label);
                tokens += 1;
            }
        }
        defmt::println!("length {}: {}% of {} labels right", length, 100 * right / tokens, tokens);
        if length <= RATED_LENGTH && right < tokens {
            return Err(Failure::Model { length });
        }
    }
    Ok(())
}

#[entry]
fn main() -> ! {
    finish(self_test())
}
