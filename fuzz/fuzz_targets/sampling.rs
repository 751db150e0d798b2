//! Views, maps, balancing and weight tables, against the model.
#![no_main]

use seqmill_core::sampling::ClassBatches;
use seqmill_tests::check::sampling as check;
use seqmill_tests::model::sampling::{self as model, Setup};

type Shapes = Vec<Vec<(u8, Vec<u8>)>>;

type Input = (u64, [u8; 4], Vec<[u8; 3]>, Vec<[u8; 2]>, Option<Shapes>, Vec<f64>);

libfuzzer_sys::fuzz_target!(|input: Input| {
    let (seed, [flags, heat, classes, per_class], samples, merges, shapes, weights) = input;
    let (id, flag) = (|byte: &u8| u32::from(byte % 8), |bit: u8| flags >> bit & 1 == 1);
    check::weights(&weights, seed);

    let raw: Vec<_> = samples
        .iter()
        .take(40)
        .map(|[class, group, weight]| (id(class), id(group), f64::from(*weight)))
        .collect();
    let batches = ClassBatches { classes: id(&classes), per_class: per_class.into() };
    check::balance(&raw, 16.0 / f64::from(heat % 64), flag(0), batches, seed);

    let keep = [0, 1, 2, 4, 5, 6, 8];
    let merges: Vec<_> = merges.iter().map(|pair| pair.map(|number| id(&number) as i32 - 1)).collect();
    check::map(9, &keep, &merges, &mut Vec::new());

    let entry = |(class, groups): &(u8, Vec<u8>)| (id(class), groups.iter().map(id).collect());
    let shapes = shapes.map(|shapes| shapes.iter().map(|shape| shape.iter().map(entry).collect()).collect());
    let map = flag(1).then(|| model::map(9, &keep, &merges));
    check::view(&Setup {
        classes: 7 + u32::from(flag(2)),
        raw,
        replicate: flag(3),
        shapes,
        map,
        with_replicas: flag(4),
    });
});
