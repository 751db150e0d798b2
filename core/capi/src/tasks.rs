//! One constructor for each task. `seqmill tasks TASK` describes the options.

use seqmill_core::automata::*;
use seqmill_core::random::Chance;

use crate::boundary::*;
use crate::task::{construct, seqmill_task};

/// What a label tells. Each task takes the ones that its constructor names.
pub type seqmill_label_type = u32;
/// The state.
pub const SEQMILL_LABEL_STATE: seqmill_label_type = 0;
/// The cell mod 2.
pub const SEQMILL_LABEL_PARITY: seqmill_label_type = 1;
/// 1 at a wall, or after whole copies.
pub const SEQMILL_LABEL_BOUNDARY: seqmill_label_type = 2;
/// The digit of the sum.
pub const SEQMILL_LABEL_DIGIT: seqmill_label_type = 3;
/// The carry out of the column.
pub const SEQMILL_LABEL_CARRY: seqmill_label_type = 4;
/// The direction.
pub const SEQMILL_LABEL_TOGGLE: seqmill_label_type = 5;
/// The place on the ring.
pub const SEQMILL_LABEL_POSITION: seqmill_label_type = 6;
/// A permutation's first item.
pub const SEQMILL_LABEL_FIRST_CHAIR: seqmill_label_type = 7;
/// How many brackets are open.
pub const SEQMILL_LABEL_DEPTH: seqmill_label_type = 8;
/// A bit for each token that may follow.
pub const SEQMILL_LABEL_NEXT_MASK: seqmill_label_type = 9;
/// 1 if the tokens so far are accepted.
pub const SEQMILL_LABEL_ACCEPT: seqmill_label_type = 10;

/// One factor of a group.
#[repr(C)]
pub struct seqmill_factor {
    /// 'Z' for the residues mod `n`, 'S' for the permutations of `n` items, or 'A' for the even ones.
    pub family: u32,
    /// Its modulus or number of items.
    pub n: u32,
}

/// A permutation of up to 12 items, which `seqmill_permutation_pack` makes.
pub type seqmill_permutation = u64;

/// Picks a task's own label for a `seqmill_label_type`.
macro_rules! label {
    ($given:expr, $type:ident: $($constant:ident $variant:ident),*) => {
        match $given {
            $($constant => $type::$variant,)*
            _ => return Err(SEQMILL_BAD_SETTING),
        }
    };
}

/// The sum of the bits so far, mod 2. A token is 1 with chance `prob1`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_parity(task: *mut seqmill_task, prob1: u32) -> seqmill_status {
    construct(task, || Ok(Parity::new(Chance(prob1))))
}

/// A walk on a line of `n` cells, up with chance `prob1`.
/// Labels: `SEQMILL_LABEL_STATE`, `SEQMILL_LABEL_PARITY`, `SEQMILL_LABEL_BOUNDARY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_gridworld(
    task: *mut seqmill_task,
    n: u32,
    prob1: u32,
    label_type: seqmill_label_type,
) -> seqmill_status {
    construct(task, || {
        let label = label!(label_type, GridworldLabel: SEQMILL_LABEL_STATE State, SEQMILL_LABEL_PARITY Parity, SEQMILL_LABEL_BOUNDARY Boundary);
        Ok(Gridworld::new(n, Chance(prob1), label)?)
    })
}

/// Copies of 0101, which an example is with chance `positive`. Otherwise a token is 1 with chance `prob1`.
/// Labels: `SEQMILL_LABEL_STATE`, `SEQMILL_LABEL_BOUNDARY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_abab(
    task: *mut seqmill_task,
    positive: u32,
    prob1: u32,
    label_type: seqmill_label_type,
) -> seqmill_status {
    construct(task, || {
        let label = label!(label_type, AbabLabel: SEQMILL_LABEL_STATE State, SEQMILL_LABEL_BOUNDARY Boundary);
        Ok(Abab::new(Chance(positive), Chance(prob1), label))
    })
}

