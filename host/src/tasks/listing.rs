//! Every input of one length, numbered in dictionary order.

use std::ops::Range;

use foldhash::HashMap;
use seqmill_core::automata::{Automaton, Cues, Split};
use seqmill_core::batch::{Rows, Table};

use super::Id;
use crate::Result;
use crate::error::bail;

const MAX_INPUTS: u64 = 1 << 32;
const MAX_EDGES: usize = 1 << 22;
/// Listing one split takes a pass over all inputs, and a number for each that is kept.
const MAX_SPLIT_INPUTS: u64 = 1 << 25;

/// The inputs as paths through a graph with a node for each position and each state reached there.
pub(crate) struct Listing {
    /// The edges of each node. Nodes stand in the order of their positions.
    nodes: Vec<Range<u32>>,
    edges: Vec<Edge>,
    count: u64,
    width: usize,
    kept: Option<Vec<u32>>,
}

struct Edge {
    token: u32,
    label: u32,
    target: u32,
    /// How many paths leave the same node by an earlier edge.
    before: u32,
}

impl Listing {
    pub fn of(automaton: &impl Automaton, width: u32) -> Result<Self> {
        let too_many = || bail!("length {width} has too many inputs to list them all");
        let (mut nodes, mut edges) = (Vec::new(), Vec::new());
        // The states at one position, each with the number of paths to it.
        let mut layer = vec![(automaton.start(), 1u64)];
        for position in 0..width {
            let draws = match automaton.cues() {
                Cues::FromEnd { distance, draw } if position + distance == width => draw..draw + 1,
                _ => 0..Table::outcomes(automaton),
            };
            if edges.len().saturating_add(layer.len().saturating_mul(draws.len())) > MAX_EDGES {
                return too_many();
            }
            let (mut next, mut numbers) = (Vec::new(), HashMap::default());
            let first_of_next = nodes.len() + layer.len();
            for (state, paths) in layer {
                let mut tokens: Vec<_> = draws.clone().map(|draw| automaton.token(state, draw)).collect();
                tokens.sort_unstable();
                tokens.dedup();
                nodes.push(edges.len() as u32..(edges.len() + tokens.len()) as u32);
                for token in tokens {
                    let state = automaton.step(state, token);
                    let number = *numbers.entry(state).or_insert_with(|| {
                        next.push((state, 0));
                        next.len() - 1
                    });
                    next[number].1 += paths;
                    let target = (first_of_next + number) as u32;
                    edges.push(Edge { token, label: automaton.label(state), target, before: 0 });
                }
            }
            if next.iter().map(|(_, paths)| paths).sum::<u64>() > MAX_INPUTS {
                return too_many();
            }
            layer = next;
        }

        let mut paths = vec![1u64; nodes.len() + layer.len()];
        for (node, range) in nodes.iter().enumerate().rev() {
            paths[node] =
                edges[range.start as usize..range.end as usize].iter_mut().fold(0, |before, edge| {
                    edge.before = before as u32;
                    before + paths[edge.target as usize]
                });
        }
        Ok(Self { nodes, edges, count: paths[0], width: width as usize, kept: None })
    }

    pub fn count(&self) -> u64 {
        self.kept.as_ref().map_or(self.count, |kept| kept.len() as u64)
    }

    pub fn keep(&mut self, split: Split) -> Result<()> {
        if self.count > MAX_SPLIT_INPUTS {
            bail!("{} inputs are too many to list one split of them; the limit is 2^25", self.count);
        }
        let mut path = Path::<i32>::new(self);
        let in_split = |&number: &u32| {
            path.go_to(number);
            split.contains(path.tokens.iter().map(|&token| token as u32))
        };
        self.kept = Some((0..self.count as u32).filter(in_split).collect());
        Ok(())
    }

    pub fn fill<T: Id>(&self, rows: Rows<T>, index: &impl Fn(usize) -> u64) -> Result<()> {
        let mut path = Path::new(self);
        for (row, length) in rows.lengths.iter_mut().enumerate() {
            path.go_to(self.kept.as_ref().map_or(index(row) as u32, |kept| kept[index(row) as usize]));
            for (ids, slots) in [(&path.tokens, &mut *rows.tokens), (&path.labels, &mut *rows.labels)] {
                let slots = slots.get_mut(row * rows.pitch..row * rows.pitch + self.width);
                slots.ok_or(seqmill_core::Error::Capacity)?.copy_from_slice(ids);
            }
            *length = self.width as u32;
        }
        Ok(())
    }
}

/// One input. Its neighbours in the list differ only near the end, so little of it is worked out again.
struct Path<'a, T> {
    listing: &'a Listing,
    number: u32,
    /// The edge at each position.
    edges: Vec<usize>,
    tokens: Vec<T>,
    labels: Vec<T>,
}

impl<'a, T: Id> Path<'a, T> {
    fn new(listing: &'a Listing) -> Self {
        let ids = vec![T::default(); listing.width];
        let mut path =
            Self { listing, number: 0, edges: vec![0; ids.len()], tokens: ids.clone(), labels: ids };
        path.descend(0, 0);
        path
    }

    #[inline(always)]
    fn go_to(&mut self, number: u32) {
        match number.checked_sub(self.number) {
            Some(ahead) if ahead as usize <= self.edges.len() => (0..ahead).for_each(|_| self.advance()),
            _ => self.seek(number),
        }
        self.number = number;
    }

    /// Turns to the next input, as an odometer does.
    #[inline(always)]
    fn advance(&mut self) {
        let has_sibling =
            |&edge: &usize| self.listing.edges.get(edge + 1).is_some_and(|next| next.before > 0);
        let position = self.edges.iter().rposition(has_sibling).expect("an input follows");
        self.descend(position, self.edges[position] + 1);
    }

    /// Takes `edge` at `position`, and the first edge at each later one.
    #[inline(always)]
    fn descend(&mut self, position: usize, edge: usize) {
        let first = self.take(position, edge);
        (position + 1..self.edges.len())
            .fold(first, |node, position| self.take(position, self.listing.nodes[node].start as usize));
    }

    fn seek(&mut self, mut number: u32) {
        let (Listing { nodes, edges, .. }, mut node) = (self.listing, 0);
        for position in 0..self.edges.len() {
            let (first, end) = (nodes[node].start as usize, nodes[node].end as usize);
            let edge = first + edges[first..end].partition_point(|edge| edge.before <= number) - 1;
            number -= edges[edge].before;
            node = self.take(position, edge);
        }
    }

    /// Returns the node that the edge leads to.
    #[inline(always)]
    fn take(&mut self, position: usize, edge: usize) -> usize {
        let Edge { token, label, target, .. } = self.listing.edges[edge];
        (self.edges[position], self.tokens[position], self.labels[position]) =
            (edge, T::from_token(token), T::from_label(label));
        target as usize
    }
}
