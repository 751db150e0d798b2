//! `Steps::fill` takes four steps at a time where it can, and must give what iterating gives.

use std::fmt::Debug;

use proptest::prelude::*;
use seqmill_core::automata::*;
use seqmill_core::rand_core::Rng;
use seqmill_core::random::{Address, Chance, Purpose};
use seqmill_tests::seeded;

/// How one example is filled.
#[derive(Clone, Copy, Debug)]
pub struct Filling {
    seed: u64,
    length: u32,
    /// How many steps are taken one by one first.
    skipped: usize,
    /// Where in their buffers the tokens and the labels start.
    offsets: (usize, usize),
}

pub fn fillings() -> impl Strategy<Value = Filling> {
    let skipped = prop::sample::select(vec![0, 0, 0, 1, 4, 16, 32]);
    let offsets = prop_oneof![Just((0, 0)), (0..4usize, 0..4usize)];
    (any::<u64>(), 1..150u32, skipped, offsets).prop_map(|(seed, length, skipped, offsets)| Filling {
        seed,
        length,
        skipped,
        offsets,
    })
}

impl Filling {
    pub fn check(self, automaton: &impl Automaton) {
        self.check_as::<u8>(automaton);
        self.check_as::<u16>(automaton);
        self.check_as::<i64>(automaton);
    }

    fn check_as<T: Element + Debug>(self, automaton: &impl Automaton) {
        if !T::holds(automaton.n_tokens(), automaton.n_labels()) {
            return;
        }
        let lengths = Lengths::fixed(self.length).unwrap();
        let [mut first, mut second] = [(); 2].map(|()| Address::new(Purpose::Tokens, self.seed, 0).stream());
        let stored = |step: Step| (T::from_token(step.token), T::from_label(step.label));
        let expected: Vec<_> =
            Steps::new(automaton, lengths, &mut first).skip(self.skipped).map(stored).collect();

        let untouched = T::from_token(77);
        let (mut tokens, mut labels) = (vec![untouched; 160], vec![untouched; 160]);
        let (tokens, labels) = (&mut tokens[self.offsets.0..], &mut labels[self.offsets.1..]);
        let mut steps = Steps::new(automaton, lengths, &mut second);
        steps.by_ref().take(self.skipped).for_each(drop);
        let length = steps.fill(tokens, labels).unwrap();

        let filled: Vec<_> = tokens.iter().copied().zip(labels.iter().copied()).collect();
        assert_eq!(filled[..length], expected);
        assert!(filled[length..].iter().all(|&pair| pair == (untouched, untouched)));
        assert_eq!(steps.next(), None);
        assert_eq!(first.next_u32(), second.next_u32(), "both ways take equally many words");
    }
}

/// A light machine with any cues.
struct Cued(u32, Cues);

impl Automaton for Cued {
    type State = u32;

    fn n_tokens(&self) -> u32 {
        self.0
    }
    fn n_labels(&self) -> u32 {
        7
    }
    fn start(&self) -> u32 {
        0
    }
    fn step(&self, state: u32, token: u32) -> u32 {
        (3 * state + token) % 7
    }
    fn label(&self, state: u32) -> u32 {
        if state == 0 { IGNORED } else { state }
    }
    fn cues(&self) -> Cues {
        self.1
    }
    fn is_light(&self) -> bool {
        true
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn light_tasks_fill_as_they_iterate(filling in fillings(), n in 1..12u32) {
        filling.check(&Parity::new(Chance::HALF));
        filling.check(&Gridworld::new(n, Chance::HALF, GridworldLabel::State).unwrap());
        filling.check(&Cyclic::new(n, 2).unwrap());
        filling.check(&Dihedral::new(n, DihedralLabel::State).unwrap());
        filling.check(&Quaternion);
        filling.check(&EvenPairs);
    }

    #[test]
    fn cues_interrupt_a_fill(filling in fillings(), n_tokens in 2..5u32, distance in 0..60u32) {
        filling.check(&Cued(n_tokens, Cues::FromEnd { distance, draw: 1 }));
        filling.check(&Cued(n_tokens, Cues::Alternating(Chance::HALF)));
        filling.check(&Cued(n_tokens, Cues::Resets { first: 0, count: 2 }));
    }
}
