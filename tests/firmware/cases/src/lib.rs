//! The work that the chips, the host and the no-panic proof all do.
//!
//! Inputs pass through `black_box`, so that the compiler neither works out a result nor drops a check.

#![no_std]

mod scenarios;

use core::hint::black_box;

pub use scenarios::SCENARIOS;
use seqmill_core::Error;
use seqmill_core::automata::*;
use seqmill_core::random::Chance;

/// Does something with each task.
pub trait Visitor {
    /// `name` is the task with its options, as the command line spells it.
    fn visit<A: Automaton>(&mut self, name: &str, task: &A) -> Result<(), Error>;
}

/// Visits every task with its default options, and with others that take other paths.
pub fn tasks(all: &mut impl Visitor) -> Result<(), Error> {
    use PermutationLabel::{FirstChair, State};
    let (n, half, biased) = (black_box::<u32>, black_box(Chance::HALF), Chance::new(black_box(0.3))?);
    all.visit("parity", &Parity::new(half))?;
    all.visit("parity --prob1 0.3", &Parity::new(biased))?;
    all.visit("gridworld", &Gridworld::new(n(9), half, GridworldLabel::State)?)?;
    all.visit("gridworld --label-type boundary", &Gridworld::new(n(9), half, GridworldLabel::Boundary)?)?;
    all.visit("abab", &Abab::new(Chance::new(0.25)?, half, AbabLabel::State))?;
    all.visit("add", &Add::new(n(2), half, AddLabel::State)?)?;
    all.visit("add --n-addends 5 --prob1 0.3 --label-type digit", &Add::new(n(5), biased, AddLabel::Digit)?)?;
    all.visit("flipflop", &Flipflop::new(n(2))?)?;
    all.visit("cyclic", &Cyclic::new(n(5), n(2))?)?;
    all.visit("cyclic --n 7 --n-actions 100000", &Cyclic::new(n(7), n(100_000))?)?;
    all.visit("dihedral", &Dihedral::new(n(4), DihedralLabel::State)?)?;
    all.visit("quaternion", &Quaternion)?;
    all.visit("symmetric", &Symmetric::new(n(5), n(3), State)?)?;
    all.visit("symmetric --n 12", &Symmetric::new(n(12), n(3), State)?)?;
    all.visit("symmetric --n 12 --n-actions 479001600", &Symmetric::new(n(12), n(479_001_600), State)?)?;
    all.visit("alternating", &Alternating::new(n(5), State)?)?;
    all.visit("alternating --n 12 --label-type first_chair", &Alternating::new(n(12), FirstChair)?)?;

    let permutation = |items: [u8; 5]| Permutation::new(black_box(&items[..]));
    let generators = [permutation([1, 2, 3, 4, 0])?, permutation([1, 0, 2, 3, 4])?];
    let resets = |thresholds| PermutationReset::new(n(5), black_box(&generators[..]), black_box(thresholds));
    let thresholds = [biased];
    all.visit("permutation_reset", &resets(&thresholds[..0])?)?;
    all.visit("permutation_reset --perm-probs 0.3,0.7", &resets(&thresholds[..])?)?;

    all.visit("group", &PermutationGroup::symmetric(n(5), n(5))?)?;
    all.visit("group --group A5", &PermutationGroup::alternating(n(5))?)?;
    all.visit("group --group S12 --max-moved 3", &PermutationGroup::symmetric(n(12), n(3))?)?;
    all.visit(
        "group --group A4_x_Z5",
        &Group::new(black_box(&[Factor::Alternating(4), Factor::Cyclic(5)][..]))?,
    )?;
    all.visit("even_pairs", &EvenPairs)?;
    all.visit("cycle_navigation", &CycleNavigation)?;
    all.visit("modular_arithmetic", &ModularArithmetic::new(n(5))?)?;
    all.visit("flipflop_lm", &FlipflopLm::new(Chance::new(black_box(0.8))?))?;
    all.visit("dyck", &Dyck::new(n(2), n(3), DyckLabel::Depth)?)?;
    all.visit("tomita --grammar 4", &Tomita::new(n(4), AcceptorLabel::Accept)?)?;
    let (moves, labels) = black_box((&[0, 1, 2, 0, 1, 2][..], &[0, 1, 2][..]));
    all.visit("dfa --machine [[0,1],[2,0],[1,2]]", &Dfa::new(n(2), moves, labels)?)
}
