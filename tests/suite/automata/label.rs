//! `label`.

use seqmill::formats::rows::Reader;
use seqmill_tests::sandbox;

#[test]
fn label_keeps_other_columns_in_each_format() {
    let sandbox = sandbox!();
    let labelled =
        sandbox.pipe("label parity", r#"{"id":"007","input_ids":[1,1,0,1],"note":{"a":1.50}}"#).text();
    assert_eq!(
        labelled,
        r#"{"id":"007","input_ids":[1,1,0,1],"note":{"a":1.50},"label_ids":[1,0,0,1]}"#.to_owned() + "\n"
    );

    sandbox.write("a.csv", "label_ids,input_ids,id\n9,1 1 0 1,007\n,,\"a, b\"\n");
    sandbox.run("label parity a.csv -o a.csv").bytes();
    assert_eq!(sandbox.read("a.csv"), b"label_ids,input_ids,id\n1 0 0 1,1 1 0 1,007\n,,\"a, b\"\n");

    sandbox.run("label parity a.csv -o a.parquet").bytes();
    let rows = sandbox.run("label gridworld a.parquet").json_lines();
    assert_eq!(rows[0], seqmill::json!({"label_ids": [1, 2, 1, 2], "input_ids": [1, 1, 0, 1], "id": "007"}));
}

#[test]
fn every_command_that_reads_rows_skips_a_title() {
    let (sandbox, table) = (sandbox!(), "input_ids,predictions,kind\n1 0,1 1,a\n1 1,1 1,b\n");
    sandbox.write("clean.csv", table);
    sandbox.write("titled.csv", format!("Results,,\nSaved,today,\n\n{table}"));
    for command in
        ["label parity", "score parity", "mask clip --length 1 --seed 0", "balance --class kind --seed 0"]
    {
        let output = |file| sandbox.run(&format!("{command} {file}")).text();
        assert_eq!(output("titled.csv"), output("clean.csv"));
    }
}

#[test]
fn check_reports_each_wrong_row_and_fails() {
    let rows =
        ["[1,0]", "[1,1]", "[1]"].map(|labels| format!("{{\"input_ids\":[1,1],\"label_ids\":{labels}}}\n"));
    let run = sandbox!().pipe("label parity --check", rows.concat());
    assert!(run.stderr.contains(":2: the label at position 1 is 1, and should be 0"), "{}", run.stderr);
    assert!(run.stderr.contains(":3: there are 1 labels for 2 tokens") && !run.stderr.contains(":1:"));
    run.fails_with("2 of 3 rows");
    for (format, empty) in [("jsonl", ""), ("csv", "input_ids,label_ids\n")] {
        sandbox!()
            .pipe(&format!("label parity --check --input-format {format}"), empty)
            .fails_with("no rows");
    }
}

#[test]
fn check_passes_what_generate_writes() {
    let sandbox = sandbox!();
    for output in ["a.jsonl", "a.csv", "a.parquet", "a.parquet --dtype uint8", "a.parquet --dtype uint16"] {
        sandbox
            .run(&format!("generate modular_arithmetic --random-length --size 500 --seed 0 -o {output}"))
            .bytes();
        let run =
            sandbox.run(&format!("label modular_arithmetic --check {}", output.split(' ').next().unwrap()));
        assert_eq!((run.status, run.stderr.as_str()), (Some(0), "all 500 rows have the right labels\n"));
    }
}

#[test]
fn a_relabelled_file_does_not_claim_to_be_the_generated_one() {
    let sandbox = sandbox!();
    sandbox.run("generate parity --size 5 --seed 0 -o a.parquet").bytes();
    sandbox.run("label gridworld a.parquet -o b.parquet").bytes();
    let has_record = |name| {
        Reader::open(Some(&sandbox.path(name)), None)
            .unwrap()
            .read_all()
            .unwrap()
            .metadata("seqmill")
            .is_some()
    };
    assert_eq!(["a.parquet", "b.parquet"].map(has_record), [true, false]);
}

#[test]
fn a_bad_row_is_named_and_the_output_is_left_alone() {
    let sandbox = sandbox!();
    sandbox.write("out.jsonl", "precious");
    for (task, row, cause) in [
        ("parity", "[0,2]", "a.jsonl:2: token 2 at position 1 is outside the alphabet, 0 to 1"),
        ("parity", "[-1]", "a.jsonl:2: token -1"),
        ("parity", "[4294967296]", "a.jsonl:2: token 4294967296"),
        ("parity", "[0.5]", "a.jsonl:2"),
        ("dyck", "[0,3]", "a.jsonl:2: token 3 at position 1 is not allowed there"),
    ] {
        sandbox.write("a.jsonl", format!("{{\"input_ids\":[0]}}\n{{\"input_ids\":{row}}}\n"));
        sandbox.run(&format!("label {task} a.jsonl -o out.jsonl")).fails_with(cause);
    }
    sandbox.pipe("label parity", r#"{"tokens":[0]}"#).fails_with("no column `input_ids`");
    assert_eq!(sandbox.read("out.jsonl"), b"precious");
}
