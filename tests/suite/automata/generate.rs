//! `tasks` and `generate`.

use std::fs::File;
use std::io::Read;
use std::process::Stdio;

use parquet::file::reader::{FileReader, SerializedFileReader};
use proptest::prelude::*;
use seqmill::formats::rows::Reader;
use seqmill::generate::{Format, Generation};
use seqmill::tasks::{Dtype, Entry};
use seqmill::{Output, json};
use seqmill_tests::check::cases::{Choices, TASKS};
use seqmill_tests::model::{automata, inputs};
use seqmill_tests::{Sandbox, sandbox, seeded};
use serde_json::Value;

use crate::task;

#[test]
fn the_command_prints_the_models_rows() {
    let config = json!({"name": "permutation_reset", "n": 3, "generators": ["120", "102"], "perm_probs": [0.9, 0.1], "min_length": 1, "seed": 6});
    let arguments = "generate permutation_reset --n 3 --generators 120,1-0-2 --perm-probs 0.9,0.1 --random-length --seed 6";
    let row = |index| {
        let tokens = inputs::tokens(&config, index);
        json!({"input_ids": tokens, "label_ids": automata::labels(&config, &tokens).unwrap()})
    };
    assert_eq!(
        sandbox!().run(&format!("{arguments} --start 3 --size 30")).json_lines(),
        (3..33).map(row).collect::<Vec<_>>()
    );
}

#[test]
fn threads_shards_and_starts_change_no_row() {
    let sandbox = sandbox!();
    let generate = |more: &str| {
        sandbox.run(&format!("generate add --length 300 --min-length 5 --seed 1 {more}")).bytes()
    };
    for format in ["jsonl", "csv", "npz", "parquet"] {
        let size = if format == "parquet" { 15_000 } else { 3000 };
        let [one, three] =
            [1, 3].map(|threads| generate(&format!("--size {size} --format {format} --threads {threads}")));
        assert!(one == three, "{format}");
    }
    let lines = |more: &str| {
        String::from_utf8(generate(more)).unwrap().lines().map(str::to_owned).collect::<Vec<_>>()
    };
    let all = lines("--size 50");
    for (index, count) in [(0, 1), (0, 3), (2, 3), (20, 99), (70, 99)] {
        let share: Vec<_> = (7..50).filter(|row| row % count == index).map(|row| all[row].clone()).collect();
        assert_eq!(lines(&format!("--start 7 --size 43 --shard {index}/{count}")), share);
    }
}

fn recorded(sandbox: &Sandbox, name: &str) -> Value {
    let file = File::open(sandbox.path(name)).unwrap();
    if name.ends_with("npz") {
        return serde_json::from_slice(zip::ZipArchive::new(file).unwrap().comment()).unwrap();
    }
    let reader = SerializedFileReader::new(file).unwrap();
    let pair = &reader.metadata().file_metadata().key_value_metadata().unwrap()[0];
    assert_eq!(pair.key, "seqmill");
    pair.value.as_ref().unwrap().parse().unwrap()
}

#[test]
fn a_file_records_enough_to_make_it_again() {
    let sandbox = sandbox!();
    sandbox.write("machine.json", "[[0, 1], [2, 0], [1, 2]]");
    for (file, arguments) in [
        ("a.parquet", "gridworld --n 4 --random-length --split test --epoch 2"),
        ("a.npz", "dfa --file machine.json"),
    ] {
        let run = sandbox.run(&format!("generate {arguments} --start 5 --size 90 --dtype uint16 -o {file}"));
        let record = recorded(&sandbox, file);
        assert!(run.stderr.contains(&format!("--seed {}", record["seed"])), "{}", run.stderr);
        assert_eq!((&record["format_version"], &record["stream_version"]), (&json!(1), &json!(1)));

        let (mut again, name) = (sandbox.command("generate"), file.replace("a.", "b."));
        again.args([record["task"].as_str().unwrap(), "-o", &name]);
        let run_keys = ["seed", "start", "size", "shard", "dtype"].map(|key| (key, &record[key]));
        for (key, value) in record["options"]
            .as_object()
            .unwrap()
            .iter()
            .map(|(key, value)| (key.as_str(), value))
            .chain(run_keys)
        {
            let text =
                value.as_str().map_or_else(|| value.to_string().replace(['[', ']'], ""), str::to_owned);
            again.args((!value.is_null()).then(|| format!("--{}={text}", key.replace('_', "-"))));
        }
        assert!(again.status().unwrap().success());
        assert!(sandbox.read(file) == sandbox.read(&name));
    }
}

