//! Every input of one length, numbered in dictionary order.

use std::ops::Range;

use foldhash::HashMap;
use seqmill_core::automata::{Automaton, Cues, Split};
use seqmill_core::batch::{Rows, Table};

use super::Id;
use super::series::write_row;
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
        let kept = (0..self.count as u32)
            .filter(|&number| split.contains(self.path(number).map(|(token, _)| token)));
        self.kept = Some(kept.collect());
        Ok(())
    }

    pub fn fill<T: Id>(&self, mut rows: Rows<T>, index: &impl Fn(usize) -> u64) -> Result<()> {
        for row in 0..rows.lengths.len() {
            let number = self.kept.as_ref().map_or(index(row) as u32, |kept| kept[index(row) as usize]);
            write_row(&mut rows, row, self.width, self.path(number))?;
        }
        Ok(())
    }

    fn path(&self, mut number: u32) -> impl Iterator<Item = (u32, u32)> {
        let mut node = 0;
        std::iter::from_fn(move || {
            let range = self.nodes.get(node)?;
            let edges = &self.edges[range.start as usize..range.end as usize];
            let edge = &edges[edges.partition_point(|edge| edge.before <= number) - 1];
            (number, node) = (number - edge.before, edge.target as usize);
            Some((edge.token, edge.label))
        })
    }
}
