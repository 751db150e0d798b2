use std::collections::{BTreeMap, BTreeSet};

use seqmill_core::Error;
use seqmill_core::random::{Address, Purpose};
use seqmill_core::sampling::{
    Balance, ClassBatches, IndexMap, MapBuilder, Sample, SampleSet, ShapePair, ShapeTable, Visit, WeightTable,
};

use super::speech::error_name;
use crate::model::sampling::{self as model, Seen, Setup};

fn samples(raw: &[model::Sample]) -> Vec<Sample> {
    raw.iter().map(|&(class, group, weight)| Sample { weight, ..Sample::new(class, group) }).collect()
}

/// All that the product shows of a view.
pub fn seen(setup: &Setup) -> Result<Seen, Error> {
    let (mut storage, raw) = (samples(&setup.raw), setup.raw.len());
    storage.resize(26 * raw, Sample::default());
    let mut index = vec![0; 2 * storage.len()];
    let mut set = SampleSet::with_room(setup.classes, raw, &mut storage, &mut index)?;
    if setup.replicate {
        let expected = set.replicated_len();
        set.replicate()?;
        assert_eq!((set.samples().len() as u64, set.replicate()), (expected, Err(Error::AlreadyReplicated)));
    }
    let mut pairs = Vec::new();
    for (shape, entries) in (0..).zip(setup.shapes.iter().flatten()) {
        for &(class, ref groups) in entries {
            pairs.extend(groups.iter().map(|&group| ShapePair { shape, class, group }));
        }
    }
    let shapes =
        setup.shapes.as_ref().map(|shapes| ShapeTable::new(shapes.len() as u32, &pairs)).transpose()?;
    let mut room = vec![0; setup.map.as_ref().map_or(0, Vec::len)];
    let map = setup.map.as_ref().map(|map| IndexMap::new(map, &mut room)).transpose()?;

    let samples: Vec<_> = set.samples().iter().map(|s| (s.class, s.group, s.weight)).collect();
    let replicas = set.samples()[set.raw_len()..].iter().map(|s| [s.source, s.variant]).collect();
    let weights = |set: &SampleSet| set.samples().iter().map(|sample| sample.weight).collect::<Vec<_>>();
    let ids = |visit: Visit| [visit.index, visit.sparse, visit.compact];
    let mut view = set.view(shapes, map, setup.with_replicas)?;
    let (sizes, visits) = ([view.sparse_size(), view.compact_size()], view.visits().map(ids).collect());
    let mut members = Vec::new();
    view.transform(|member| members.push(ids(member)));
    for index in 0..samples.len() as u32 {
        assert_eq!(view.class_of(index), members.iter().find(|ids| ids[0] == index).map(|ids| ids[2]));
    }
    let normalized = view.normalize().map(|least| (least, weights(&set))).map_err(error_name);
    assert!(normalized.is_ok() || weights(&set).into_iter().eq(samples.iter().map(|sample| sample.2)));
    (0..).zip(&samples).try_for_each(|(index, sample)| set.set_weight(index, sample.2))?;
    let uniform = (set.view(shapes, map, setup.with_replicas)?.uniform(), weights(&set));
    Ok(Seen { samples, replicas, sizes, visits, members, normalized, uniform })
}

pub fn view(setup: &Setup) {
    assert_eq!(seen(setup).map_err(error_name), model::view(setup).map_err(String::from));
}

/// Builds a map, and holds it to the model.
pub fn map<'a>(size: u32, keep: &[u32], merges: &[[i32; 2]], storage: &'a mut Vec<i32>) -> IndexMap<'a> {
    storage.resize(2 * size as usize, 0);
    let mut builder = MapBuilder::new(size, keep.iter().copied(), storage).unwrap();
    merges.iter().for_each(|[a, b]| builder.merge(u32::try_from(*a).ok(), u32::try_from(*b).ok()).unwrap());
    let map = builder.finish().unwrap();
    let expected = model::map(size, keep, merges);
    assert!(
        (0..size)
            .map(|id| map.to_compact(id).unwrap().map_or(-1, |id| id as i32))
            .eq(expected.iter().copied())
    );
    for id in 0..=size {
        let smallest = expected.iter().position(|&other| other == id as i32);
        assert_eq!(map.to_sparse(id).ok(), smallest.map(|sparse| sparse as u32));
    }
    map
}

