//! Derives a flash table from a task.

use seqmill_core::automata::{Automaton, Cues, Element, Law, Leap, Lengths};
use seqmill_core::firmware::{RowLength, Table, TableParts};
use seqmill_core::random::Chance;

use crate::error::bail;
use crate::tasks::tables::{Graph, Moves};
use crate::{Result, Task};

/// The moves then take 2 MiB, which is all the flash of a large microcontroller.
const MAX_MOVES: usize = 1 << 20;
/// Leaps take 192 bytes a state.
const MAX_LEAPING_STATES: usize = 256;

/// A task's table, as a chip keeps it in flash. The seed, lengths and split are no part of it.
#[derive(Clone, Debug)]
pub struct Export {
    pub(super) task: Task,
    /// A weighted law's thresholds are kept apart, in `thresholds`.
    law: Law<'static>,
    thresholds: Vec<Chance>,
    cues: Cues,
    row_length: RowLength,
    moves: Vec<u16>,
    labels: Vec<u32>,
    tokens: Vec<u16>,
    leaps: Vec<[Leap<u32>; 16]>,
}

impl Export {
    /// The table of a task with up to 65,535 states, 65,536 tokens and 2^20 moves.
    pub fn new(task: &Task) -> Result<Self> {
        super::check_runs_on_chip(task)?;
        let small = |graph: &Graph| graph.labels.len() <= Table::REFUSED.into() && graph.n_tokens <= 1 << 16;
        let graph = task.machine.graph(MAX_MOVES).filter(small);
        let drawn = graph.as_ref().and_then(|_| task.machine.moves(MAX_MOVES));
        let (Some(graph), Some((drawn, law, cues))) =
            (graph, drawn.filter(|drawn| drawn.0.outcomes <= 1 << 16))
        else {
            bail!(
                "the task is too large for a table: the limits are 65535 states, 65536 tokens and 2^20 moves"
            );
        };
        let (law, thresholds) = match law {
            Law::Uniform(outcomes) => (Law::Uniform(outcomes), Vec::new()),
            Law::Bits { count, chance } => (Law::Bits { count, chance }, Vec::new()),
            Law::Weighted(thresholds) => (Law::Weighted(&[]), thresholds.to_vec()),
        };
        let mut export = Self {
            task: task.clone(),
            law,
            thresholds,
            cues,
            row_length: row_length(task)?,
            tokens: tokens(&graph, &drawn)?,
            // The mark for no move is all ones in both widths.
            moves: graph.next.iter().map(|&next| next as u16).collect(),
            labels: graph.labels,
            leaps: Vec::new(),
        };
        export.leaps = leaps(&Table::new(export.parts())?, export.labels.len());
        Ok(export)
    }

    /// What [`Table::new`] takes.
    pub fn parts(&self) -> TableParts<'_> {
        TableParts {
            format: Table::FORMAT,
            n_tokens: self.task.n_tokens(),
            n_labels: self.task.n_labels(),
            law: if let Law::Weighted(_) = self.law { Law::Weighted(&self.thresholds) } else { self.law },
            cues: self.cues,
            row_length: self.row_length,
            moves: &self.moves,
            labels: &self.labels,
            tokens: &self.tokens,
            leaps: &self.leaps,
        }
    }

    /// The flash that its arrays take, in bytes.
    pub fn bytes(&self) -> usize {
        let TableParts { moves, labels, tokens, leaps, .. } = self.parts();
        let thresholds = size_of_val(&self.thresholds[..]);
        thresholds + size_of_val(moves) + size_of_val(labels) + size_of_val(tokens) + size_of_val(leaps)
    }
}

/// The token for each state of `graph` and each draw, in the shortest form that a table allows.
fn tokens(graph: &Graph, drawn: &Moves) -> Result<Vec<u16>> {
    let mut rows = drawn.tokens.chunks(drawn.outcomes);
    let first = rows.next().unwrap_or_default();
    // Both number their states in the order of finding them, so a walk over one finds the other's numbers.
    let (mut states, mut tokens) = (vec![0; drawn.labels.len()], first.repeat(graph.labels.len()));
    for (entry, (&token, &next)) in drawn.tokens.iter().zip(&drawn.next).enumerate() {
        let state = states[entry / drawn.outcomes];
        if !graph.allows(state, token) {
            bail!("the task draws token {token} where it does not allow it");
        }
        states[next as usize] = graph.step(state, token);
        tokens[state as usize * drawn.outcomes + entry % drawn.outcomes] = token;
    }
    if rows.all(|row| row == first) {
        tokens.truncate(if first.iter().copied().eq(0..first.len() as u32) { 0 } else { first.len() });
    }
    Ok(tokens.into_iter().map(|token| token as u16).collect())
}

fn row_length(task: &Task) -> Result<RowLength> {
    let actual = |length| task.machine.row_length(length);
    let added = |length| actual(length).wrapping_sub(length) as i32;
    let rule = RowLength { even: added(1000), odd: added(1001), min: actual(1) };
    let mut tried = (1..=4096).chain([task.examples().lengths.max(), Lengths::LIMIT - 1, Lengths::LIMIT]);
    if tried.any(|length| rule.of(length) != actual(length)) {
        bail!(
            "a table cannot hold this task's row length: it adds one number to even lengths and one to odd"
        );
    }
    Ok(rule)
}

fn leaps(table: &Table, states: usize) -> Vec<[Leap<u32>; 16]> {
    let binary = table.law() == Law::Uniform(2);
    if !binary || states > MAX_LEAPING_STATES || !u8::holds(table.n_tokens(), table.n_labels()) {
        return Vec::new();
    }
    let leap = |state, draws: usize| {
        let mut leap = Leap { tokens: [0; 4], labels: [0; 4], next: state };
        for place in 0..4 {
            let token = table.token(leap.next, draws as u32 >> (3 - place) & 1);
            leap.next = table.step(leap.next, token);
            leap.tokens[place] = u8::from_token(token);
            leap.labels[place] = u8::from_label(table.label(leap.next));
        }
        leap
    };
    (0..states as u32).map(|state| std::array::from_fn(|draws| leap(state, draws))).collect()
}
