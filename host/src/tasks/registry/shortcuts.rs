//! The tasks of Liu et al., "Transformers Learn Shortcuts to Automata".

use std::sync::Arc;

use seqmill_core::automata::*;
use seqmill_core::random::Chance;

use super::{Entry, USUAL, labels, setting};
use crate::Result;
use crate::error::bail;
use crate::tasks::kernel_table::KernelTable;
use crate::tasks::machine::{Machine, erase, erase_with};
use crate::tasks::options::Kind::{self, Count, Probability};
use crate::tasks::options::{Options, Setting};

const PROB1: Setting = setting("prob1", Probability(0.5), "Probability of a 1");
const ONLY_STATE: Setting = labels(&["state"], "Only state");
const PERMUTATION_LABELS: Setting =
    labels(&["state", "first_chair"], "state (rank), or first_chair (first item)");

pub(super) static TASKS: &[Entry] = &[
    Entry {
        name: "parity",
        summary: "The sum of the bits so far, mod 2",
        settings: &[PROB1, ONLY_STATE],
        example: "--prob1 0.3",
        build: |options| Ok(erase(Parity::new(options.chance("prob1")?))),
        ..USUAL
    },
    Entry {
        name: "gridworld",
        summary: "A walk between two walls: 1 steps up and 0 steps down",
        settings: &[
            setting("n", Count(9), "Cells"),
            PROB1,
            labels(
                &["state", "parity", "boundary"],
                "state (cell), parity (cell mod 2) or boundary (1 at a wall)",
            ),
        ],
        example: "--n 4 --label-type boundary",
        build: |options| {
            let label = options.label_type(&[
                GridworldLabel::State,
                GridworldLabel::Parity,
                GridworldLabel::Boundary,
            ]);
            Ok(erase(Gridworld::new(options.count("n"), options.chance("prob1")?, label)?))
        },
        ..USUAL
    },
    Entry {
        name: "abab",
        summary: "Recognise copies of 0101; any other move ends in the dead state, 4",
        settings: &[
            setting("prob_abab_pos_sample", Probability(0.25), "Share of examples that are 0101..."),
            setting("prob1", Probability(0.5), "Probability of a 1 in the other examples"),
            labels(&["state", "boundary"], "state, or boundary (1 after whole copies)"),
        ],
        example: "--prob-abab-pos-sample 0.5",
        build: |options| {
            let label = options.label_type(&[AbabLabel::State, AbabLabel::Boundary]);
            Ok(erase(Abab::new(options.chance("prob_abab_pos_sample")?, options.chance("prob1")?, label)))
        },
        ..USUAL
    },
    Entry {
        name: "add",
        summary: "Add k numbers column by column, in base k; one extra token 0 flushes the carry",
        settings: &[
            setting("n_addends", Count(2), "k, from 2 to 31; bit j of a token belongs to addend j"),
            setting("prob1", Probability(0.5), "Probability that a digit is 1"),
            labels(
                &["state", "digit", "carry", "position"],
                "state (digit + k × carry), digit, or carry (also called position)",
            ),
        ],
        example: "--label-type digit",
        build: |options| {
            let label =
                options.label_type(&[AddLabel::State, AddLabel::Digit, AddLabel::Carry, AddLabel::Carry]);
            Ok(erase(Add::new(options.count("n_addends"), options.chance("prob1")?, label)?))
        },
        ..USUAL
    },
    Entry {
        name: "flipflop",
        summary: "A memory cell: 0 keeps its value and any other token replaces it",
        settings: &[setting("n", Count(2), "Values that can be written"), ONLY_STATE],
        example: "--n 3",
        build: |options| Ok(erase(Flipflop::new(options.count("n"))?)),
        ..USUAL
    },
    Entry {
        name: "cyclic",
        summary: "The sum of the tokens so far, mod n",
        settings: &[
            setting("n", Count(5), "The modulus"),
            setting("n_actions", Count(2), "Tokens"),
            ONLY_STATE,
        ],
        example: "--n 7 --n-actions 3",
        build: |options| Ok(erase(Cyclic::new(options.count("n"), options.count("n_actions"))?)),
        ..USUAL
    },
    Entry {
        name: "dihedral",
        summary: "A walk around a ring: 0 turns around and 1 takes a step",
        settings: &[
            setting("n", Count(4), "Places"),
            labels(
                &["state", "toggle", "position", "positions"],
                "state (n × direction + place), toggle (direction), or position (also positions)",
            ),
        ],
        example: "--n 5 --label-type position",
        build: |options| {
            use DihedralLabel::{Position, State, Toggle};
            Ok(erase(Dihedral::new(
                options.count("n"),
                options.label_type(&[State, Toggle, Position, Position]),
            )?))
        },
        ..USUAL
    },
    Entry {
        name: "quaternion",
        summary: "The product of the tokens 1, i, j and k; labels 4 to 7 are their negatives",
        settings: &[ONLY_STATE],
        example: "--length 8",
        build: |_| Ok(erase(Quaternion)),
        ..USUAL
    },
    Entry {
        name: "symmetric",
        summary: "A product of permutations of n items",
        settings: &[
            setting("n", Count(5), "Items, from 2 to 12"),
            setting(
                "n_actions",
                Count(3),
                "Tokens, up to n!: identity, rotation, then a swap or all the others",
            ),
            PERMUTATION_LABELS,
        ],
        example: "--n 5 --n-actions 120",
        build: |options| {
            Ok(erase(Symmetric::new(
                options.count("n"),
                options.count("n_actions"),
                permutation_label(options),
            )?))
        },
        ..USUAL
    },
    Entry {
        name: "alternating",
        summary: "A product of 3-cycles on n items",
        settings: &[setting("n", Count(5), "Items, from 1 to 12"), PERMUTATION_LABELS],
        example: "--label-type first_chair",
        build: |options| Ok(erase(Alternating::new(options.count("n"), permutation_label(options))?)),
        ..USUAL
    },
    Entry {
        name: "permutation_reset",
        summary: "A permutation that tokens below n! replace and the other tokens multiply",
        settings: &[
            setting("n", Count(5), "Items, from 1 to 12"),
            setting(
                "generators",
                Kind::Permutations,
                "Permutations like 120 or 1-2-0 [default: rotation, swap]",
            ),
            setting("perm_probs", Kind::Probabilities, "The probability of each generator [default: equal]"),
            ONLY_STATE,
        ],
        example: "--n 3 --generators 120,102 --perm-probs 0.9,0.1",
        build: permutation_reset,
        ..USUAL
    },
];

