//! Flash tables with any contents.

use seqmill_core::Error;
use seqmill_core::automata::{Automaton, Cues, Element, Examples, IGNORED, Law, Leap, Lengths, Step, label};
use seqmill_core::firmware::{RowLength, Table, TableParts};
use seqmill_core::random::Chance;

use super::cases::Choices;

/// The longest row that is walked.
const ROOM: usize = 300;

/// `right`, or now and then a number near it or near a limit.
fn mostly(choices: &mut Choices, right: u32) -> u32 {
    match choices.byte() {
        ..250 => right,
        _ => {
            let (near, any) = ([right.wrapping_sub(1), right.wrapping_add(1)], choices.word() as u32);
            choices.one_of(&[near[0], near[1], 0, 31, 32, 0xFFFF, 0x1_0000, 0x1_0001, 1 << 31, u32::MAX, any])
        }
    }
}

fn below(choices: &mut Choices, bound: u32) -> u32 {
    let right = u32::from(choices.byte()) % bound.max(1);
    mostly(choices, right)
}

fn list<T>(choices: &mut Choices, length: u32, item: impl Fn(&mut Choices) -> T) -> Vec<T> {
    (0..mostly(choices, length) % 200).map(|_| item(choices)).collect()
}

/// A table is refused, or else gives what its entries say, however wrong they are.
pub fn any_table(bytes: &[u8]) {
    let choices = &mut Choices(bytes);
    let (states, n_tokens) = (choices.one_of(&[2, 1, 3, 9]), choices.one_of(&[2, 1, 3, 4]));
    let (seed, length) = (choices.word(), 1 + u32::from(choices.byte()));
    let (chance, thresholds) =
        (Chance(choices.word() as u32), [(); 2].map(|()| Chance(choices.word() as u32)));
    let [uniform, count] = [n_tokens, 1].map(|right| mostly(choices, right));
    let law = Law::Uniform(uniform);
    let law = choices.one_of(&[law, law, Law::Bits { count, chance }, Law::Weighted(&thresholds)]);
    let [distance, first, count] = [40, n_tokens, 3].map(|bound| below(choices, bound));
    let (from_end, resets) = (Cues::FromEnd { distance, draw: first }, Cues::Resets { first, count });
    let cues = choices.one_of(&[Cues::None, Cues::None, from_end, Cues::Alternating(chance), resets]);

    let outcomes = law.outcomes().max(cues.outcomes()) % 200;
    let (rows, leaping) = (choices.one_of(&[0, 1, states]), choices.one_of(&[0, states]));
    let leap = |choices: &mut Choices| {
        let [a, b, c, d, e, f, g, h] = choices.word().to_le_bytes();
        Leap { tokens: [a, b, c, d], labels: [e, f, g, h], next: below(choices, states) }
    };
    let [even, odd, min] = [(); 3].map(|()| below(choices, 3));
    let parts = TableParts {
        format: mostly(choices, Table::FORMAT),
        n_tokens: mostly(choices, n_tokens),
        n_labels: mostly(choices, 9),
        law,
        cues,
        row_length: RowLength { even: even as i32, odd: odd as i32, min },
        moves: &list(choices, states * n_tokens, |choices| below(choices, states) as u16),
        labels: &list(choices, states, |choices| below(choices, 9)),
        tokens: &list(choices, rows * outcomes, |choices| below(choices, n_tokens) as u16),
        leaps: &list(choices, leaping, |choices| [(); 16].map(|()| leap(choices))),
    };
    let Ok(table) = Table::new(parts) else { return };
    let examples = Examples::new(seed, Lengths::between(1, length).unwrap());
    let steps: Vec<Step> = examples.steps(&table, 0).take(ROOM).collect();
    labels_follow_the_entries(&table, parts, &steps);
    for offset in [0, 1] {
        fills::<u8>(&table, parts, &examples, &steps, offset);
    }
    fills::<u32>(&table, parts, &examples, &steps, 0);
}

fn labels_follow_the_entries(table: &Table, parts: TableParts, steps: &[Step]) {
    let (mut state, mut expected) = (0, Vec::new());
    for step in steps.iter().take_while(|step| step.token < parts.n_tokens) {
        match parts.moves.get(state * parts.n_tokens as usize + step.token as usize) {
            None | Some(&Table::REFUSED) => break,
            Some(&next) => state = next.into(),
        }
        expected.push(parts.labels.get(state).copied().unwrap_or(IGNORED));
        assert_eq!(Some(&step.label), expected.last());
    }
    let (tokens, mut labels) = (steps.iter().map(|step| step.token).collect::<Vec<_>>(), [0; ROOM]);
    let (position, result) = (expected.len(), label(table, &tokens, &mut labels));
    assert_eq!(result.err(), (position < steps.len()).then_some(Error::UnknownToken { position }));
    assert_eq!(labels[..position], expected);
}

fn fills<T: Element>(table: &Table, parts: TableParts, examples: &Examples, steps: &[Step], offset: usize) {
    let (mut tokens, mut labels) = (vec![T::IGNORED; offset + ROOM], vec![T::IGNORED; offset + ROOM]);
    let (tokens, labels, mut row) = (&mut tokens[offset..], &mut labels[offset..], examples.steps(table, 0));
    let fits = row.len() <= ROOM && T::holds(table.n_tokens(), table.n_labels());
    assert_eq!(row.fill(tokens, labels).ok(), fits.then_some(steps.len()));
    // Random leaps disagree with the moves.
    if fits && (parts.leaps.is_empty() || parts.law != Law::Uniform(2)) {
        let stored = steps.iter().map(|step| (T::from_token(step.token), T::from_label(step.label)));
        assert!(
            stored.zip(tokens.iter().zip(&*labels)).all(|(step, (&token, &label))| step == (token, label))
        );
    }
}