/// The sum of 2 to 31 numbers, whose digits are 1 with chance `prob1`. A row has one extra token.
/// Labels: `SEQMILL_LABEL_STATE`, `SEQMILL_LABEL_DIGIT`, `SEQMILL_LABEL_CARRY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_add(
    task: *mut seqmill_task,
    n_addends: u32,
    prob1: u32,
    label_type: seqmill_label_type,
) -> seqmill_status {
    construct(task, || {
        let label = label!(label_type, AddLabel: SEQMILL_LABEL_STATE State, SEQMILL_LABEL_DIGIT Digit, SEQMILL_LABEL_CARRY Carry);
        Ok(Add::new(n_addends, Chance(prob1), label)?)
    })
}

/// A memory cell for the values 1 to `n`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_flipflop(task: *mut seqmill_task, n: u32) -> seqmill_status {
    construct(task, || Ok(Flipflop::new(n)?))
}

/// The sum mod `n` of tokens below `n_actions`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_cyclic(task: *mut seqmill_task, n: u32, n_actions: u32) -> seqmill_status {
    construct(task, || Ok(Cyclic::new(n, n_actions)?))
}

/// A walk around a ring of `n` places.
/// Labels: `SEQMILL_LABEL_STATE`, `SEQMILL_LABEL_TOGGLE`, `SEQMILL_LABEL_POSITION`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_dihedral(
    task: *mut seqmill_task,
    n: u32,
    label_type: seqmill_label_type,
) -> seqmill_status {
    construct(task, || {
        let label = label!(label_type, DihedralLabel: SEQMILL_LABEL_STATE State, SEQMILL_LABEL_TOGGLE Toggle, SEQMILL_LABEL_POSITION Position);
        Ok(Dihedral::new(n, label)?)
    })
}

/// The product of the tokens 1, i, j and k.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_quaternion(task: *mut seqmill_task) -> seqmill_status {
    construct(task, || Ok(Quaternion))
}

/// A product of permutations of 2 to 12 items, with `n_actions` tokens.
/// Labels: `SEQMILL_LABEL_STATE`, `SEQMILL_LABEL_FIRST_CHAIR`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_symmetric(
    task: *mut seqmill_task,
    n: u32,
    n_actions: u32,
    label_type: seqmill_label_type,
) -> seqmill_status {
    construct(task, || {
        let label = label!(label_type, PermutationLabel: SEQMILL_LABEL_STATE State, SEQMILL_LABEL_FIRST_CHAIR FirstChair);
        Ok(Symmetric::new(n, n_actions, label)?)
    })
}

/// A product of 3-cycles on 1 to 12 items.
/// Labels: `SEQMILL_LABEL_STATE`, `SEQMILL_LABEL_FIRST_CHAIR`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_alternating(
    task: *mut seqmill_task,
    n: u32,
    label_type: seqmill_label_type,
) -> seqmill_status {
    construct(task, || {
        let label = label!(label_type, PermutationLabel: SEQMILL_LABEL_STATE State, SEQMILL_LABEL_FIRST_CHAIR FirstChair);
        Ok(Alternating::new(n, label)?)
    })
}

/// Packs the permutation that takes `i` to `items[i]`, for `i` below `n`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_permutation_pack(
    items: *const u8,
    n: usize,
    packed: *mut seqmill_permutation,
) -> seqmill_status {
    status(|| {
        *one_mut(packed.cast())? = Permutation::new(many(items, n)?)?;
        Ok(())
    })
}

/// A permutation of `n` items that tokens replace or multiply by one of `count` generators.
/// `thresholds` is null for equal chances, or holds the first `count - 1` running sums of the
/// chances. The task borrows both arrays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_permutation_reset(
    task: *mut seqmill_task,
    n: u32,
    generators: *const seqmill_permutation,
    count: usize,
    thresholds: *const u32,
) -> seqmill_status {
    construct(task, || {
        let sums = if thresholds.is_null() { 0 } else { count.saturating_sub(1) };
        let generators = many(generators.cast::<Permutation>(), count)?;
        Ok(PermutationReset::new(n, generators, many(thresholds.cast::<Chance>(), sums)?)?)
    })
}