#[test]
fn bad_requests_name_their_cause_and_leave_the_file_alone() {
    let sandbox = sandbox!();
    sandbox.write("a.parquet", "precious");
    for (arguments, cause) in [
        ("partiy --size 1", "the tasks are parity, gridworld"),
        ("dihedral --prob1 0.5 --size 1", "dihedral does not take prob1"),
        ("parity --colour red --size 1", "--colour"),
        ("symmetric --n 13 --size 1", "n must be from 2 to 12"),
        ("symmetric --n 4294967301 --size 1", "n must be from 2 to 12"),
        ("symmetric --n 3 --n-actions 7 --size 1", "n_actions must be from 1 to 6"),
        ("gridworld --n -1 --size 1", "n must be a whole number"),
        ("gridworld --label-type wall --size 1", "state, parity, boundary"),
        ("parity --prob1 nan --size 1", "prob1 must be a probability"),
        ("parity --length 0 --size 1", "length must be from 1"),
        ("parity --length 999999999999 --size 1", "length must be from 1"),
        ("parity --min-length 21 --size 1", "min_length must be from 1 to 20"),
        ("permutation_reset --n 3 --generators 112 --size 1", "not a permutation"),
        ("permutation_reset --generators 120 --size 1", "not a permutation"),
        ("permutation_reset --perm-probs 0.5,0.6 --size 1", "sum to 1"),
        ("permutation_reset --perm-probs 1 --size 1", "1 values for 2 generators"),
        ("group --group Q8 --size 1", "Z<n>, S<n> or A<n>"),
        ("group --group S12_x_S4 --size 1", "order of the group"),
        ("group --group A5 --max-moved 3 --size 1", "needs a group S<n>"),
        ("flipflop_lm --length 7 --size 1", "even"),
        ("dyck --kinds 15 --label-type next_mask --size 1", "fits 31 bits"),
        ("cyclic --n 256 --dtype uint8 --size 1", "uint8 is too small"),
        ("parity", "needs a size"),
        ("parity --size 1000000000000000", "past the limit"),
        ("parity --size 2 --start 18446744073709551615", "below 2^64"),
        ("parity --size 1 --shard 2/2", "count from 0"),
        ("parity --size 1 --shard 0/2", "--shard needs --seed"),
        ("parity --size 1 --threads 0", "threads"),
    ] {
        sandbox.run(&format!("generate {arguments} -o a.parquet")).fails_with(cause);
    }
    sandbox.run("generate parity --size 1 -o a.txt").fails_with("unknown format");
    assert_eq!((sandbox.files(), sandbox.read("a.parquet")), (vec!["a.parquet".into()], b"precious".into()));
}

#[test]
fn a_full_disk_is_a_failure_that_loses_nothing() {
    for name in ["a.jsonl", "a.csv", "a.parquet", "a.npz"] {
        let sandbox = sandbox!();
        sandbox.write(name, "precious");
        sandbox
            .run_on_full_disk(&format!("generate parity --size 90000 --seed 0 -o {name}"))
            .fails_with(name);
        assert_eq!((sandbox.files(), sandbox.read(name)), (vec![name.into()], b"precious".into()));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_kill_leaves_nothing_behind_and_a_full_device_is_a_failure() {
    let sandbox = sandbox!();
    sandbox.write("a.csv", "precious");
    let mut child =
        sandbox.command("generate group --group S12 --size 1000000000 --seed 0 -o a.csv").spawn().unwrap();
    let progress = format!("/proc/{}/io", child.id());
    while std::fs::read_to_string(&progress).unwrap().contains("wchar: 0\n")
        && child.try_wait().unwrap().is_none()
    {
        std::thread::yield_now();
    }
    child.kill().unwrap();
    assert_eq!(child.wait().unwrap().code(), None);
    assert_eq!((sandbox.files(), sandbox.read("a.csv")), (vec!["a.csv".into()], b"precious".into()));
    sandbox.shell("\"$SEQMILL\" generate parity --size 1 --seed 0 > /dev/full").fails_with("standard output");
}

#[test]
fn a_closed_pipe_ends_an_endless_stream_quietly() {
    let sandbox = sandbox!();
    let mut child = sandbox
        .command("generate parity --seed 0")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take().unwrap().read_exact(&mut vec![0; 3 << 20]).unwrap();
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), ended.stderr), (Some(0), Vec::new()));
}

#[test]
fn each_tasks_help_has_its_options_and_an_example_that_runs() {
    let (sandbox, manual) = (sandbox!(), include_str!("../../../docs/task-options.md"));
    let listing = sandbox.run("tasks").text();
    for entry in Entry::all() {
        let page = sandbox.run(&format!("tasks {}", entry.name)).text();
        assert!(
            listing.contains(entry.summary) && manual.contains(&page),
            "docs/task-options.md lacks:\n{page}"
        );
        assert!(
            sandbox
                .run(&format!("generate {} --help", entry.name))
                .text()
                .contains(page.lines().nth(2).unwrap())
        );
        let example = page.split_once("Example: seqmill").unwrap().1;
        assert_eq!(sandbox.shell(&format!("\"$SEQMILL\" {example}")).json_lines().len(), 3);
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn every_row_format_reads_back_as_the_batch(
        name in prop::sample::select(&TASKS[..]),
        bytes in prop::collection::vec(any::<u8>(), 99),
        extension in prop::sample::select(&["jsonl", "csv", "parquet", "parquet"][..]),
        wide: bool,
        tokens in prop_oneof![0..300u64, 0..150_000u64],
    ) {
        let (task, sandbox) = (task(Choices(&bytes).config(name)), sandbox!());
        let (path, size) = (sandbox.path(&format!("a.{extension}")), tokens / task.width().max(8) as u64);
        let dtype = if wide { Dtype::Int64 } else { Dtype::Int32 };
        let generation = Generation { size: Some(size), dtype, ..Generation::new(task.clone(), Format::named(extension).unwrap()) };
        generation.write(Output::create(Some(&path)).unwrap(), |_| Ok(())).unwrap();

        let rows = Reader::open(Some(&path), None).unwrap().read_all().unwrap();
        let [tokens, labels] = ["input_ids", "label_ids"].map(|column| rows.integer_lists(column).unwrap());
        prop_assert!(tokens.iter().zip(labels.iter()).eq(task.batch::<i64>(0..size).unwrap().rows()), "{:?}", task);
    }
}