fn permutation_label(options: &Options) -> PermutationLabel {
    options.label_type(&[PermutationLabel::State, PermutationLabel::FirstChair])
}

fn permutation_reset(options: &Options) -> Result<Arc<dyn Machine>> {
    let n = options.count("n");
    let size = n.clamp(1, Permutation::MAX_ITEMS) as u8;
    let listed: Vec<Vec<u8>> = options.get::<Option<_>>("generators").unwrap_or_else(|| {
        let swap = (0..size).map(|item| if item < 2 { (item ^ 1) % size } else { item });
        vec![(1..=size).map(|item| item % size).collect(), swap.collect()]
    });
    let mut generators = Vec::new();
    for items in &listed {
        match Permutation::new(items) {
            Ok(generator) if items.len() == usize::from(size) => generators.push(generator),
            _ => bail!("generators: {items:?} is not a permutation of the n = {n} items from 0 on"),
        }
    }
    let probabilities: Option<Vec<f64>> = options.get("perm_probs");
    let thresholds = probabilities.map_or(Ok(Vec::new()), |given| thresholds(&given, generators.len()))?;
    Ok(erase_with(PermutationReset::new(n, generators, thresholds)?, KernelTable::of_resets))
}

/// Running sums as shares of the total, or none if all are equal, which is the same as giving none.
fn thresholds(probabilities: &[f64], generators: usize) -> Result<Vec<Chance>> {
    let total: f64 = probabilities.iter().sum();
    if probabilities.len() != generators {
        bail!("perm_probs has {} values for {generators} generators", probabilities.len());
    }
    if (total - 1.0).abs() > 1e-6 {
        bail!("perm_probs must sum to 1, not {total}");
    }
    if probabilities.iter().all(|&probability| probability == probabilities[0]) {
        return Ok(Vec::new());
    }
    let mut sum = 0.0;
    let shares = probabilities[..generators - 1].iter().map(|probability| {
        sum += probability;
        Ok(Chance::new(sum / total)?)
    });
    shares.collect()
}
