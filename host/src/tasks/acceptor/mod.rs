//! Machines with accepting states: Tomita's, those from files, and those of regular expressions.

mod accepted;
mod files;
mod minimise;
mod pattern;

use std::sync::Arc;

use seqmill_core::automata::{AcceptorLabel, Automaton, Dfa, Tomita};
use seqmill_core::random::Chance;

use self::accepted::Accepted;
use super::machine::{Machine, erase};
use crate::Result;
use crate::error::bail;

const MAX_STATES: usize = 1 << 16;
const MAX_MOVES: usize = 1 << 22;

/// A complete deterministic automaton, with its states numbered as its author numbered them.
pub(super) struct Acceptor {
    n_tokens: usize,
    start: usize,
    /// The successor for each state and token.
    next: Vec<u32>,
    accepting: Vec<bool>,
}

impl Acceptor {
    pub fn tomita(grammar: u32) -> Result<Self> {
        let tomita = Tomita::new(grammar, AcceptorLabel::Accept)?;
        let states = 0..Tomita::new(grammar, AcceptorLabel::State)?.n_labels();
        let next = states.clone().flat_map(|state| [0, 1].map(|token| tomita.step(state, token))).collect();
        Ok(Self {
            n_tokens: 2,
            start: 0,
            next,
            accepting: states.map(|state| tomita.label(state) == 1).collect(),
        })
    }

    pub fn into_machine(self, label: AcceptorLabel, accepted: Option<f64>) -> Result<Arc<dyn Machine>> {
        if (label != AcceptorLabel::State || accepted.is_some()) && !self.accepting.contains(&true) {
            bail!("the machine has no accepting state, so it accepts nothing");
        }
        let labels: Vec<u32> = match label {
            AcceptorLabel::Accept => self.accepting.iter().map(|&accepting| accepting.into()).collect(),
            AcceptorLabel::State => (0..self.accepting.len() as u32).collect(),
            AcceptorLabel::NextMask => self.next_masks()?,
        };
        // The core starts in state 0, so that state and the start trade numbers.
        let traded = |state: usize| {
            if state == self.start {
                0
            } else if state == 0 {
                self.start
            } else {
                state
            }
        };
        let states = (0..labels.len()).map(traded);
        let moves: Vec<u16> = states
            .clone()
            .flat_map(|state| self.moves(state))
            .map(|&next| traded(next as usize) as u16)
            .collect();
        let machine = erase(Dfa::new(
            self.n_tokens as u32,
            moves,
            states.map(|state| labels[state]).collect::<Vec<_>>(),
        )?);
        Ok(match accepted {
            Some(share) => Arc::new(Accepted::new(machine, self, &labels, Chance::new(share)?)),
            None => machine,
        })
    }

    fn moves(&self, state: usize) -> &[u32] {
        &self.next[state * self.n_tokens..][..self.n_tokens]
    }

    /// For each state, the moves that lead to it, as token and source.
    fn arrivals(&self) -> Vec<Vec<(u32, u32)>> {
        let mut arrivals = vec![Vec::new(); self.accepting.len()];
        for (entry, &target) in self.next.iter().enumerate() {
            arrivals[target as usize].push(((entry % self.n_tokens) as u32, (entry / self.n_tokens) as u32));
        }
        arrivals
    }

    fn next_masks(&self) -> Result<Vec<u32>> {
        if self.n_tokens > 31 {
            bail!("a next_mask of {} tokens does not fit a signed 32-bit label", self.n_tokens);
        }
        let (arrivals, mut masks) = (self.arrivals(), vec![0; self.accepting.len()]);
        let mut alive: Vec<_> = (0..masks.len()).filter(|&state| self.accepting[state]).collect();
        while let Some(state) = alive.pop() {
            for &(token, source) in &arrivals[state] {
                if masks[source as usize] == 0 && !self.accepting[source as usize] {
                    alive.push(source as usize);
                }
                masks[source as usize] |= 1 << token;
            }
        }
        Ok(masks)
    }
}

fn check_size(states: usize, tokens: usize) -> Result<()> {
    if states == 0 || tokens == 0 {
        bail!("the machine has no moves");
    }
    if states > MAX_STATES || tokens > MAX_STATES || states * tokens > MAX_MOVES {
        bail!("{states} states and {tokens} tokens are past the limits: 65536 of each, and 2^22 moves");
    }
    Ok(())
}
