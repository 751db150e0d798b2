use std::fs::{self, File};
use std::sync::Arc;

use arrow_array::types::{Int8Type, Int32Type, Int64Type, UInt32Type, UInt64Type};
use arrow_array::{ArrayRef, ArrowPrimitiveType, ListArray, RecordBatch, StringArray, StructArray};
use arrow_schema::Field;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use seqmill_tests::check::rows::{convert, read, write};
use seqmill_tests::{sandbox, seeded};

type List = Option<Vec<Option<i64>>>;

fn lists<T: ArrowPrimitiveType>(rows: &[List], narrow: fn(i64) -> T::Native) -> ArrayRef {
    let rows = rows.iter().map(|row| row.as_ref().map(|row| row.iter().map(|item| item.map(narrow))));
    Arc::new(ListArray::from_iter_primitive::<T, _, _>(rows))
}

/// The lists in several types, in pairs, and after a column that has two leaves.
fn batch(rows: &[List]) -> RecordBatch {
    let twice: Vec<_> = rows.iter().flat_map(|row| [row.clone(), row.clone()]).collect();
    let (twice, shape) = (lists::<Int32Type>(&twice, |item| item as _), vec![Some([Some(0); 2]); rows.len()]);
    let offsets = ListArray::from_iter_primitive::<Int8Type, _, _>(shape).offsets().clone();
    let pairs =
        ListArray::new(Field::new("item", twice.data_type().clone(), true).into(), offsets, twice, None);
    let text: ArrayRef = Arc::new(StringArray::from(vec!["x"; rows.len()]));
    let columns: [(_, ArrayRef); _] = [
        ("struct", Arc::new(StructArray::try_from(vec![("a", text.clone()), ("b", text)]).unwrap())),
        ("int8", lists::<Int8Type>(rows, |item| item as _)),
        ("int64", lists::<Int64Type>(rows, |item| item)),
        ("uint32", lists::<UInt32Type>(rows, |item| item as _)),
        ("uint64", lists::<UInt64Type>(rows, |item| item as _)),
        ("pairs", Arc::new(pairs)),
    ];
    RecordBatch::try_from_iter_with_nullable(columns.map(|(name, array)| (name, array, true))).unwrap()
}

/// Arrow's reader finds `rows` in a file that took them `step` at a time.
fn check(rows: &[List], step: usize) {
    let (sandbox, whole) = (sandbox!(), batch(rows));
    let parts = (0..rows.len())
        .step_by(step)
        .map(|first| Ok(whole.slice(first, step.min(rows.len() - first)).into()));
    fs::write(sandbox.path("a.parquet"), write("a.parquet", parts).unwrap()).unwrap();
    let reader =
        ParquetRecordBatchReaderBuilder::try_new(File::open(sandbox.path("a.parquet")).unwrap()).unwrap();
    assert!(reader.with_batch_size(rows.len()).build().unwrap().next().unwrap().unwrap() == whole);
}

fn list() -> impl Strategy<Value = List> {
    let item = prop_oneof![200 => -100..300_i64, 1 => select(&[1 << 18, 5 - (1 << 40), i64::MIN, i64::MAX])];
    let item = prop::option::weighted(0.998, item);
    prop::option::weighted(0.95, prop_oneof![vec(item.clone(), 0..9), vec(item, 30..90)])
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn any_lists_read_back(rows in vec(list(), 1..12), step in 1..5_usize) {
        check(&rows, step);
    }
}

#[test]
fn a_dictionary_may_outgrow_sixteen_bits() {
    let row = |row: i64| Some((0..9001).map(|item| Some((9001 * row + item) * 7 % 100_003)).collect());
    check(&(0..9).map(row).collect::<Vec<_>>(), 2);
}

#[test]
fn padding_takes_little_room() {
    let row = format!("{{\"a\":{:?}}}\n", (0..1000).map(|item| item.min(20)).collect::<Vec<_>>());
    assert!(convert("a.jsonl", row.repeat(100), "b.parquet").unwrap().len() < 10_000);
}

#[test]
fn a_damaged_file_never_panics() {
    let file = convert("a.jsonl", "{\"a\":[1,2,3],\"b\":\"x\"}\n{\"a\":[],\"b\":null}", "b.parquet").unwrap();
    let fails = |&place: &usize| {
        let mut damaged = file.clone();
        damaged[place] ^= 0x1D;
        read("a.parquet", damaged).is_err()
    };
    assert!((0..file.len()).filter(fails).count() > 100);
}
