//! Labels tokens that the user brings.

use seqmill_core::automata::{self, Automaton, Element, Labeller};

use super::Task;
use crate::{Error, Result};

/// A row of tokens, and room for as many labels.
pub type Labelled<'a> = (&'a [i64], &'a mut [i64]);

/// In one row each step waits for the one before, so this many rows go side by side.
const SIDE_BY_SIDE: usize = 4;

impl Task {
    /// Writes the label of each of `tokens` to `labels`, which is as long. An ignored label is -100.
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

pub(super) fn label(
    automaton: &impl Automaton,
    rows: &mut [Labelled],
) -> Result<(), (usize, seqmill_core::Error)> {
    let mut blocks = rows.as_chunks_mut().0.iter_mut();
    let done = SIDE_BY_SIDE * blocks.by_ref().map_while(|block| side_by_side(automaton, block)).count();
    // These are the last few rows, or begin with a block that has an error to name.
    (done..).zip(&mut rows[done..]).try_for_each(|(row, (tokens, labels))| {
        automata::label(automaton, tokens, labels).map_err(|error| (row, error))
    })
}

fn side_by_side<A: Automaton>(automaton: &A, rows: &mut [Labelled; SIDE_BY_SIDE]) -> Option<()> {
    let feed =
        |labeller: &mut Labeller<A>, token: i64| labeller.feed(token.to_token()).ok().map(i64::from_label);
    let shortest = rows.iter().map(|(tokens, labels)| tokens.len().min(labels.len())).min()?;
    let mut lanes = rows
        .each_mut()
        .map(|(tokens, labels)| (Labeller::new(automaton), &tokens[..shortest], &mut labels[..shortest]));
    for at in 0..shortest {
        for (labeller, tokens, labels) in &mut lanes {
            labels[at] = feed(labeller, tokens[at])?;
        }
    }
    for (mut labeller, (tokens, labels)) in lanes.map(|lane| lane.0).into_iter().zip(rows) {
        for (&token, label) in tokens[shortest..].iter().zip(labels.get_mut(shortest..tokens.len())?) {
            *label = feed(&mut labeller, token)?;
        }
    }
    Some(())
}
