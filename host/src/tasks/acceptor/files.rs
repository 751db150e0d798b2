//! Reads a machine from a JSON transition table or from AT&T text.

use foldhash::HashMap;
use serde::Deserialize;

use super::{Acceptor, MAX_STATES, check_size};
use crate::error::bail;
use crate::{Error, Result};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Json {
    transitions: Vec<Vec<Option<u16>>>,
    #[serde(default)]
    start: u16,
    #[serde(default)]
    accepting: Vec<u16>,
}

impl Acceptor {
    pub fn parse(text: &str, alphabet: Option<&str>) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let json = match text.trim_start().bytes().next() {
            Some(b'{') => serde_json::from_str(text),
            Some(b'[') => serde_json::from_str(text).map(|transitions| Json {
                transitions,
                start: 0,
                accepting: Vec::new(),
            }),
            _ => return Self::from_att(text, alphabet),
        };
        if alphabet.is_some() {
            bail!("a JSON table numbers its tokens, so it takes no alphabet");
        }
        Self::from_json(json.map_err(Error::invalid)?)
    }

    fn from_json(Json { transitions, start, accepting }: Json) -> Result<Self> {
        let (states, tokens) = (transitions.len(), transitions.first().map_or(0, Vec::len));
        check_size(states, tokens)?;
        if let Some(state) = transitions.iter().position(|moves| moves.len() != tokens) {
            bail!("state {state} has {} moves, but state 0 has {tokens}", transitions[state].len());
        }
        let next = transitions.concat();
        let named = next.iter().flatten().chain(&accepting).chain([&start]);
        if let Some(state) = named.max().filter(|&&state| usize::from(state) >= states) {
            bail!("there is no state {state}: the table has states 0 to {}", states - 1);
        }
        Self::completed(tokens, start, &next, &accepting)
    }

    fn from_att(text: &str, alphabet: Option<&str>) -> Result<Self> {
        let (mut moves, mut accepting, mut start) = (Vec::new(), Vec::new(), None);
        for (line, number) in text.split(if text.contains('\n') { '\n' } else { '\r' }).zip(1..) {
            let state = |field: &str| {
                let cause =
                    || format!("line {number}: a state is a number below {MAX_STATES}, not {field:.40}");
                field.parse::<u16>().map_err(|_| Error::Invalid(cause()))
            };
            let fields: Vec<_> = line.split_whitespace().take(6).collect();
            match fields[..] {
                [] => continue,
                [last] => accepting.push(state(last)?),
                // A weight may follow, but two whole numbers could as well be a move that lost its symbol.
                [last, weight] if weight == "0" || weight.contains('.') && weight.parse::<f64>().is_ok() => {
                    accepting.push(state(last)?);
                }
                [from, to, symbol] | [from, to, symbol, _] | [from, to, symbol, _, _] => {
                    moves.push((number, state(from)?, state(to)?, symbol));
                }
                _ => bail!("line {number}: expected `from to in out`, or one accepting state"),
            }
            start.get_or_insert(state(fields[0])?);
        }

        let symbols = match alphabet {
            Some(alphabet) if alphabet.contains(',') => alphabet.split(',').map(str::trim).collect(),
            Some(alphabet) => alphabet.split_inclusive(|_| true).collect(),
            None => sorted(moves.iter().map(|&(.., symbol)| symbol).collect()),
        };
        let tokens: HashMap<_, _> = symbols.iter().zip(0..).collect();
        if tokens.len() < symbols.len() {
            bail!("the alphabet holds a symbol twice");
        }
        let named = moves.iter().flat_map(|&(_, from, to, _)| [from, to]).chain(accepting.iter().copied());
        let states = named.max().map_or(0, |last| usize::from(last) + 1);
        check_size(states, symbols.len())?;

        let mut next = vec![None; states * symbols.len()];
        for (number, from, to, symbol) in moves {
            if matches!(symbol, "<eps>" | "<epsilon>" | "@0@" | "@_EPSILON_SYMBOL_@") {
                bail!("line {number}: the machine must be deterministic, with no empty moves");
            }
            let Some(token) = tokens.get(&symbol) else {
                bail!("line {number}: {symbol:.40} is not in the alphabet")
            };
            if next[usize::from(from) * symbols.len() + token].replace(to).is_some_and(|other| other != to) {
                bail!(
                    "line {number}: the machine must be deterministic, but state {from} has two moves on {symbol:.40}"
                );
            }
        }
        Self::completed(symbols.len(), start.unwrap_or(0), &next, &accepting)
    }

    /// Sends the missing moves to a new dead state, after the last one.
    fn completed(n_tokens: usize, start: u16, next: &[Option<u16>], accepting: &[u16]) -> Result<Self> {
        let dead = next.len() / n_tokens;
        let states = dead + usize::from(next.contains(&None));
        check_size(states, n_tokens)?;
        let mut next: Vec<_> = next.iter().map(|state| state.map_or(dead as u32, u32::from)).collect();
        next.resize(states * n_tokens, dead as u32);
        let mut flags = vec![false; states];
        accepting.iter().for_each(|&state| flags[usize::from(state)] = true);
        Ok(Self { n_tokens, start: start.into(), next, accepting: flags })
    }
}

/// Each symbol once: numbers by value, then the others by their text.
fn sorted(mut symbols: Vec<&str>) -> Vec<&str> {
    symbols.sort_unstable();
    symbols.dedup();
    symbols.sort_by_key(|symbol| symbol.parse().unwrap_or(u64::MAX));
    symbols
}