/// Holds balancing to the model, and a class batch to its promises.
pub fn balance(raw: &[model::Sample], temperature: f64, groups: bool, batches: ClassBatches, seed: u64) {
    let (mut samples, mut index, mut scratch) =
        (samples(raw), vec![0; 2 * raw.len()], vec![0; 2 * raw.len()]);
    let mut set = SampleSet::new(u32::MAX, &mut samples, &mut index).unwrap();
    let mut view = set.view(None, None, false).unwrap();
    let classes: BTreeSet<u32> = raw.iter().filter(|s| s.2 > 0.0).map(|s| s.0).collect();
    assert_eq!(view.balance(Balance { temperature, groups }, &mut scratch).is_ok(), !classes.is_empty());

    let mut batch = vec![0; (batches.classes * batches.per_class) as usize];
    let drawn = batches.at(view.class_lists(&mut scratch).unwrap(), seed, 0, 0, &mut batch);
    assert_eq!(drawn.is_ok(), !batch.is_empty() && batches.classes as usize <= classes.len());
    let mut met = BTreeSet::new();
    for block in batch.chunks(batches.per_class.max(1) as usize).filter(|_| drawn.is_ok()) {
        let class = raw[block[0] as usize].0;
        assert!(met.insert(class));
        let mut uses: BTreeMap<_, _> =
            (0..).zip(raw).filter(|(_, s)| s.0 == class && s.2 > 0.0).map(|(i, _)| (i, 0)).collect();
        block.iter().for_each(|index| *uses.get_mut(index).unwrap() += 1);
        assert!(uses.values().max().unwrap() - uses.values().min().unwrap() <= 1);
    }
    for (sample, expected) in samples.iter().zip(model::balance(raw, temperature, groups)) {
        assert!((sample.weight - expected).abs() <= 1e-12 * expected, "{} is not {expected}", sample.weight);
    }
}

/// Adds up what the slots give each item, and holds that to its weight.
pub fn weights(weights: &[f64], seed: u64) {
    let (mut slots, mut scratch) = (vec![0; weights.len()], vec![0; weights.len()]);
    let total: f64 = weights.iter().sum();
    let valid = weights.iter().all(|&weight| weight >= 0.0) && total > 0.0 && total.is_finite();
    let Ok(table) = WeightTable::build(weights, &mut slots, &mut scratch) else { return assert!(!valid) };
    assert!(valid);
    let mut masses = vec![0_u64; weights.len()];
    for (item, slot) in table.slots().iter().enumerate() {
        masses[item] += slot % (1 << 32);
        masses[(slot >> 32) as usize] += (1 << 32) - slot % (1 << 32);
    }
    for (&mass, &weight) in masses.iter().zip(weights) {
        let exact = weight / total * weights.len() as f64 * 2_f64.powi(32);
        assert!(
            (mass as f64 - exact).abs() <= 2.0 + 1e-9 * exact && (weight > 0.0 || mass == 0),
            "{mass}, {exact}"
        );
    }
    let mut draws = [0_u32; 130];
    table.fill(seed, 2, 5, 3, &mut draws);
    for (draw, index) in draws.into_iter().zip((5..).step_by(3)) {
        let mut stream = Address { epoch: 2, ..Address::new(Purpose::WeightedDraw, seed, index) }.stream();
        assert_eq!([table.at(seed, 2, index), table.draw(&mut stream)], [draw; 2]);
        assert!(weights[draw as usize] > 0.0);
    }
}
