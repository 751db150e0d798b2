//! Picks the form of table that suits an automaton, and builds it.

use foldhash::HashMap;
use seqmill_core::automata::{Automaton, Cues, Element, Factor, Group, PermutationGroup};
use seqmill_core::batch::{Run, Runs, Table};

use super::lazy::{MAX_ENTRIES, TOKENS_PER_ENTRY};
use super::tables::Moves;

/// Several positions a lookup pay only while the table stays near the first-level cache.
const MAX_STRIDED_ENTRIES: usize = 1 << 14;
/// Up to this size, a packed table lies in the first-level cache, and takes fewer instructions than a direct one.
const MAX_PACKED_ENTRIES: usize = 1 << 13;

/// The storage of a [`Table`].
pub(super) enum KernelTable {
    Binary([[bool; 2]; 2]),
    Eight(Vec<u32>, Vec<Run<u8, 8>>),
    Four(Vec<u32>, Vec<Run<u8, 4>>),
    Two(Vec<u32>, Vec<Run<u16, 2>>),
    One(Vec<u32>, Vec<Run<u32, 1>>),
    Packed { entries: Vec<u32>, label_bits: u32, next_bits: u32 },
    Direct { next: Vec<u16>, outcomes: u32 },
    Resetting { next: Vec<u32>, runs: Vec<Run<u32, 1>>, first: u32, count: u32 },
    Product { factors: Vec<Factor>, tables: Vec<Vec<u16>> },
    Tokens(Vec<u32>),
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
            _ if moves.next.len() > MAX_PACKED_ENTRIES
                && let Some(next) = moves.direct() =>
            {
                Self::Direct { next, outcomes: moves.outcomes as u32 }
            }
            _ => match moves.packed(n_tokens, n_labels) {
                Some(packed) => packed,
                // Arithmetic on one word, sixteen lanes at a time, beats a table this large.
                None if size_of::<A::State>() <= size_of::<u32>() => return None,
                None => moves.strided(Self::One),
            },
        })
    }

    /// One table if the product is small, or else one for each small group of permutations.
    pub fn of_product(group: &Group, factors: &[Factor], limit: usize) -> Option<Self> {
        let limit = sooner(limit);
        if fits(group) {
            return Self::derive(group, limit);
        }
        let table = |factor: &Factor| match *factor {
            Factor::Symmetric(n) => PermutationGroup::symmetric(n, n).ok(),
            Factor::Alternating(n) => PermutationGroup::alternating(n).ok(),
            Factor::Cyclic(_) => None,
        };
        let tables = factors.iter().map(|factor| match table(factor).filter(fits) {
            Some(group) => Moves::of(&group, limit)?.direct(),
            None => Some(Vec::new()),
        });
        Some(Self::Product { factors: factors.to_vec(), tables: tables.collect::<Option<_>>()? })
    }

    /// One table if the group is small, or else the list of the permutations that move few items.
    pub fn of_few_moved(group: &PermutationGroup, limit: usize) -> Option<Self> {
        let (limit, draws) = (sooner(limit), 0..group.law().outcomes());
        if fits(group) {
            return Self::derive(group, limit);
        }
        (draws.len() <= limit)
            .then(|| Self::Tokens(draws.map(|draw| group.token(group.start(), draw)).collect()))
    }

    /// For a task that can be reset to any of its states, from any of them. A small one has the usual table.
    pub fn of_resets(automaton: &impl Automaton, limit: usize) -> Option<Self> {
        let Cues::Resets { first, count } = automaton.cues() else { return None };
        if u64::from(count) * u64::from(first + count) <= 4 * MAX_PACKED_ENTRIES as u64 {
            return Self::derive(automaton, limit);
        }
        if u64::from(count) * u64::from(first + 1) > limit as u64 {
            return None;
        }
        let step = |state, draw| automaton.step(state, automaton.token(state, draw));
        let resets = (first..first + count).map(|draw| (automaton.start(), draw));
        let states = resets.clone().map(|(start, draw)| step(start, draw));
        let places: HashMap<_, _> = states.clone().zip((0..).step_by(first as usize)).collect();
        let moves = states.flat_map(|state| (0..first).map(move |draw| (state, draw))).chain(resets);
        let entries = moves.map(|(state, draw)| {
            let (token, next) = (automaton.token(state, draw), step(state, draw));
            (places[&next], Run { tokens: [token], labels: [automaton.label(next)] })
        });
        let (next, runs) = entries.unzip();
        Some(Self::Resetting { next, runs, first, count })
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
            &Self::Direct { ref next, outcomes } => Table::Direct { next, outcomes },
            &Self::Resetting { ref next, ref runs, first, count } => {
                Table::Resetting { next, runs, first, count }
            }
            Self::Product { factors, tables } => {
                let tables = std::array::from_fn(|place| tables.get(place).map_or(&[][..], Vec::as_slice));
                Table::Product { factors, tables }
            }
            Self::Tokens(tokens) => Table::Tokens(tokens),
        }
    }
}

/// The limit for a task whose steps are not vectorised, and so each take as long as building an entry.
fn sooner(limit: usize) -> usize {
    (limit as u64 * TOKENS_PER_ENTRY).min(MAX_ENTRIES) as usize
}

/// Whether a group is small enough for a table.
fn fits(group: &impl Automaton) -> bool {
    u64::from(group.n_labels()) * u64::from(group.law().outcomes()) <= MAX_ENTRIES
}

impl Moves {
    /// The successors by label, if each draw is its own token and the labels number the states from the start.
    fn direct(&self) -> Option<Vec<u16>> {
        let (states, pitch) = (self.labels.len(), Table::pitch(self.outcomes as u32) as usize);
        let mut labels = self.labels.clone();
        labels.sort_unstable();
        let counts = |ids: &[u32]| ids.iter().copied().eq(0..ids.len() as u32);
        let narrow = states < 1 << 16 && self.outcomes <= 1 << 16;
        if !(narrow
            && self.labels[0] == 0
            && counts(&labels)
            && self.tokens.chunks(self.outcomes).all(counts))
        {
            return None;
        }
        let mut table = vec![0; states * pitch];
        for (&label, targets) in self.labels.iter().zip(self.next.chunks(self.outcomes)) {
            for (entry, &target) in table[label as usize * pitch..].iter_mut().zip(targets) {
                *entry = self.labels[target as usize] as u16;
            }
        }
        Some(table)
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
