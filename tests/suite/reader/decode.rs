use std::fs::File;

use arrow_array::cast::AsArray;
use arrow_array::types::Float32Type;
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use proptest::collection::vec;
use proptest::prelude::*;
use seqmill_tests::check::reader as check;
use seqmill_tests::model::reader::encode_base64;
use seqmill_tests::{sandbox, seeded};
use serde_json::json;

#[test]
fn parquet_holds_bytes_and_typed_arrays() {
    let sandbox = sandbox!();
    let floats = encode_base64(&[1.5_f32, f32::INFINITY].map(f32::to_le_bytes).concat());
    sandbox.write("in.tsv", format!("id\timage\tx\n007\t/9j/\t{floats}\n008\t\t\n"));
    sandbox.run("decode in.tsv --base64 image --base64 3:float32 -o out.parquet").bytes();
    let mut batches =
        ParquetRecordBatchReader::try_new(File::open(sandbox.path("out.parquet")).unwrap(), 9).unwrap();
    let batch = batches.next().unwrap().unwrap();
    assert!(batch["id"].as_string::<i32>().iter().flatten().eq(["007", "008"]));
    assert!(batch["image"].as_binary::<i32>().iter().flatten().eq([&b"\xFF\xD8\xFF"[..], b""]));
    let lists = batch["x"].as_list::<i32>();
    assert_eq!(lists.value_offsets(), [0, 2, 2]);
    assert_eq!(lists.values().as_primitive::<Float32Type>().values(), &[1.5, f32::INFINITY]);
}

#[test]
fn each_dtype_is_little_endian() {
    for (dtype, bytes, expected) in [
        ("int8", vec![255, 1], json!([-1, 1])),
        ("uint8", vec![255, 1], json!([255, 1])),
        ("int16", (-2_i16).to_le_bytes().into(), json!([-2])),
        ("uint16", vec![1, 255], json!([0xFF01])),
        ("int32", (-2_i32).to_le_bytes().into(), json!([-2])),
        ("uint32", vec![1, 0, 0, 255], json!([0xFF00_0001_u32])),
        ("int64", (-2_i64).to_le_bytes().into(), json!([-2])),
        ("uint64", (u64::MAX - 1).to_le_bytes().into(), json!([u64::MAX - 1])),
        ("float16", vec![0, 0x3E], json!([1.5])),
        ("float32", 1.5_f32.to_le_bytes().into(), json!([1.5])),
        ("float64", 0.1_f64.to_le_bytes().into(), json!([0.1])),
    ] {
        let rows = sandbox!().pipe(&format!("decode --base64 1:{dtype}"), encode_base64(&bytes)).json_lines();
        assert_eq!(rows, [json!({"column_1": expected})], "{dtype}");
    }
}

#[test]
fn files_as_people_save_them_give_the_same_rows() {
    let expected = [json!({"key": "a", "label": 1, "x": [65]}), json!({"key": "b", "label": 2, "x": [66]})];
    for (options, text) in [
        ("", "key\tlabel\tx\na\t1\tQQ==\nb\t2\tQg==\n"),
        ("", "\u{FEFF}\r\nkey\tlabel\tx\t\r\na\t1\tQQ== \t\r\n\t\t\r\nb\t02\tQg=="),
        ("", "key;label;x\n\"a\";1;\"QQ==\"\nb;2;Qg==\n"),
        ("", "\"key\", label, x\r\na,1,QQ==\r\n\r\n\"b\",\"2\",\"Qg==\"\r\n"),
        ("", "\"key\"\t\"label\"\t\"x\"\n\"a\"\t1\t\"QQ==\"\n\"b\"\t2\t\"Qg==\"\n"),
        ("--delimiter :\\t --names key,label,x", "a:1\tQQ==\nb\t2:Qg==\n"),
    ] {
        let run =
            sandbox!().pipe(&format!("decode --base64 X:uint8 --label label --classes 3 {options}"), text);
        assert_eq!(run.json_lines(), expected, "{text:?}");
    }
    let run = sandbox!().pipe("decode --base64 x:uint8 --max-errors 1", "t,x\n\"a,\"\"\nb\",QQ==\nc,?\n");
    assert!(run.stderr.contains("line 4"), "{}", run.stderr);
    assert_eq!(run.json_lines(), [json!({"t": "a,\"\nb", "x": [65]})]);
}

#[test]
fn bad_records_are_errors_until_some_are_allowed() {
    let sandbox = sandbox!();
    sandbox.write("in", "0\tQUI=\n12abc\tQUI=\n5\tQUI=\n1\tQU!=\n1\n1\tQQ==\n4\tQUI=\n");
    let run = |more: &str| sandbox.run(&format!("decode in --base64 2:int16 --label 1 --classes 5 {more}"));
    run("-o out.parquet")
        .fails_with("in: line 2: column_1: the label '12abc' is not an unsigned decimal number");
    run("--max-errors 4 -o out.jsonl").fails_with("values (too many invalid records: 5, and the limit is 4)");
    assert_eq!(sandbox.files(), ["in"]);
    let run = run("--max-errors 5");
    let causes = ["line 2: ", "line 3: column_1: the label 5 is not below 5", "offset 2", "found 1", "int16"];
    assert_eq!(run.stderr.lines().count(), 5);
    assert!(run.stderr.lines().zip(causes).all(|(line, cause)| line.contains(cause)), "{}", run.stderr);
    assert_eq!(run.json_lines().len(), 2);
}

#[test]
fn bad_columns_and_inputs_are_named() {
    for (options, text, cause) in [
        ("0", &b"QQ==\n"[..], "count from 1"),
        ("3", b"a\tQQ==\n", "no column 3"),
        ("y", b"a\tx\n", "no column \"y\""),
        ("x", b"x\tx\n", "more than one column"),
        ("1:float", b"", "float32"),
        ("1 --label 1", b"QQ==\n", "twice"),
        ("1 --names a,b", b"QQ==\n", "2 names for 1"),
        ("2", b"\xFF\tQQ==\n", "line 1: column_1: this is not UTF-8"),
        ("1", b"\x1F\x8B\x08", "gzip"),
        ("2", b"a,QQ==\n\"b,QQ==\n", "line 2: a quoted field is never closed"),
    ] {
        sandbox!().pipe(&format!("decode --base64 {options}"), text).fails_with(cause);
    }
}

#[test]
fn lines_are_counted_across_blocks_and_a_full_disk_leaves_nothing() {
    let long = format!("key\t1\t{}\n", "QUJD".repeat(300_000));
    let lines = [&long, "bad\n", &"key\t2\tQUJD\n".repeat(100_000), "key\t9\t"].concat();
    check::decode_map(lines.as_bytes(), 3);
    let sandbox = sandbox!();
    sandbox.write("in", long);
    sandbox.run_on_full_disk("decode in --base64 3 -o out.jsonl").fails_with("out.jsonl: ");
    assert_eq!(sandbox.files(), ["in"]);
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn image_maps_match_the_model(
        pieces in vec(prop::sample::select(&["k\t1\t", "é\t7\t", "QUJD", "QQ==", "\n", "\n", "\r\n", "\t", " ", "2"][..]), 0..60),
        classes in 1..9_u64,
    ) {
        check::decode_map(pieces.concat().as_bytes(), classes);
    }
}
