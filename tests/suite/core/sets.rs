use seqmill_core::Error;
use seqmill_core::sampling::{Balance, MapBuilder, Sample, SampleSet};

#[test]
fn a_weight_changes_only_if_it_and_its_index_are_valid() {
    let (mut samples, mut index) = ([Sample::new(0, 0); 3], [0; 6]);
    let mut set = SampleSet::with_room(1, 2, &mut samples, &mut index).unwrap();
    assert_eq!(set.set_weight(1, 2.5), Ok(()));
    assert_eq!(set.set_weight(0, -1.0), Err(Error::InvalidWeight { index: 0 }));
    assert_eq!(set.set_weight(2, 2.5), Err(Error::IndexOutOfRange));
    assert_eq!(samples.map(|sample| sample.weight), [1.0, 2.5, 1.0]);
}

#[test]
fn only_kept_numbers_can_be_merged() {
    let mut storage = [0; 7];
    let mut builder = MapBuilder::new(5, [1, 3], &mut storage).unwrap();
    assert_eq!([0, 1, 3, 5].map(|sparse| builder.number(sparse)), [None, Some(0), Some(1), None]);
    assert_eq!(builder.merge(Some(0), Some(2)), Err(Error::IndexOutOfRange));
    assert_eq!(builder.finish().unwrap().compact_size(), 2);
}

fn balanced(samples: [(u32, u32, f64); 3], balance: Balance) -> [f64; 3] {
    let mut samples = samples.map(|(class, group, weight)| Sample { weight, ..Sample::new(class, group) });
    let mut index = [0; 6];
    let mut set = SampleSet::new(2, &mut samples, &mut index).unwrap();
    set.view(None, None, false).unwrap().balance(balance, &mut [0; 6]).unwrap();
    samples.map(|sample| sample.weight)
}

#[test]
fn groups_share_their_class_only_if_asked() {
    let samples = [(0, 7, 3.0), (0, 8, 1.0), (1, 7, 1.0)];
    assert_eq!(balanced(samples, Balance::CLASSES), [0.375, 0.125, 0.5]);
    assert_eq!(balanced(samples, Balance::CLASSES_AND_GROUPS), [0.25, 0.25, 0.5]);
}

#[test]
fn the_scale_of_the_weights_does_not_matter() {
    for scale in [-900, 0, 900].map(|exponent| 2_f64.powi(exponent)) {
        let samples = [(0, 0, scale), (0, 0, scale), (1, 0, scale)];
        assert_eq!(balanced(samples, Balance { temperature: 0.5, groups: false }), [0.4, 0.4, 0.2]);
    }
}
