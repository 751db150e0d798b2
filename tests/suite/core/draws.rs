//! Weighted draws and class batches are frozen, so each must be exactly the one that is specified.

use proptest::collection::vec;
use proptest::prelude::*;
use seqmill_core::sampling::{ClassBatches, ClassLists, WeightTable};
use seqmill_tests::model::draws as model;
use seqmill_tests::seeded;

#[test]
fn a_point_at_the_end_of_an_items_mass_goes_to_the_other_item() {
    let (own, point) = model::point(1000, 1, 0, 0);
    let draw = |mass: i64| {
        let slots = [(own as u64 ^ 1) << 32 | mass as u64; 1000];
        WeightTable::from_slots(&slots).unwrap().at(1, 0, 0) as usize
    };
    assert_eq!([draw(point), draw(point + 1)], [own ^ 1, own]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn weighted_draws_equal_the_model(
        mut weights in prop_oneof![vec((0..4).prop_map(f64::from), 0..9), vec(0.0..9.0, 0..60), vec(Just(0.1), 0..9000)],
        seed: u64,
        epoch: u32,
        (start, step) in (0..1_u64 << 40, 1..1_u64 << 33),
    ) {
        weights.push(weights.first().map_or(1.0, |first| first.max(0.1)));
        let (mut slots, mut scratch) = (vec![0; weights.len()], vec![0; weights.len()]);
        let (table, expected) = (WeightTable::build(&weights, &mut slots, &mut scratch)?, model::slots(&weights));
        for (own, &slot) in table.slots().iter().enumerate() {
            let (mass, other) = (i64::from(slot as u32), (slot >> 32) as usize);
            prop_assert_eq!((other != own).then_some((mass, other)), expected[own]);
        }
        let mut draws = [0_u32; 150];
        table.fill(seed, epoch, start, step, &mut draws);
        for (draw, index) in draws.into_iter().zip((start..).step_by(step as usize)) {
            let expected = model::weighted(&expected, seed, epoch, index);
            prop_assert_eq!([draw, table.at(seed, epoch, index)], [expected; 2]);
        }
    }

    #[test]
    fn class_batches_equal_the_model(
        classes in vec(vec(any::<u32>(), 1..9), 4..8),
        [p, m] in [1..5_usize, 1..12],
        seed: u64,
        epoch: u32,
        index: u64,
    ) {
        let ends: Vec<_> = (1..=classes.len()).map(|count| classes[..count].concat().len() as u32).collect();
        let (lists, mut batch) = (ClassLists { members: &classes.concat(), ends: &ends }, vec![0; p * m]);
        ClassBatches { classes: p as u32, per_class: m as u32 }.at(lists, seed, epoch, index, &mut batch)?;
        prop_assert_eq!(batch, model::class_batch(&classes, [p, m], seed, epoch, index));
    }
}
