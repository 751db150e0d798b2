use proptest::prelude::*;
use seqmill::json;
use seqmill_core::automata::{Examples, Lengths};
use seqmill_core::rand_core::Rng;
use seqmill_core::random::{Address, Purpose};
use seqmill_core::sampling::WeightTable;
use seqmill_tests::check::automata::{SMALL_TABLES, rows_agree};
use seqmill_tests::model::draws;
use seqmill_tests::model::inverse::address_of;
use seqmill_tests::model::stream::Stream;
use seqmill_tests::seeded;

/// Each word is 0 or one other value, in every pattern. Only all zeros is to be replaced.
fn sparse_states() -> impl Iterator<Item = [u32; 4]> {
    (0..16).map(|pattern| [0, 1, 2, 3].map(|place| (pattern >> place & 1) * 0x8000_0010))
}

/// Checks a few rows, one of which starts from `state`.
fn rows_agree_from(state: [u32; 4], prob1: f64) {
    let (seed, index) = address_of(state, [0, 20, 0, 0]);
    assert_eq!(Stream::open(seed, index, [0, 20, 0, 0]).word(), Stream::seeded(state).word());
    let config = json!({"name": "parity", "prob1": prob1, "length": 20, "seed": seed});
    rows_agree(&config, (index - 2..index + 3).into(), SMALL_TABLES);
}

#[test]
fn the_kernel_replaces_only_the_state_of_all_zeros() {
    sparse_states().for_each(|state| rows_agree_from(state, 0.3));
}

#[test]
fn weighted_draws_replace_only_the_state_of_all_zeros() {
    let slots: Vec<u64> = (0..1000).map(|item| item << 32).collect();
    for (seed, index) in sparse_states().map(|state| address_of(state, [32, 0, 0, 0])) {
        let draw = WeightTable::from_slots(&slots).unwrap().at(seed, 0, index);
        assert_eq!(draw as usize, draws::point(1000, seed, 0, index).0);
    }
}

#[test]
fn certainty_covers_the_largest_word_in_the_kernel() {
    let state = [0, 1, 1, 0xD5F9_F57B];
    assert_eq!(Stream::seeded(state).word(), u32::MAX);
    rows_agree_from(state, 1.0);
}

#[test]
fn the_largest_word_draws_no_token_that_an_accepted_string_lacks() {
    // The first word is the coin.
    let state = [0xDB21_C1A3, 0, 1, 1];
    let (mut stream, (seed, index)) = (Stream::seeded(state), address_of(state, [0, 20, 0, 0]));
    assert_eq!([stream.word(), stream.word()][1], u32::MAX);
    let config = json!({"name": "regex", "pattern": "0*", "accepted": 1, "length": 20, "seed": seed});
    let batch = seqmill::Task::from_config(config).unwrap().batch::<u8>(index..index + 3).unwrap();
    assert_eq!(batch.tokens, [0; 60]);
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn wide_numbers_and_bytes_take_the_low_word_first(seed: u64) {
        let (mut ours, mut model) = (Address::new(Purpose::Tokens, seed, 0).stream(), Stream::open(seed, 0, [0; 4]));
        let mut wide = || u64::from(model.word()) + (u64::from(model.word()) << 32);
        prop_assert_eq!(ours.next_u64(), wide());
        let mut bytes = [0; 7];
        ours.fill_bytes(&mut bytes);
        prop_assert_eq!(&bytes, &wide().to_le_bytes()[..7]);
    }

    #[test]
    fn a_batch_draws_its_length_from_a_stream_of_its_own(seed: u64, batch: u64, epoch: u32) {
        let mut examples = Examples::new(seed, Lengths::between(5, 300).unwrap());
        examples.epoch = epoch;
        let expected = 5 + Stream::open(seed, batch, [2, 300, epoch, 0]).below(296);
        prop_assert_eq!(u64::from(examples.batch_length(batch)), expected);
    }
}
