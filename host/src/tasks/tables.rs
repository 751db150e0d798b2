//! Derives tables from an automaton's step function.

use std::hash::Hash;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;
use seqmill_core::automata::{Automaton, Cues, Element, MAX_IDS};
use seqmill_core::batch::{Run, Runs, Table};

/// Past this, a table misses the cache so often that the step function is as fast.
const MAX_ENTRIES: u64 = 1 << 19;
/// Several positions a lookup pay only while the table stays near the first-level cache.
const MAX_STRIDED_ENTRIES: usize = 1 << 14;
/// Building an entry takes about as long as generating this many tokens without a table.
const TOKENS_PER_ENTRY: u64 = 32;

/// A table that is built once the work done without it has cost about as much as building it would.
///
/// Nobody waits for the thread that builds it, so neither does a child that was forked meanwhile.
pub(super) struct Lazy<T> {
    table: OnceLock<T>,
    tokens: AtomicU64,
    tried: AtomicU64,
}

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self { table: OnceLock::new(), tokens: AtomicU64::new(0), tried: AtomicU64::new(0) }
    }
}

impl<T> Lazy<T> {
    pub fn get(&self) -> Option<&T> {
        self.table.get()
    }

    /// Counts more work. `build` gets the most entries that it may make.
    pub fn earn(&self, tokens: u64, build: impl FnOnce(usize) -> Option<T>) {
        let tried = self.tried.load(Relaxed);
        if tried == MAX_ENTRIES || self.get().is_some() {
            return;
        }
        let tokens = tokens.min(MAX_ENTRIES * TOKENS_PER_ENTRY);
        let limit = ((self.tokens.fetch_add(tokens, Relaxed) + tokens) / TOKENS_PER_ENTRY).min(MAX_ENTRIES);
        // The size is unknown beforehand. Limits that grow fourfold keep the failed attempts cheap.
        let due = limit > 4 * tried || limit == MAX_ENTRIES;
        if due
            && self.tried.compare_exchange(tried, limit, Relaxed, Relaxed).is_ok()
            && let Some(table) = build(limit as usize)
        {
            self.table.set(table).ok();
        }
    }
}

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
}

impl Automaton for Graph {
    type State = u32;

    fn n_tokens(&self) -> u32 {
        self.n_tokens as u32
    }

    fn n_labels(&self) -> u32 {
        MAX_IDS
    }

    fn start(&self) -> u32 {
        0
    }

    #[inline]
    fn step(&self, state: u32, token: u32) -> u32 {
        self.next[state as usize * self.n_tokens + token as usize]
    }

    #[inline]
    fn label(&self, state: u32) -> u32 {
        self.labels[state as usize]
    }

    #[inline]
    fn allows(&self, state: u32, token: u32) -> bool {
        token < self.n_tokens() && self.step(state, token) != NO_MOVE
    }
}

/// The storage of a [`Table`].
pub(super) enum KernelTable {
    Binary([[bool; 2]; 2]),
    Eight(Vec<u32>, Vec<Run<u8, 8>>),
    Four(Vec<u32>, Vec<Run<u8, 4>>),
    Two(Vec<u32>, Vec<Run<u16, 2>>),
    One(Vec<u32>, Vec<Run<u32, 1>>),
    Packed { entries: Vec<u32>, label_bits: u32, next_bits: u32 },
}

impl KernelTable {
    pub fn derive<A: Automaton>(automaton: &A, limit: usize) -> Option<Self> {
        let moves = Moves::of(automaton, limit)?;
        let suits = |stride| {
            Table::can_stride(automaton, stride)
                && moves.labels.len() * moves.outcomes.pow(stride) <= MAX_STRIDED_ENTRIES
        };
        let binary = moves.tokens == [0, 1, 0, 1] && moves.labels == [0, 1] && automaton.cues() == Cues::None;
        let (n_tokens, n_labels) = (automaton.n_tokens(), automaton.n_labels());
        Some(match (u8::holds(n_tokens, n_labels), u16::holds(n_tokens, n_labels)) {
            _ if binary => Self::Binary([0, 2].map(|row| [row, row + 1].map(|entry| moves.next[entry] == 1))),
            (true, _) if suits(8) => moves.strided(Self::Eight),
            (true, _) if suits(4) => moves.strided(Self::Four),
            (_, true) if suits(2) => moves.strided(Self::Two),
            _ => match moves.packed(n_tokens, n_labels) {
                Some(packed) => packed,
                // Arithmetic on one word, sixteen lanes at a time, beats a table this large.
                None if size_of::<A::State>() <= size_of::<u32>() => return None,
                None => moves.strided(Self::One),
            },
        })
    }

    pub fn borrow(&self) -> Table<'_> {
        match self {
            Self::Binary(next) => Table::Binary(*next),
            Self::Eight(next, runs) => Table::Strided { next, runs: Runs::Eight(runs) },
            Self::Four(next, runs) => Table::Strided { next, runs: Runs::Four(runs) },
            Self::Two(next, runs) => Table::Strided { next, runs: Runs::Two(runs) },
            Self::One(next, runs) => Table::Strided { next, runs: Runs::One(runs) },
            &Self::Packed { ref entries, label_bits, next_bits } => {
                Table::Packed { entries, label_bits, next_bits }
            }
        }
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

    fn packed(&self, n_tokens: u32, n_labels: u32) -> Option<KernelTable> {
        let bits = |largest: u32| (largest | 1).ilog2() + 1;
        let (label_bits, next_bits) = (bits(n_labels), bits(self.next.len() as u32 - 1));
        if bits(n_tokens - 1) + label_bits + next_bits > u32::BITS {
            return None;
        }
        let entries = self.next.iter().zip(&self.tokens).map(|(&next, token)| {
            let label = self.labels[next as usize] & ((1 << label_bits) - 1);
            (token << label_bits | label) << next_bits | (next * self.outcomes as u32)
        });
        Some(KernelTable::Packed { entries: entries.collect(), label_bits, next_bits })
    }

    fn strided<Id: Element, const M: usize>(
        &self,
        wrap: fn(Vec<u32>, Vec<Run<Id, M>>) -> KernelTable,
    ) -> KernelTable {
        let empty = Run { tokens: [Id::IGNORED; M], labels: [Id::IGNORED; M] };
        let mut entries: Vec<_> = (0..self.labels.len() as u32).map(|state| (state, empty)).collect();
        for place in 0..M {
            let longer = entries.iter().flat_map(|&(state, mut run)| {
                (0..self.outcomes).map(move |draw| {
                    let entry = state as usize * self.outcomes + draw;
                    run.tokens[place] = Id::from_token(self.tokens[entry]);
                    run.labels[place] = Id::from_label(self.labels[self.next[entry] as usize]);
                    (self.next[entry], run)
                })
            });
            entries = longer.collect();
        }
        let codes = self.outcomes.pow(M as u32) as u32;
        let (next, runs) = entries.into_iter().map(|(state, run)| (state * codes, run)).unzip();
        wrap(next, runs)
    }
}
