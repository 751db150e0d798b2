//! Every command when memory or the disk runs out, when it is killed, and when its reader leaves.

#![cfg(target_os = "linux")]

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use seqmill_tests::{Sandbox, sandbox};

const ROW: &str = "{\"input_ids\":[0,1,1],\"predictions\":[0,1,0],\"class\":1}\n";

/// The commands that turn standard input into an output, and a line that each accepts.
const FILTERS: [(&str, &str); 5] = [
    ("label parity", ROW),
    ("mask specaug --mask-id 9 --seed 0", ROW),
    ("balance --class class --seed 0", ROW),
    ("shuffle --seed 0", ROW),
    ("decode --base64 2:uint8", "key\tQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJD\n"),
];
/// The other commands that take `-o`.
const WRITERS: [(&str, &str); 2] =
    [("generate parity --size 2000 --seed 0", ""), ("export symmetric --n-actions 120 --language c", "")];
const PRINTERS: [(&str, &str); 5] = [
    ("--help", ""),
    ("tasks", ""),
    ("inspect parity", ""),
    ("score parity", ROW),
    ("checksum parity --size 1 --seed 0", ""),
];

/// A folder with an input of 2,000 such lines, and an old output.
fn folder(line: &str) -> Sandbox {
    let sandbox = sandbox!();
    sandbox.write("in", line.repeat(2000));
    sandbox.write("out.jsonl", "old");
    sandbox
}

#[track_caller]
fn assert_untouched(sandbox: &Sandbox, command: &str) {
    assert_eq!(sandbox.files(), ["in", "out.jsonl"], "{command}");
    assert_eq!(sandbox.read("out.jsonl"), b"old", "{command}");
}

#[test]
fn a_lack_of_memory_is_an_error() {
    let huge_row = format!("{{\"class\":1,\"predictions\":[],\"input_ids\":[{}0]}}\n", "0,".repeat(6 << 20));
    let sandbox = folder("");
    sandbox.write("in", huge_row);
    let filters = FILTERS.map(|(command, _)| format!("{command} -o out.jsonl"));
    let others = [
        "generate parity --length 50000000 --size 1 --seed 0 -o out.jsonl",
        "checksum parity --length 50000000 --size 1 --seed 0",
        "inspect symmetric --n 7",
        "score parity",
    ];
    for command in filters.iter().map(String::as_str).chain(others) {
        let run = sandbox.shell(&format!("ulimit -d 12000; exec \"$SEQMILL\" {command} < in"));
        assert_eq!(run.stderr.lines().count(), 1, "{command}: {}", run.stderr);
        run.fails_with("out of memory");
        assert_untouched(&sandbox, command);
    }
}

#[test]
fn threads_that_cannot_start_change_nothing() {
    let sandbox = folder(&ROW.repeat(30));
    for command in ["shuffle in --seed 0", "generate parity --size 50000 --seed 0"] {
        let starved =
            sandbox.shell(&format!("RUST_MIN_STACK={} \"$SEQMILL\" {command} --threads 2", 1_u64 << 60));
        assert!(starved.bytes() == sandbox.run(command).bytes(), "{command}");
    }
}

#[test]
fn a_full_disk_is_named_and_leaves_the_old_output() {
    for (command, line) in FILTERS.into_iter().chain(WRITERS) {
        let sandbox = folder(line);
        sandbox
            .run_on_full_disk(&format!("{command} -o out.jsonl < in"))
            .fails_with("out.jsonl: File too large");
        assert_untouched(&sandbox, command);
    }
    sandbox!().shell("seq 9999 | TMPDIR=none \"$SEQMILL\" shuffle").fails_with("none (TMPDIR)");
}

#[test]
fn a_full_standard_output_is_named_and_a_closed_one_ends_quietly() {
    for (command, line) in FILTERS.into_iter().chain(WRITERS).chain(PRINTERS) {
        let sandbox = folder(line);
        sandbox
            .shell(&format!("\"$SEQMILL\" {command} < in > /dev/full"))
            .fails_with("standard output: No space");
        let (input, (_, closed)) = (fs::File::open(sandbox.path("in")).unwrap(), io::pipe().unwrap());
        let end = sandbox.command(command).stdin(input).stdout(closed).output().unwrap();
        let messages = String::from_utf8_lossy(&end.stderr);
        assert!(end.status.success() && !messages.contains("error"), "{command}: {messages}");
    }
}

#[test]
fn a_signal_leaves_the_old_output() {
    for (command, line) in FILTERS {
        for signal in [9, 15] {
            let sandbox = folder("");
            let mut child =
                sandbox.command(&format!("{command} -o out.jsonl")).stdin(Stdio::piped()).spawn().unwrap();
            // More than a pipe holds, so the command is at work by now. The pipe stays open.
            let mut input = child.stdin.take().unwrap();
            input.write_all(line.repeat(40_000).as_bytes()).unwrap();
            sandbox.shell(&format!("kill -{signal} {}", child.id())).bytes();
            assert_eq!(child.wait().unwrap().signal(), Some(signal), "{command}");
            assert_untouched(&sandbox, command);
        }
    }
}

#[test]
fn a_replaced_file_keeps_its_permissions_and_owner() {
    let sandbox = folder(ROW);
    let path = sandbox.path("out.jsonl");
    fs::set_permissions(&path, Permissions::from_mode(0o640)).unwrap();
    // This takes root; anyone else checks the permissions alone.
    chown(&path, Some(1), Some(2)).ok();
    let access = || path.metadata().map(|file| (file.mode(), file.uid(), file.gid())).unwrap();
    let before = access();
    sandbox.run("shuffle in --seed 0 -o out.jsonl").bytes();
    assert_eq!((access(), sandbox.read("out.jsonl")), (before, sandbox.read("in")));
}

#[test]
fn a_drawn_seed_is_told_once_and_never_before_a_bad_option() {
    for (command, bad) in [
        ("generate parity --size 3", "--prob1 2"),
        ("generate parity --size 0", "--threads 0"),
        ("mask specaug --mask-id 9", "--column none"),
        ("balance --class class", "--classes-per-batch 2 --per-class 1"),
        ("shuffle", "--threads 0"),
    ] {
        let (good, bad) = (sandbox!().pipe(command, ROW), sandbox!().pipe(&format!("{command} {bad}"), ROW));
        assert_eq!(good.stderr.matches("repeat this run with --seed").count(), 1, "{command}");
        assert!(bad.stderr.starts_with("error: ") && !bad.stderr.contains("--seed"), "{}", bad.stderr);
    }
}
