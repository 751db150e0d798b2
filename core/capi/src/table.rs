//! Tables that `seqmill export` writes.

use seqmill_core::automata::{Cues, Law, Leap};
use seqmill_core::firmware::{RowLength, Table, TableParts};
use seqmill_core::random::Chance;

use crate::boundary::*;
use crate::task::{construct, seqmill_task};

/// Uniform on `first` outcomes.
pub const SEQMILL_LAW_UNIFORM: u32 = 0;
/// `first` bits, each set with chance `second`.
pub const SEQMILL_LAW_BITS: u32 = 1;
/// By the table's thresholds.
pub const SEQMILL_LAW_WEIGHTED: u32 = 2;
/// No draw is dictated.
pub const SEQMILL_CUES_NONE: u32 = 0;
/// The draw at distance `first` from the end is `second`.
pub const SEQMILL_CUES_FROM_END: u32 = 1;
/// With chance `first`, the draws are 0, 1, 0, 1, ...
pub const SEQMILL_CUES_ALTERNATING: u32 = 2;
/// Now and then, one of `second` draws from `first` on.
pub const SEQMILL_CUES_RESETS: u32 = 3;

/// A law or the cues of a table.
#[repr(C)]
pub struct seqmill_rule {
    /// One of `SEQMILL_LAW_...` or of `SEQMILL_CUES_...`.
    pub kind: u32,
    /// Its first parameter.
    pub first: u32,
    /// Its second parameter.
    pub second: u32,
}

/// What four draws do in one state.
#[repr(C)]
pub struct seqmill_leap {
    /// The four tokens.
    pub tokens: [u8; 4],
    /// Their labels.
    pub labels: [u8; 4],
    /// The state after them.
    pub next: u32,
}

/// A table, as `seqmill export` writes it.
#[repr(C)]
pub struct seqmill_table_parts {
    /// The version of this layout.
    pub format: u32,
    /// The largest token plus one.
    pub n_tokens: u32,
    /// The largest label plus one.
    pub n_labels: u32,
    /// The distribution of the draws.
    pub law: seqmill_rule,
    /// The positions whose draws are dictated.
    pub cues: seqmill_rule,
    /// How many tokens an example has.
    pub row_length: RowLength,
    /// The running chances of a weighted law.
    pub thresholds: *const u32,
    /// Their number.
    pub thresholds_count: usize,
    /// The successor for each state and token.
    pub moves: *const u16,
    /// Their number.
    pub moves_count: usize,
    /// The label of each state.
    pub labels: *const u32,
    /// Their number.
    pub labels_count: usize,
    /// The token for each state and draw, or for each draw, or none.
    pub tokens: *const u16,
    /// Their number.
    pub tokens_count: usize,
    /// Sixteen for each state, or none.
    pub leaps: *const seqmill_leap,
    /// Their number.
    pub leaps_count: usize,
}

const _: () = assert!(size_of::<seqmill_leap>() == size_of::<Leap<u32>>());

/// The task that a table was exported from. It borrows the arrays, which can stay in flash.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_table(
    task: *mut seqmill_task,
    table: *const seqmill_table_parts,
) -> seqmill_status {
    construct(task, || {
        let table = one(table)?;
        let seqmill_rule { kind, first, second } = table.law;
        let law = match kind {
            SEQMILL_LAW_UNIFORM => Law::Uniform(first),
            SEQMILL_LAW_BITS => Law::Bits { count: first, chance: Chance(second) },
            SEQMILL_LAW_WEIGHTED => Law::Weighted(many(table.thresholds.cast(), table.thresholds_count)?),
            _ => return Err(SEQMILL_BAD_SETTING),
        };
        let seqmill_rule { kind, first, second } = table.cues;
        let cues = match kind {
            SEQMILL_CUES_NONE => Cues::None,
            SEQMILL_CUES_FROM_END => Cues::FromEnd { distance: first, draw: second },
            SEQMILL_CUES_ALTERNATING => Cues::Alternating(Chance(first)),
            SEQMILL_CUES_RESETS => Cues::Resets { first, count: second },
            _ => return Err(SEQMILL_BAD_SETTING),
        };
        Ok(Table::new(TableParts {
            format: table.format,
            n_tokens: table.n_tokens,
            n_labels: table.n_labels,
            law,
            cues,
            row_length: table.row_length,
            moves: many(table.moves, table.moves_count)?,
            labels: many(table.labels, table.labels_count)?,
            tokens: many(table.tokens, table.tokens_count)?,
            leaps: many(table.leaps.cast(), table.leaps_count / 16)?,
        })?)
    })
}