/// The word problem of a product of 1 to 8 groups.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_group(
    task: *mut seqmill_task,
    factors: *const seqmill_factor,
    count: usize,
) -> seqmill_status {
    construct(task, || {
        let mut known = [Factor::Cyclic(1); Group::MAX_FACTORS];
        let known = known.get_mut(..count).ok_or(SEQMILL_BAD_SETTING)?;
        for (known, factor) in known.iter_mut().zip(many(factors, count)?) {
            *known = match u8::try_from(factor.family) {
                Ok(b'Z') => Factor::Cyclic(factor.n),
                Ok(b'S') => Factor::Symmetric(factor.n),
                Ok(b'A') => Factor::Alternating(factor.n),
                _ => return Err(SEQMILL_BAD_SETTING),
            };
        }
        Ok(Group::new(known)?)
    })
}

/// The word problem of S`n`. Only permutations that move at most `max_moved` items are tokens.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_symmetric_group(
    task: *mut seqmill_task,
    n: u32,
    max_moved: u32,
) -> seqmill_status {
    construct(task, || Ok(PermutationGroup::symmetric(n, max_moved)?))
}

/// The word problem of A`n`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_alternating_group(task: *mut seqmill_task, n: u32) -> seqmill_status {
    construct(task, || Ok(PermutationGroup::alternating(n)?))
}

/// 0 while the latest bit equals the first, else 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_even_pairs(task: *mut seqmill_task) -> seqmill_status {
    construct(task, || Ok(EvenPairs))
}

/// A walk around five places.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_cycle_navigation(task: *mut seqmill_task) -> seqmill_status {
    construct(task, || Ok(CycleNavigation))
}

/// Numbers and operators in turn, with a modulus from 2 to 65,536. An even length is shortened by one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_modular_arithmetic(task: *mut seqmill_task, modulus: u32) -> seqmill_status {
    construct(task, || Ok(ModularArithmetic::new(modulus)?))
}

/// Write, read and ignore, the last with chance `p_ignore`. A row is even and at least 4 long.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_flipflop_lm(task: *mut seqmill_task, p_ignore: u32) -> seqmill_status {
    construct(task, || Ok(FlipflopLm::new(Chance(p_ignore))))
}

/// Well-nested brackets of `kinds` kinds, at most `depth` deep.
/// Labels: `SEQMILL_LABEL_DEPTH`, `SEQMILL_LABEL_NEXT_MASK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_dyck(
    task: *mut seqmill_task,
    kinds: u32,
    depth: u32,
    label_type: seqmill_label_type,
) -> seqmill_status {
    construct(task, || {
        let label =
            label!(label_type, DyckLabel: SEQMILL_LABEL_DEPTH Depth, SEQMILL_LABEL_NEXT_MASK NextMask);
        Ok(Dyck::new(kinds, depth, label)?)
    })
}

/// Tomita's language 1 to 7.
/// Labels: `SEQMILL_LABEL_ACCEPT`, `SEQMILL_LABEL_STATE`, `SEQMILL_LABEL_NEXT_MASK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_tomita(
    task: *mut seqmill_task,
    grammar: u32,
    label_type: seqmill_label_type,
) -> seqmill_status {
    construct(task, || {
        let label = label!(label_type, AcceptorLabel: SEQMILL_LABEL_ACCEPT Accept, SEQMILL_LABEL_STATE State, SEQMILL_LABEL_NEXT_MASK NextMask);
        Ok(Tomita::new(grammar, label)?)
    })
}

/// Any automaton with uniform tokens and start state 0. `moves[state * n_tokens + token]` is the
/// successor, and `labels[state]` the label. The task borrows both arrays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_dfa(
    task: *mut seqmill_task,
    n_states: usize,
    n_tokens: u32,
    moves: *const u16,
    labels: *const u32,
) -> seqmill_status {
    construct(task, || {
        let count = n_states.checked_mul(n_tokens as usize).ok_or(SEQMILL_BAD_SETTING)?;
        Ok(Dfa::new(n_tokens, many(moves, count)?, many(labels, n_states)?)?)
    })
}
