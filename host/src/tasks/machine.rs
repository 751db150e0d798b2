//! Hides an automaton's type, and keeps the tables derived from it.

use std::sync::Arc;

use seqmill_core::Error;
use seqmill_core::automata::{self, Automaton, Cues, Examples, Law, Lengths};
use seqmill_core::batch::{self, Level, Pick};

use super::dtype::{AnyRows, with_rows};
use super::listing::Listing;
use super::tables::{Graph, KernelTable, Lazy, Moves};

pub(crate) type Picker<'a> = &'a dyn Fn(usize, &mut [Pick]);

pub(crate) trait Machine: Send + Sync {
    fn n_tokens(&self) -> u32;
    fn n_labels(&self) -> u32;
    fn row_length(&self, length: u32) -> u32;
    /// Announces this many tokens of work, and builds the table if they are worth it.
    fn expect(&self, tokens: u64);
    fn fill(&self, level: Level, examples: &Examples, pick: Picker, rows: AnyRows) -> Result<(), Error>;
    fn label(&self, tokens: &[i64], labels: &mut [i64]) -> Result<(), Error>;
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
    Arc::new(Erased { automaton, kernel_table: Lazy::default(), graph: Lazy::default() })
}

struct Erased<A> {
    automaton: A,
    kernel_table: Lazy<KernelTable>,
    graph: Lazy<Graph>,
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
        self.kernel_table.earn(tokens, |limit| KernelTable::derive(&self.automaton, limit));
    }

    fn fill(&self, level: Level, examples: &Examples, pick: Picker, rows: AnyRows) -> Result<(), Error> {
        let automaton = &self.automaton;
        let table = self.kernel_table.get().map(KernelTable::borrow);
        let table = table.as_ref();
        with_rows!(rows => batch::fill(level, automaton, table, examples, pick, rows))
    }

    fn label(&self, tokens: &[i64], labels: &mut [i64]) -> Result<(), Error> {
        // A step on one word is as quick as a lookup.
        if size_of::<A::State>() > size_of::<u32>() {
            self.graph.earn(8 * tokens.len() as u64, |limit| self.graph(limit));
        }
        match self.graph.get() {
            Some(graph) => automata::label(graph, tokens, labels),
            None => automata::label(&self.automaton, tokens, labels),
        }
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
