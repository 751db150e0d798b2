//! The host's balancing by cells against the core's, which its own tests hold to the model.

use proptest::collection::vec;
use proptest::prelude::*;
use seqmill::core::sampling::Balance;
use seqmill::sampling::Columns;
use seqmill_tests::seeded;

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn cells_give_the_weights_of_the_core_bit_for_bit(
        examples in vec((0..5_u32, 0..4_u32, prop_oneof![Just(0.0), 0.01..9.0]), 0..120),
        spread in prop_oneof![Just(1), Just(1 << 29)],
        temperature in prop_oneof![Just(f64::INFINITY), 0.3..5.0],
        groups: bool,
        weighted: bool,
    ) {
        let classes: Vec<_> = examples.iter().map(|example| example.0 * spread).collect();
        let (labels, weights): (Vec<_>, Vec<_>) = examples.iter().map(|example| (example.1, example.2)).unzip();
        let columns =
            Columns { classes: &classes, groups: groups.then_some(&labels), weights: weighted.then_some(&weights) };
        let mut out = vec![f64::NAN; classes.len()];
        let result = columns.balance(temperature, &mut out).map(|()| out);
        let expected = columns.samples().balanced_weights(Balance { temperature, groups });
        prop_assert_eq!(result.map_err(|error| error.to_string()), expected.map_err(|error| error.to_string()));
    }
}
