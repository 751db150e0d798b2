//! Explores an automaton's step function, to number its states and list its moves.

use std::hash::Hash;

use foldhash::HashMap;
use seqmill_core::automata::Automaton;
use seqmill_core::batch::Table;

/// Stands for a move that is not allowed.
pub(crate) const NO_MOVE: u32 = u32::MAX;

/// The states that can be reached, in breadth-first order, and for each its successor on every input.
/// None if there are more than `limit` moves.
pub(crate) fn explore<S: Copy + Eq + Hash>(
    start: S,
    inputs: u32,
    limit: usize,
    mut step: impl FnMut(S, u32) -> Option<S>,
) -> Option<(Vec<S>, Vec<u32>)> {
    let (mut states, mut next) = (vec![start], Vec::new());
    let mut numbers = HashMap::from_iter([(start, 0)]);
    let mut done = 0;
    while let Some(&state) = states.get(done) {
        if states.len().saturating_mul(inputs as usize) > limit {
            return None;
        }
        next.extend((0..inputs).map(|input| match step(state, input) {
            None => NO_MOVE,
            Some(successor) => *numbers.entry(successor).or_insert_with(|| {
                states.push(successor);
                states.len() as u32 - 1
            }),
        }));
        done += 1;
    }
    Some((states, next))
}

/// An automaton's reachable states, numbered from its start.
pub(crate) struct Graph {
    pub n_tokens: usize,
    /// The successor for each state and token, or [`NO_MOVE`].
    pub next: Vec<u32>,
    pub labels: Vec<u32>,
}

impl Graph {
    pub fn of(automaton: &impl Automaton, limit: usize) -> Option<Self> {
        let step = |state, token| automaton.allows(state, token).then(|| automaton.step(state, token));
        let (states, next) = explore(automaton.start(), automaton.n_tokens(), limit, step)?;
        let labels = states.iter().map(|&state| automaton.label(state)).collect();
        Some(Self { n_tokens: automaton.n_tokens() as usize, next, labels })
    }

    pub fn step(&self, state: u32, token: u32) -> u32 {
        self.next[state as usize * self.n_tokens + token as usize]
    }

    pub fn allows(&self, state: u32, token: u32) -> bool {
        (token as usize) < self.n_tokens && self.step(state, token) != NO_MOVE
    }
}

/// The successor and token for each state and draw, and the label of each state.
pub(crate) struct Moves {
    pub outcomes: usize,
    pub next: Vec<u32>,
    pub tokens: Vec<u32>,
    pub labels: Vec<u32>,
}

impl Moves {
    pub fn of(automaton: &impl Automaton, limit: usize) -> Option<Self> {
        let outcomes = Table::outcomes(automaton);
        let mut tokens = Vec::new();
        let (states, next) = explore(automaton.start(), outcomes, limit, |state, draw| {
            let token = automaton.token(state, draw);
            tokens.push(token);
            Some(automaton.step(state, token))
        })?;
        let labels = states.iter().map(|&state| automaton.label(state)).collect();
        Some(Self { outcomes: outcomes as usize, next, tokens, labels })
    }
}
