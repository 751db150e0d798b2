//! Hides an automaton's type, and keeps the tables derived from it.

use std::sync::Arc;

use seqmill_core::Error;
use seqmill_core::automata::{Automaton, Cues, Examples, Law, Lengths};
use seqmill_core::batch::{self, Level, Pick, Table};

use super::dtype::{AnyRows, with_rows};
use super::kernel_table::KernelTable;
use super::labelling::{self, Labelled, Lookup};
use super::lazy::Lazy;
use super::listing::Listing;
use super::tables::{Graph, Moves};

pub(crate) type Picker<'a> = &'a dyn Fn(usize, &mut [Pick]);

pub(crate) trait Machine: Send + Sync {
    fn n_tokens(&self) -> u32;
    fn n_labels(&self) -> u32;
    fn row_length(&self, length: u32) -> u32;
    /// Announces this many tokens of work, and builds the table if they are worth it.
    fn expect(&self, tokens: u64);
    fn fill(&self, level: Level, examples: &Examples, pick: Picker, rows: AnyRows) -> Result<(), Error>;
    /// An error comes with the number of its row.
    fn label(&self, level: Level, rows: &mut [Labelled]) -> Result<(), (usize, Error)>;
    /// The machine that draws examples of these lengths.
    fn for_lengths(self: Arc<Self>, lengths: Lengths) -> crate::Result<Arc<dyn Machine>>;
    /// Its states and tokens, unless there are more than `limit` moves.
    fn graph(&self, limit: usize) -> Option<Graph>;
    /// How its inputs are drawn, unless there are more than `limit` moves or no law describes them.
    fn moves(&self, limit: usize) -> Option<(Moves, Law<'_>, Cues)>;
    /// Every input with this many tokens.
    fn listing(&self, tokens: u32) -> crate::Result<Listing>;
}

pub(super) fn erase<A: Automaton + Send + Sync + 'static>(automaton: A) -> Arc<dyn Machine> {
    erase_with(automaton, KernelTable::derive)
}

/// The same, with a way of its own to build a table of at most so many entries.
pub(super) fn erase_with<A: Automaton + Send + Sync + 'static>(
    automaton: A,
    derive: impl Fn(&A, usize) -> Option<KernelTable> + Send + Sync + 'static,
) -> Arc<dyn Machine> {
    let (kernel_table, lookup) = Default::default();
    Arc::new(Erased { automaton, derive: Box::new(derive), kernel_table, lookup })
}

type Derive<A> = dyn Fn(&A, usize) -> Option<KernelTable> + Send + Sync;

struct Erased<A> {
    automaton: A,
    derive: Box<Derive<A>>,
    kernel_table: Lazy<KernelTable>,
    lookup: Lazy<Lookup>,
}

impl<A: Automaton + Send + Sync + 'static> Erased<A> {
    /// Labels with the kernel, if this is a large product of groups and the rows are good.
    fn multiply(&self, level: Level, tokens: u64, rows: &mut [Labelled]) -> bool {
        if size_of::<A::State>() > size_of::<u64>() {
            self.expect(tokens);
        }
        let Some(Table::Product { factors, tables }) = self.kernel_table.get().map(KernelTable::borrow)
        else {
            return false;
        };
        let elements = 0..self.n_tokens().into();
        rows.iter().all(|(tokens, _)| tokens.iter().all(|token| elements.contains(token)))
            && batch::multiply(level, factors, &tables, rows).is_ok()
    }
}

impl<A: Automaton + Send + Sync + 'static> Machine for Erased<A> {
    fn n_tokens(&self) -> u32 {
        self.automaton.n_tokens()
    }

    fn n_labels(&self) -> u32 {
        self.automaton.n_labels()
    }

    fn row_length(&self, length: u32) -> u32 {
        self.automaton.row_length(length)
    }

    fn expect(&self, tokens: u64) {
        self.kernel_table.earn(tokens, |limit| (self.derive)(&self.automaton, limit));
    }

    fn fill(&self, level: Level, examples: &Examples, pick: Picker, rows: AnyRows) -> Result<(), Error> {
        let automaton = &self.automaton;
        let table = self.kernel_table.get().map(KernelTable::borrow);
        let table = table.as_ref();
        with_rows!(rows => batch::fill(level, automaton, table, examples, pick, rows))
    }

    fn label(&self, level: Level, rows: &mut [Labelled]) -> Result<(), (usize, Error)> {
        if self.lookup.get().is_none() {
            let tokens = rows.iter().map(|(tokens, _)| tokens.len() as u64).sum();
            // A step on one word is quicker than a lookup that misses the first-level cache.
            let most = if size_of::<A::State>() <= size_of::<u32>() { 1 << 12 } else { usize::MAX };
            self.lookup.earn(8 * tokens, |limit| self.graph(limit.min(most)).map(Lookup::of));
            if self.lookup.get().is_none() && self.multiply(level, tokens, rows) {
                return Ok(());
            }
        }
        // Stepping also finds the first error.
        let looked_up = self.lookup.get().and_then(|lookup| lookup.label(rows));
        looked_up.map_or_else(|| labelling::step_through(&self.automaton, rows), Ok)
    }

    fn for_lengths(self: Arc<Self>, _: Lengths) -> crate::Result<Arc<dyn Machine>> {
        Ok(self)
    }

    fn graph(&self, limit: usize) -> Option<Graph> {
        Graph::of(&self.automaton, limit)
    }

    fn moves(&self, limit: usize) -> Option<(Moves, Law<'_>, Cues)> {
        Some((Moves::of(&self.automaton, limit)?, self.automaton.law(), self.automaton.cues()))
    }

    fn listing(&self, tokens: u32) -> crate::Result<Listing> {
        Listing::of(&self.automaton, tokens)
    }
}
