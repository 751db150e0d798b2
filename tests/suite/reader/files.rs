//! The `shuffle` command, and what it makes of its files.

use std::fs::{self, File};
use std::io::Read;
use std::process::Stdio;

use seqmill::shuffle::{FileOptions, Files, Order};
use seqmill_tests::sandbox;

fn lines(count: usize) -> String {
    (0..count).map(|number| format!("{number:099}\n")).collect()
}

fn sorted(text: &[u8]) -> Vec<&[u8]> {
    let mut lines: Vec<_> = text.split_inclusive(|&byte| byte == b'\n').collect();
    lines.sort();
    lines
}

#[test]
fn records_are_bytes_and_none_is_glued_to_another() {
    let sandbox = sandbox!();
    sandbox.write("a", b"\xFF\xFE\n\0\0\r\n\nlast");
    sandbox.write("b", "");
    sandbox.write("c", "\u{FEFF}first\nend\r");
    let expected = b"\xFF\xFE\n\0\0\r\n\nlast\nfirst\nend\r\npiped\n";
    assert_eq!(sandbox.pipe("shuffle a b c - --window NONE", "piped").bytes(), expected);
    assert_eq!(sorted(&sandbox.pipe("shuffle a b c - --seed 1", "piped").bytes()), sorted(expected));
    assert_eq!(sandbox.run("shuffle b --seed 1").text(), "");
}

#[test]
fn a_pipe_gives_the_order_of_a_file_and_a_drawn_seed_is_reported() {
    let sandbox = sandbox!();
    sandbox.write("in", lines(500));
    let piped = sandbox.pipe("shuffle --window 10KiB", lines(500));
    let seed = piped.stderr.split_whitespace().last().unwrap().to_owned();
    assert_eq!(sandbox.run(&format!("shuffle in --window 10240 --seed {seed}")).bytes(), piped.bytes());
}

#[test]
fn more_files_than_may_be_open_are_shuffled() {
    let sandbox = sandbox!();
    (0..200).for_each(|file| sandbox.write(&format!("{file}.txt"), file.to_string()));
    assert_eq!(sandbox.shell("ulimit -n 64; $SEQMILL shuffle *.txt --seed 1").text().lines().count(), 200);
}

#[test]
fn many_files_keep_their_order_and_their_one_header() {
    let sandbox = sandbox!();
    let names: Vec<_> = (0..150).map(|file| format!("{file}.csv")).collect();
    let body = |file: usize| format!("{file:0999}\n").repeat(file % 40);
    names.iter().enumerate().for_each(|(file, name)| sandbox.write(name, format!("id\n{}", body(file))));
    let output = sandbox.run(&format!("shuffle --window none --threads 2 {}", names.join(" "))).text();
    assert!(output == format!("id\n{}", (0..150).map(body).collect::<String>()));
}

#[test]
fn a_header_stays_on_top_once() {
    let sandbox = sandbox!();
    sandbox.write("a.csv", "\u{FEFF}\r\nid,text\r\n1,\"x\r\ny\"\r\n2,5\" disk\r\n");
    sandbox.write("b.CSV", "id,text\n3,z");
    sandbox.write("c.csv", "id,text");
    sandbox.write("d.csv", "id,words\n4,w\n");
    let run = |options: &str| sandbox.run(&format!("shuffle --window none {options}"));
    assert_eq!(run("a.csv b.CSV c.csv --start 1").text(), "\u{FEFF}id,text\r\n2,5\" disk\r\n3,z\n");
    assert_eq!(run("c.csv b.CSV --shard 1/2").text(), "id,text\n");
    assert_eq!(run("b.CSV --no-header --start 1").text(), "3,z\n");
    run("a.csv d.csv").fails_with("d.csv: its header differs from that of a.csv");
    assert_eq!(sandbox.pipe("shuffle --seed 0 --header --start 2", "h\n\"\n\"\n").text(), "h\n");
    assert_eq!(sandbox.pipe("shuffle --seed 0 --csv --start 1", "h\n\"\n\"\n").text(), "h\n");
}

#[test]
fn what_is_ambiguous_or_not_lines_is_refused() {
    let sandbox = sandbox!();
    for (contents, cause) in [
        (&b"\x1F\x8B\x08\0\n\n"[..], "gzip"),
        (b"\x28\xB5\x2F\xFD\n", "zstd"),
        (b"\xFD7zXZ\0\n", "xz"),
        (b"BZh91AY&SY\n", "bzip2"),
        (b"PK\x03\x04\n", "zip"),
        (b"PAR1\x15\n", "Parquet"),
        (b"\xFF\xFEi\0d\0\n\0", "UTF-16"),
        (b"a,b\n1,2\n3,\"open\n4,5\n", "line 3: a quoted field is never closed"),
        (b"Results,\nof today,\n\na,b\n1,2\n", "title"),
        (b"a,b\r1,2\r", "CR alone"),
        (b"a,b\r1,\"x\ny\"\r2,z", "CR alone"),
    ] {
        sandbox.write("in.csv", contents);
        sandbox.run("shuffle in.csv --seed 0").fails_with(cause);
        sandbox.pipe("shuffle --csv --seed 0", contents).fails_with(cause);
    }
    sandbox.pipe("shuffle --seed 0", "a\rb\rc").fails_with("CR alone");
    sandbox.write("in.json", "[\r\n  {\"a\": 1}\r\n]\r\n");
    sandbox.run("shuffle in.json --seed 0").fails_with("JSON Lines");
}

