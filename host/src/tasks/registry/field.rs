//! The tasks of other papers on state tracking, and machines that users bring.

use std::sync::Arc;

use seqmill_core::automata::*;

use super::{Entry, USUAL, labels, setting};
use crate::Result;
use crate::error::bail;
use crate::tasks::acceptor::Acceptor;
use crate::tasks::kernel_table::KernelTable;
use crate::tasks::machine::{Machine, erase, erase_with};
use crate::tasks::options::Kind::{Count, FileFor, OptionalCount, OptionalProbability, Probability, Text};
use crate::tasks::options::{Options, Setting};

const ACCEPTED: Setting = setting(
    "accepted",
    OptionalProbability,
    "Share of examples that are uniform accepted strings; the rest are rejected ones",
);
const ACCEPTOR_HELP: &str = "accept (1 if accepted), state, or next_mask (bit t set if token t may follow)";
const ACCEPTOR_LABELS: Setting = labels(&["accept", "state", "next_mask"], ACCEPTOR_HELP);

pub(super) static TASKS: &[Entry] = &[
    Entry {
        name: "group",
        summary: "The word problem: the product of the tokens so far, in any product of Z, S and A groups",
        settings: &[
            setting("group", Text(Some("S5")), "Z<n>, S<n> or A<n>, or several joined by _x_"),
            setting(
                "max_moved",
                OptionalCount,
                "For S<n>: only permutations that move at most this many items",
            ),
        ],
        example: "--group A4_x_Z5",
        build: group,
        ..USUAL
    },
    Entry {
        name: "even_pairs",
        summary: "0 while the latest bit equals the first, else 1",
        build: |_| Ok(erase(EvenPairs)),
        ..USUAL
    },
    Entry {
        name: "cycle_navigation",
        summary: "A walk around five places: 0 steps back, 1 stays and 2 steps forward",
        build: |_| Ok(erase(CycleNavigation)),
        ..USUAL
    },
    Entry {
        name: "modular_arithmetic",
        summary: "The value of numbers and operators in turn, mod m; tokens m, m+1, m+2 are +, -, ×",
        settings: &[setting("modulus", Count(5), "m, from 2 to 65536")],
        example: "--modulus 7 --length 9",
        build: |options| Ok(erase(ModularArithmetic::new(options.count("modulus"))?)),
        ..USUAL
    },
    Entry {
        name: "flipflop_lm",
        summary: "Write, read and ignore (0, 1, 2) with bits (3, 4); a read is labelled with the bit it gets",
        settings: &[setting("p_ignore", Probability(0.8), "Probability of ignore")],
        length: 512,
        example: "--p-ignore 0.1 --length 16",
        build: |options| Ok(erase(FlipflopLm::new(options.chance("p_ignore")?))),
        check_length: |length| match length >= 4 && length % 2 == 0 {
            true => Ok(()),
            false => bail!("length must be even and at least 4, not {length}"),
        },
    },
    Entry {
        name: "dyck",
        summary: "A prefix of well-nested brackets: j opens kind j and k+j closes it",
        settings: &[
            setting("kinds", Count(2), "k, the kinds of bracket"),
            setting("depth", Count(3), "The deepest nesting"),
            labels(
                &["depth", "next_mask"],
                "depth, or next_mask (bit t set if token t may follow; 2k+1 is the end)",
            ),
        ],
        example: "--kinds 8 --depth 5 --label-type next_mask",
        build: |options| {
            let label = options.label_type(&[DyckLabel::Depth, DyckLabel::NextMask]);
            Ok(erase(Dyck::new(options.count("kinds"), options.count("depth"), label)?))
        },
        ..USUAL
    },
    Entry {
        name: "tomita",
        summary: "One of Tomita's seven regular languages",
        settings: &[setting("grammar", Count(1), "From 1 to 7"), ACCEPTOR_LABELS, ACCEPTED],
        example: "--grammar 4 --accepted 0.5",
        build: |options| accepting(Acceptor::tomita(options.count("grammar"))?, options),
        ..USUAL
    },
    Entry {
        name: "dfa",
        summary: "Any automaton, from a JSON transition table or AT&T text",
        settings: &[
            setting("file", FileFor("machine"), "The file that holds it"),
            setting("machine", Text(None), "Or what that file would hold"),
            setting("alphabet", Text(None), "For AT&T text: the symbols in token order [default: sorted]"),
            labels(&["state", "accept", "next_mask"], ACCEPTOR_HELP),
            ACCEPTED,
        ],
        example: "--machine [[0,1],[2,0],[1,2]]",
        build: |options| {
            let Some(text) = options.get::<Option<String>>("machine") else {
                bail!("it needs a file or a machine")
            };
            let acceptor = Acceptor::parse(&text, options.get::<Option<String>>("alphabet").as_deref());
            accepting(
                acceptor.map_err(|error| error.at(options.path.as_deref().unwrap_or("machine")))?,
                options,
            )
        },
        ..USUAL
    },
    Entry {
        name: "regex",
        summary: "The smallest automaton for a regular expression, which must match the whole string",
        settings: &[
            setting("pattern", Text(None), "The expression, in the syntax of Rust's regex crate"),
            setting("alphabet", Text(Some("01")), "The characters, in token order"),
            ACCEPTOR_LABELS,
            ACCEPTED,
        ],
        example: "--pattern '(0|1)*11' --alphabet 01",
        build: |options| {
            let Some(pattern) = options.get::<Option<String>>("pattern") else { bail!("it needs a pattern") };
            accepting(Acceptor::of_pattern(&pattern, &options.get::<String>("alphabet"))?, options)
        },
        ..USUAL
    },
];

fn accepting(acceptor: Acceptor, options: &Options) -> Result<Arc<dyn Machine>> {
    let label = match options.get::<String>("label_type").as_str() {
        "accept" => AcceptorLabel::Accept,
        "state" => AcceptorLabel::State,
        _ => AcceptorLabel::NextMask,
    };
    acceptor.into_machine(label, options.get("accepted"))
}

fn group(options: &Options) -> Result<Arc<dyn Machine>> {
    let name: String = options.get("group");
    let factor = |factor: &str| match factor.split_at_checked(1).map(|(family, n)| (family, n.parse())) {
        Some(("Z", Ok(n))) => Ok(Factor::Cyclic(n)),
        Some(("S", Ok(n))) => Ok(Factor::Symmetric(n)),
        Some(("A", Ok(n))) => Ok(Factor::Alternating(n)),
        _ => bail!("group must be Z<n>, S<n> or A<n>, or several joined by _x_, not {name}"),
    };
    let factors: Vec<_> = name.to_ascii_uppercase().split("_X_").map(factor).collect::<Result<_>>()?;
    let product = Group::new(&factors)?;
    let max_moved = options.get::<Option<u64>>("max_moved").map(|_| options.count("max_moved"));
    Ok(match (&factors[..], max_moved) {
        (&[Factor::Symmetric(n)], Some(most)) if most < n => {
            erase_with(PermutationGroup::symmetric(n, most)?, KernelTable::of_few_moved)
        }
        (&[Factor::Symmetric(n)], _) => erase(PermutationGroup::symmetric(n, n)?),
        (_, Some(_)) => bail!("max_moved needs a group S<n>, not {name}"),
        (&[Factor::Alternating(n)], _) => erase(PermutationGroup::alternating(n)?),
        (&[Factor::Cyclic(n)], _) => erase(Cyclic::new(n, n)?),
        _ => erase_with(product, move |group, limit| KernelTable::of_product(group, &factors, limit)),
    })
}
