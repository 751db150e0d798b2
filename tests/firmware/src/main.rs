//! Generates every case on the chip, and logs its checksum and its costs for `run` to judge.

#![no_std]
#![no_main]

mod meter;

use core::hint::black_box;

use cases::Visitor;
use defmt::println;
use seqmill_core::Error;
use seqmill_core::automata::{Automaton, Element, Examples, IGNORED, Labeller, Lengths, Split, Step};
use seqmill_core::firmware::{Checksum, Table};
use seqmill_firmware::{entry, finish};

include!("../target/generated/tables.rs");

const LENGTH: usize = 512;
/// How many examples a cost is the mean of.
const ROUNDS: u64 = 8;

#[repr(align(4))]
struct Buffer<T>([T; LENGTH + 4]);

struct Check {
    /// Whether the cases are the tasks' own code or their tables.
    form: &'static str,
}

impl Visitor for Check {
    fn visit<A: Automaton>(&mut self, name: &str, task: &A) -> Result<(), Error> {
        if u8::holds(task.n_tokens(), task.n_labels()) {
            self.check::<A, u8>(name, task)
        } else {
            self.check::<A, u32>(name, task)
        }
    }
}

impl Check {
    #[inline(never)]
    fn check<A: Automaton, T: Element>(&self, name: &str, task: &A) -> Result<(), Error> {
        let [mut tokens, mut labels] = [(); 2].map(|()| Buffer([T::IGNORED; _]));
        let mut examples = Examples::new(0x1234_5678_9ABC_DEF0, Lengths::between(5, 150)?);
        examples.epoch = 3;
        let (mut stepped, mut filled, mut split) = (Checksum::NEW, Checksum::NEW, Checksum::NEW);
        for index in 0xFFFF_FFFA..0x1_0000_0006_u64 {
            stepped = stepped.with_example(examples.steps(task, index));
            split = split.with_example(examples.steps_in(Split::TRAIN, task, index)?);

            // Every second example goes to buffers that are not aligned.
            let (tokens, labels) = (&mut tokens.0[index as usize % 2..], &mut labels.0[index as usize % 2..]);
            let length = generate(task, &examples, index, tokens, labels)?;
            let mut labeller = Labeller::new(task);
            let steps = tokens[..length].iter().zip(&*labels).map(|(token, &label)| {
                let label = if label == T::IGNORED { IGNORED } else { label.to_token() };
                assert!(labeller.feed(token.to_token()) == Ok(label));
                Step { token: token.to_token(), label }
            });
            filled = filled.with_example(steps);
        }
        assert!(stepped == filled);
        println!("checksum|{=str}|{=str}|{=u32:#010x}", self.form, name, filled.0);
        println!("split|{=str}|{=str}|{=u32:#010x}", self.form, name, split.0);

        let examples = Examples::new(7, Lengths::fixed(LENGTH as u32)?);
        let mut run = |offset: usize, index| {
            assert!(
                generate(task, &examples, index, &mut tokens.0[offset..], &mut labels.0[offset..]).is_ok()
            );
        };
        let [aligned, unaligned]: [u32; 2] = [0, 1]
            .map(|offset| (0..ROUNDS).map(|index| meter::instructions(&mut || run(offset, index))).sum());
        let stack = meter::stack(&mut || run(0, 0));
        let tokens = ROUNDS as u32 * task.row_length(LENGTH as u32);
        println!("cost|{=str}|{=str}|{}|{}|{}|{}", self.form, name, aligned, unaligned, tokens, stack);
        Ok(())
    }
}

/// What is measured. The compiler learns neither the task's options nor the seed and length.
#[inline(never)]
fn generate<A: Automaton, T: Element>(
    task: &A,
    examples: &Examples,
    index: u64,
    tokens: &mut [T],
    labels: &mut [T],
) -> Result<usize, Error> {
    black_box(examples).steps(black_box(task), index).fill(tokens, labels)
}

fn measure_plain_loops() {
    type Loop = unsafe extern "C" fn(seed: u32, tokens: *mut u8, labels: *mut u8, length: usize);
    unsafe extern "C" {
        fn plain_2(seed: u32, tokens: *mut u8, labels: *mut u8, length: usize);
        fn plain_4(seed: u32, tokens: *mut u8, labels: *mut u8, length: usize);
    }
    let (mut tokens, mut labels) = ([0; LENGTH], [0; LENGTH]);
    for (n_tokens, plain) in [(2, plain_2 as Loop), (4, plain_4)] {
        let count = meter::instructions(&mut || unsafe {
            plain(7, tokens.as_mut_ptr(), labels.as_mut_ptr(), LENGTH)
        });
        println!("plain|{}|{}|{}", n_tokens, count, LENGTH);
    }
}

fn check() -> Result<(), Error> {
    let control = meter::stack(&mut || _ = black_box(&mut [0_u8; 1000]));
    assert!((1000..1100).contains(&control), "the stack meter is off");
    measure_plain_loops();
    cases::tasks(&mut Check { form: "code" })?;
    for (name, table) in TABLES {
        Check { form: "table" }.visit::<Table>(name, table)?;
    }
    for (name, scenario) in cases::SCENARIOS {
        println!("scenario|{=str}|{=u32:#010x}", name, scenario()?.0);
    }
    println!("error|{}", black_box(Lengths::fixed(0)));
    Ok(())
}

#[entry]
fn main() -> ! {
    finish(check())
}