#[test]
fn bad_options_are_named() {
    for (options, cause) in [
        ("--shard 0/2", "--shard needs --seed"),
        ("--start 3", "past the end"),
        ("--window 0", "at least 1 byte"),
        ("--window 12parsecs", "512MiB"),
        ("--window 3chunks", "cntk"),
        ("--chunk-size 1M", "cntk"),
        ("--samples x", "cntk"),
        ("--threads 0", "threads"),
        ("missing", "missing: "),
        (".", "folder"),
    ] {
        sandbox!().pipe(&format!("shuffle {options}"), "a\nb\n").fails_with(cause);
    }
    for (text, window) in [("1.5GiB", 3 << 29), ("2 mb", 2_000_000), ("4K", 4096), ("9", 9)] {
        assert_eq!(Order::parse("fair", Some(text), None).unwrap(), Order::Fair { window });
    }
}

#[test]
fn an_index_serves_only_the_input_that_it_counted() {
    let sandbox = sandbox!();
    sandbox.write("in", lines(300));
    let run = |options: &str| sandbox.run(&format!("shuffle in --seed 1 {options}"));
    for window in ["4K", "4K", "1G"] {
        assert_eq!(
            run(&format!("--window {window} --index i")).text(),
            run(&format!("--window {window}")).text()
        );
    }
    sandbox.write("in", lines(300));
    assert_eq!(run("--index i").text(), run("").text());

    let modified = sandbox.path("in").metadata().unwrap().modified().unwrap();
    // Some file systems stamp files with a coarse clock.
    std::thread::sleep(std::time::Duration::from_millis(20));
    sandbox.write("in", lines(300).replace("150", "151"));
    File::options().write(true).open(sandbox.path("in")).unwrap().set_modified(modified).unwrap();
    run("--index i").fails_with("i: in has changed");
    run("in --index i").fails_with("from 1 files to 2");

    let index = sandbox.read("i");
    sandbox.write("i", &index[..index.len() - 1]);
    run("--index i").fails_with("damaged");
    sandbox.write("i", "seqmill index 2\n");
    run("--index i").fails_with("version");
    run("--index in").fails_with("not a seqmill index");
}

#[test]
fn the_index_format_and_the_fingerprint_never_change() {
    let sandbox = sandbox!();
    sandbox.write("in", "a\nbb\nccc");
    let saved =
        b"seqmill index 1\n{\"cut\":{\"chunk_limit\":524288,\"record_overhead\":16,\"samples\":null},\
        \"files\":[{\"size\":8,\"times\":[1798902932535715195,1798902932535715195],\
        \"digest\":6402093408221097226,\"start\":0,\"csv\":false}]}\n\x09\x03\x03wE\x9b\x93\xa1I\xb6";
    let paths = [sandbox.path("in")];
    let files = Files::open_with(&paths, Order::default(), &FileOptions::default(), Some(saved), |_| Ok(()));
    assert_eq!(files.unwrap().fingerprint(), 14_362_837_224_278_617_831);
}

#[test]
fn the_output_may_be_the_input_and_a_full_disk_leaves_it_alone() {
    let sandbox = sandbox!();
    sandbox.write("in", lines(1000));
    sandbox.run_on_full_disk("shuffle in --seed 1 -o in").fails_with("in: ");
    assert_eq!((sandbox.files(), sandbox.read("in")), (vec!["in".into()], lines(1000).into()));
    let expected = sandbox.run("shuffle in --seed 1 --window 8K").bytes();
    sandbox.run("shuffle in --seed 1 --window 8K -o in").bytes();
    assert_eq!(sandbox.read("in"), expected);
}

#[test]
fn an_input_that_shrinks_is_an_error_and_a_closed_pipe_is_not() {
    let sandbox = sandbox!();
    for shrinks in [false, true] {
        sandbox.write("in", lines(30_000));
        let mut command = sandbox.command("shuffle in --seed 1 --window 200K");
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        if shrinks {
            fs::write(sandbox.path("in"), "short\n").unwrap()
        } else {
            child.stdout = None
        }
        let output = child.wait_with_output().unwrap();
        let expected = if shrinks { "error: in: the file changed while it was being read\n" } else { "" };
        assert_eq!(
            (output.status.success(), &*String::from_utf8_lossy(&output.stderr)),
            (!shrinks, expected)
        );
    }
}
