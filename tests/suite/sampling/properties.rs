use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use seqmill_core::Error;
use seqmill_core::sampling::{
    ClassBatches, ClassLists, Sample, SampleSet, ShapeBuilder, ShapePair, WeightTable,
};
use seqmill_tests::check::sampling as check;
use seqmill_tests::model::sampling::{self as model, Setup};
use seqmill_tests::{assert_follows, seeded};

fn samples() -> impl Strategy<Value = Vec<model::Sample>> {
    let group = prop_oneof![0..3_u32, Just(70_000), Just(u32::MAX)];
    vec((0..4_u32, group, prop_oneof![Just(0.0), Just(1.0), 0.01..9.0]), 0..30)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn views_equal_the_model(
        raw in samples(),
        shapes in option::of(vec(vec((0..5_u32, vec(0..4_u32, 0..3)), 0..3), 0..5)),
        merges in option::of((3..7_u32, vec([-1..3, -1..3], 0..3))),
        replicate: bool,
        with_replicas: bool,
    ) {
        let map = merges.map(|(size, merges)| model::map(size, &[0, 1, 2, 4], &merges));
        check::view(&Setup { classes: 4, raw, replicate, shapes, map, with_replicas });
    }

    #[test]
    fn maps_equal_the_model(extra in vec(0..40_u32, 0..20), merges in vec([-1..20, 0..20], 0..15)) {
        let keep: Vec<u32> = (0..40).step_by(2).chain(extra).collect();
        check::map(40, &keep, &merges, &mut Vec::new());
    }

    #[test]
    fn balancing_equals_the_model(
        raw in samples(),
        temperature in prop_oneof![Just(f64::INFINITY), 0.3..5.0],
        groups: bool,
        [classes, per_class] in [0..5_u32, 0..12],
        seed: u64,
    ) {
        check::balance(&raw, temperature, groups, ClassBatches { classes, per_class }, seed);
    }

    #[test]
    fn tables_give_each_item_its_share(
        weights in prop_oneof![
            vec(prop_oneof![Just(0.0), Just(0.1), 0.0..1.0, 0.0..1e6], 0..200),
            vec(Just(0.1), 1..200),
            vec(any::<f64>(), 1..3),
        ],
        seed: u64,
    ) {
        check::weights(&weights, seed);
    }
}

#[test]
fn draws_follow_the_weights() {
    let (weights, mut slots, mut counts) = ([0.0, 0.5, 0.001, 0.299, 0.0, 0.2], [0; 6], [0; 6]);
    let table = WeightTable::build(&weights, &mut slots, &mut [0; 6]).unwrap();
    (0..100_000).for_each(|index| counts[table.at(1, 0, index) as usize] += 1);
    assert_follows(&counts, &weights, "weighted draws");
}

#[test]
fn every_class_and_example_can_open_a_batch() {
    let lists = ClassLists { members: &[0, 1, 2, 3, 4, 5], ends: &[1, 3, 6] };
    let (mut counts, mut batch) = ([0; 6], [0; 4]);
    for index in 0..9000 {
        ClassBatches { classes: 2, per_class: 2 }.at(lists, 1, 0, index, &mut batch).unwrap();
        counts[batch[0] as usize] += 1;
    }
    assert_follows(&counts, &[3.0, 6.0, 6.0, 9.0, 9.0, 9.0].map(|ways| 1.0 / ways), "first places");
}

#[test]
fn a_shape_keeps_the_groups_of_a_class_together() {
    let mut storage = [ShapePair::default(); 4];
    let mut builder = ShapeBuilder::new(&mut storage);
    assert_eq!([builder.add_shape(), builder.add_shape()], [Ok(0), Ok(1)]);
    for (shape, class, group) in [(1, 5, 0), (0, 5, 2), (0, 3, 1), (0, 5, 1), (0, 5, 2)] {
        builder.add(shape, class, group).unwrap();
    }
    assert_eq!(builder.add(0, 5, 7), Err(Error::Capacity));
    let pairs: Vec<_> =
        builder.table().pairs().iter().map(|pair| (pair.shape, pair.class, pair.group)).collect();
    assert_eq!(pairs, [(0, 5, 2), (0, 5, 1), (0, 3, 1), (1, 5, 0)]);
}

#[test]
fn a_full_heapless_vector_is_an_error_that_changes_nothing() {
    let mut samples = heapless::Vec::<_, 25>::from_iter([Sample::new(1, 4); 25]);
    let mut index = [0; 50];
    let mut set = SampleSet::with_room(2, 2, &mut samples, &mut index).unwrap();
    assert_eq!((set.replicate(), set.cell(1, 4)), (Err(Error::Capacity), &[0, 1][..]));
}
