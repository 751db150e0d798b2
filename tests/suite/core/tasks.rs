use std::collections::HashSet;

use heapless::Vec as Fixed;
use seqmill::tasks::Rows;
use seqmill::{Task, json};
use seqmill_core::Error;
use seqmill_core::automata::*;
use seqmill_core::rand_core::Rng;
use seqmill_core::random::{Address, Chance, Purpose};
use seqmill_tests::check::automata::{labels_agree, rows_agree};

/// The largest label of any state that can be reached, plus one.
fn labels_in_use(task: &impl Automaton) -> u32 {
    let (mut seen, mut open) = (HashSet::new(), vec![task.start()]);
    while let Some(state) = open.pop() {
        let tokens = (0..task.n_tokens()).filter(|&token| task.allows(state, token));
        open.extend(tokens.map(|token| task.step(state, token)).filter(|&next| seen.insert(next)));
    }
    seen.into_iter().map(|state| task.label(state) + 1).max().unwrap()
}

#[test]
fn the_number_of_labels_has_none_to_spare() {
    fn check(task: Result<impl Automaton, Error>) {
        let task = task.unwrap();
        assert_eq!(task.n_labels(), labels_in_use(&task));
    }
    check(Add::new(5, Chance::HALF, AddLabel::State));
    check(Alternating::new(4, PermutationLabel::State));
    check(PermutationGroup::alternating(4));
    check(Group::new(&[Factor::Symmetric(3), Factor::Cyclic(5)]));
}

#[test]
fn a_setting_is_refused_on_either_side_of_its_limits() {
    let refusal = Some(Error::OutOfRange { name: "n_addends", min: 2, max: 31 });
    let errors = [1, 2, 31, 32].map(|addends| Add::new(addends, Chance::HALF, AddLabel::State).err());
    assert_eq!(errors, [refusal, None, None, refusal]);
}

#[test]
fn a_generator_must_have_no_more_items_than_the_task() {
    let generator = Permutation::new(&[1, 2, 3, 0]).unwrap();
    let accepted = [1, 3, 4, 12].map(|n| PermutationReset::new(n, [generator], []).is_ok());
    assert_eq!(accepted, [false, false, true, true]);
}

#[test]
fn only_permutations_that_move_few_items_are_tokens() {
    for max_moved in 2..=4 {
        let config = json!({"name": "group", "group": "S4", "max_moved": max_moved});
        let allowed = (0..26).filter(|&token| labels_agree(&config, &[token]).is_ok()).count();
        assert_eq!(allowed, [7, 15, 24][max_moved - 2]);
    }
}

#[test]
fn tomitas_languages_know_what_may_follow() {
    for grammar in 1..=7 {
        let config = json!({"name": "tomita", "grammar": grammar, "label_type": "next_mask"});
        for bits in 0..32 {
            labels_agree(&config, &[0, 1, 2, 3, 4].map(|place| bits >> place & 1)).unwrap();
        }
    }
}

#[test]
fn alphabets_on_either_side_of_a_change_in_the_draws_a_word_serves() {
    for n_actions in [4, 5, 16, 17, 255, 256, 257, 65_535, 65_536, 65_537, 1 << 17] {
        let config = json!({"name": "cyclic", "n": 3, "n_actions": n_actions, "length": 40, "seed": 1});
        rows_agree(&config, (0..3).into(), 0);
    }
}

#[test]
fn an_alphabet_of_one_token_still_takes_a_word_for_32_draws() {
    let [mut used, mut fresh] = [(); 2].map(|()| Address::new(Purpose::Tokens, 1, 0).stream());
    Steps::new(&Cyclic::new(3, 1).unwrap(), Lengths::fixed(33).unwrap(), &mut used).for_each(drop);
    fresh.next_u64();
    assert_eq!(used, fresh);
}

#[test]
fn labels_need_a_buffer_at_least_as_long_as_the_tokens() {
    let mut labels = [9_u8; 3];
    assert_eq!(label(&Quaternion, &[1_u8; 4], &mut labels), Err(Error::Capacity));
    assert_eq!((label(&Quaternion, &[1_u8; 2], &mut labels), labels), (Ok(()), [1, 4, 9]));
}

#[test]
fn a_batch_needs_room_for_all_its_labels_and_may_have_more() {
    let task = Task::from_config(json!({"name": "parity", "length": 4, "seed": 0})).unwrap();
    let fits = [7, 8, 9].map(|room| {
        let (tokens, labels, lengths) = (&mut [0_u8; 8], &mut vec![0; room], &mut [0; 2]);
        task.fill(Rows { tokens, labels, lengths, pitch: 4, pad: 0 }, &|row| row as u64, 1).is_ok()
    });
    assert_eq!(fits, [false, true, true]);
}

#[test]
fn an_example_is_appended_whole_or_not_at_all() {
    let examples = Examples::new(0, Lengths::fixed(5).unwrap());
    for (used, expected) in [([3, 3], [8, 8]), ([4, 0], [4, 0]), ([0, 4], [0, 4])] {
        let [mut tokens, mut labels] = used.map(|used| Fixed::<u8, 8>::from_iter(0..used));
        let result = examples.steps(&Quaternion, 0).append(&mut tokens, &mut labels);
        assert_eq!((result.is_ok(), [tokens.len(), labels.len()]), (expected == [8, 8], expected));
    }
}
