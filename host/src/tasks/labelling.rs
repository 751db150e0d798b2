//! Labels tokens that the user brings.

use seqmill_core::automata::{self, Automaton, Element};

use super::Task;
use super::tables::Graph;
use crate::{Error, Result};

/// A row of tokens, and room for as many labels.
pub type Labelled<'a> = (&'a [i64], &'a mut [i64]);

/// In one row each step waits for the one before, so this many rows go side by side.
const SIDE_BY_SIDE: usize = 4;
/// The processor overlaps shorter rows than this by itself.
const SHORT: usize = 32;

impl Task {
    /// Writes the label of each of `tokens` to `labels`, which is as long. An ignored label is -100.
    ///
    /// ```
    /// let task = seqmill::Task::from_config(seqmill::json!({"name": "parity"}))?;
    /// let mut labels = [0; 4];
    /// task.label(&[1, 0, 1, 1], &mut labels)?;
    /// assert_eq!(labels, [1, 1, 0, 1]);
    /// # Ok::<(), seqmill::Error>(())
    /// ```
    pub fn label(&self, tokens: &[i64], labels: &mut [i64]) -> Result<()> {
        self.label_rows(&mut [(tokens, labels)]).map_err(|(_, error)| error)
    }

    /// Labels many rows, faster than one by one. An error comes with the number of the first bad row.
    pub fn label_rows(&self, rows: &mut [Labelled]) -> Result<(), (usize, Error)> {
        self.machine.label(self.level, rows).map_err(|(row, error)| {
            let seqmill_core::Error::UnknownToken { position } = error else { return (row, error.into()) };
            let (token, last) = (rows[row].0[position], self.n_tokens() - 1);
            let cause = match (0..=last.into()).contains(&token) {
                true => "not allowed there".into(),
                false => format!("outside the alphabet, 0 to {last}"),
            };
            (row, Error::invalid(format!("token {token} at position {position} is {cause}")))
        })
    }
}

/// Labels by the step function.
pub(super) fn step_through(
    automaton: &impl Automaton,
    rows: &mut [Labelled],
) -> Result<(), (usize, seqmill_core::Error)> {
    rows.iter_mut().enumerate().try_for_each(|(row, (tokens, labels))| {
        automata::label(automaton, tokens, labels).map_err(|error| (row, error))
    })
}

/// A [`Graph`] in the form that is quickest to follow.
pub(super) struct Lookup {
    n_tokens: usize,
    /// For each state and token, where the successor's entries begin, and its label. A move that is
    /// not allowed leads past the end.
    entries: Vec<(u32, i32)>,
}

impl Lookup {
    pub fn of(graph: Graph) -> Self {
        let entry = |&next: &u32| match graph.labels.get(next as usize) {
            Some(&label) => (next * graph.n_tokens as u32, i32::from_label(label)),
            None => (graph.next.len() as u32, 0),
        };
        Self { n_tokens: graph.n_tokens, entries: graph.next.iter().map(entry).collect() }
    }

    /// None if any row is bad.
    pub fn label(&self, rows: &mut [Labelled]) -> Option<()> {
        for rows in rows.chunks_mut(SIDE_BY_SIDE) {
            let (done, states) = match rows.first_chunk_mut().filter(|rows| rows[0].0.len() >= SHORT) {
                Some(rows) => self.side_by_side(rows)?,
                None => Default::default(),
            };
            for ((tokens, labels), mut state) in rows.iter_mut().zip(states) {
                for (&token, label) in tokens[done..].iter().zip(labels.get_mut(done..tokens.len())?) {
                    *label = self.step(&mut state, token)?;
                }
                self.entries.get(state)?;
            }
        }
        Some(())
    }

    /// Labels as far as the shortest row goes, and returns how far that is, and the states there.
    fn side_by_side(&self, rows: &mut [Labelled; SIDE_BY_SIDE]) -> Option<(usize, [usize; SIDE_BY_SIDE])> {
        let shortest = rows.iter().map(|(tokens, labels)| tokens.len().min(labels.len())).min()?;
        let mut states = [0; SIDE_BY_SIDE];
        for at in 0..shortest {
            for ((tokens, labels), state) in rows.iter_mut().zip(&mut states) {
                labels[..shortest][at] = self.step(state, tokens[..shortest][at])?;
            }
        }
        Some((shortest, states))
    }

    #[inline(always)]
    fn step(&self, state: &mut usize, token: i64) -> Option<i64> {
        let token = usize::try_from(token).ok().filter(|&token| token < self.n_tokens)?;
        let &(next, label) = self.entries.get(*state + token)?;
        *state = next as usize;
        Some(label.into())
    }
}
