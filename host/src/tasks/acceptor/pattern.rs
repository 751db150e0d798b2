//! The automaton of a regular expression.

use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind};

use super::{Acceptor, MAX_MOVES, check_size};
use crate::error::bail;
use crate::tasks::tables::explore;
use crate::{Error, Result};

const MAX_PATTERN: usize = 1 << 14;
const TOO_LARGE: &str = "the automaton of this pattern is too large";

impl Acceptor {
    pub fn of_pattern(pattern: &str, alphabet: &str) -> Result<Self> {
        let symbols: Vec<_> = alphabet.split_inclusive(|_| true).collect();
        if symbols.is_empty() || symbols.iter().collect::<foldhash::HashSet<_>>().len() < symbols.len() {
            bail!("alphabet must hold one or more characters, each once");
        }
        if pattern.len() > MAX_PATTERN {
            bail!("the pattern is longer than the limit of {MAX_PATTERN} bytes");
        }
        let dfa = compile(pattern, alphabet)?;
        let start = dfa.start_state(&start::Config::new().anchored(Anchored::Yes)).map_err(Error::invalid)?;
        let step = |state, token: u32| {
            Some(symbols[token as usize].bytes().fold(state, |state, byte| dfa.next_state(state, byte)))
        };
        let (states, next) =
            explore(start, symbols.len() as u32, MAX_MOVES, step).ok_or_else(|| Error::invalid(TOO_LARGE))?;
        let accepting: Vec<_> =
            states.iter().map(|&state| dfa.is_match_state(dfa.next_eoi_state(state))).collect();
        if !accepting.contains(&true) {
            bail!("the pattern matches no string over the alphabet {alphabet}");
        }
        let minimal = Self { n_tokens: symbols.len(), start: 0, next, accepting }.minimised();
        check_size(minimal.accepting.len(), symbols.len()).map_err(|error| error.at(TOO_LARGE))?;
        Ok(minimal)
    }
}

fn compile(pattern: &str, alphabet: &str) -> Result<dense::DFA<Vec<u32>>> {
    let nfa = thompson::Config::new().which_captures(WhichCaptures::None).nfa_size_limit(Some(1 << 20));
    let nfa = thompson::Compiler::new().configure(nfa).build(pattern).map_err(|error| {
        match std::error::Error::source(&error) {
            Some(syntax) => Error::invalid(syntax),
            None => Error::invalid(error).at(TOO_LARGE),
        }
    })?;
    // `All` keeps every alternative alive. The usual search would drop those after the first that matches.
    let config =
        dense::Config::new().match_kind(MatchKind::All).start_kind(StartKind::Anchored).accelerate(false);
    let config = config.dfa_size_limit(Some(32 << 20)).determinize_size_limit(Some(16 << 20));
    // Without this, every `.` would bring states for all of UTF-8.
    let unused = (0..=u8::MAX).filter(|byte| !alphabet.as_bytes().contains(byte));
    let config = unused.fold(config, |config, byte| config.quit(byte, true));
    dense::Builder::new().configure(config).build_from_nfa(&nfa).map_err(|error| {
        match error.is_size_limit_exceeded() {
            true => Error::invalid(TOO_LARGE),
            false => Error::invalid(error),
        }
    })
}
