use proptest::collection::vec;
use proptest::prelude::*;
use seqmill::Shard;
use seqmill::shuffle::cntk::{self, Reach, Sequence, Sweep};
use seqmill::shuffle::{Chunk, Order, Shuffle};
use seqmill_tests::check::reader as check;
use seqmill_tests::model::reader as model;
use seqmill_tests::{reference_rows, sandbox, seeded};
use serde_json::{Value, from_value, json};

fn settings(row: &Value) -> (u64, bool, u64) {
    (row["range"].as_u64().unwrap(), row["unit"] == "samples", row["seed"].as_u64().unwrap())
}

fn reach(range: u64, in_samples: bool) -> Reach {
    if in_samples { Reach::Samples(range) } else { Reach::Chunks(range) }
}

fn chunks(sizes: &[(u64, usize)]) -> Vec<Chunk> {
    sizes.iter().map(|&(samples, records)| Chunk { records: records as u64, samples, bytes: 0 }).collect()
}

fn number(sizes: &[(u64, usize)], sequence: Sequence) -> usize {
    sizes[..sequence.chunk as usize].iter().map(|size| size.1).sum::<usize>() + sequence.index as usize
}

#[test]
fn chunk_order_and_its_model_match_the_reference() {
    for row in reference_rows("chunk-randomizer.jsonl") {
        let sizes: Vec<(u64, usize)> = from_value(row["chunks"].clone()).unwrap();
        let (range, in_samples, seed) = settings(&row);
        let expected = json!([row["order"], row["windows"], row["sample_starts"], row["sequence_starts"]]);
        let slots = cntk::slots(&chunks(&sizes), reach(range, in_samples), seed);
        let product: (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = (slots.iter())
            .map(|slot| {
                (slot.chunk, [slot.window.start, slot.window.end], slot.samples.start, slot.sequences.start)
            })
            .collect();
        assert_eq!(json!(product), expected, "{row}");
        let (model, n) = (model::cntk_layout(&sizes, range, in_samples, seed), sizes.len());
        let model = json!([model.order, model.windows, model.sample_starts[..n], model.sequence_starts[..n]]);
        assert_eq!(model, expected, "{row}");
    }
}

#[test]
fn sequence_order_and_its_model_match_the_reference() {
    for row in reference_rows("sequence-randomizer.jsonl") {
        let lengths: Vec<Vec<u64>> = from_value(row["sequence_lengths"].clone()).unwrap();
        let sizes: Vec<_> = lengths.iter().map(|chunk| (chunk.iter().sum(), chunk.len())).collect();
        let (range, in_samples, seed) = settings(&row);
        let sweep = |sweep| Sweep::new(&chunks(&sizes), reach(range, in_samples), seed, sweep);
        for (k, expected) in (0..).zip(row["sweeps"].as_array().unwrap()) {
            assert_eq!(
                sweep(k).map(|sequence| number(&sizes, sequence)).collect::<Value>(),
                *expected,
                "{row}"
            );
            let model = model::cntk_sweep(&sizes, range, in_samples, seed.wrapping_add(k));
            assert_eq!(model.iter().map(|pair| pair.0).collect::<Value>(), *expected, "{row}");
        }
        let workers = row["workers"].as_array().unwrap();
        for (rank, expected) in (0..).zip(workers) {
            let worker = Shard::new(rank, workers.len() as u64).unwrap();
            let share = sweep(0).filter(|sequence| sequence.belongs_to(worker));
            assert_eq!(share.map(|sequence| number(&sizes, sequence)).collect::<Value>(), *expected, "{row}");
        }
    }
}

#[test]
fn the_command_gives_the_reference_order() {
    let sandbox = sandbox!();
    for row in reference_rows("sequence-randomizer.jsonl") {
        // Each file starts a chunk.
        let lengths: Vec<Vec<usize>> = from_value(row["sequence_lengths"].clone()).unwrap();
        let (mut command, mut ids) = ("shuffle --order cntk --samples x".to_owned(), 0..);
        for (file, chunk) in lengths.iter().enumerate() {
            let line = |&length| format!("{}\n", json!({"id": ids.next(), "x": vec![[0, 1]; length]}));
            sandbox.write(&file.to_string(), chunk.iter().map(line).collect::<String>());
            command += &format!(" {file}");
        }
        let run = |options: &str| -> Value {
            let (range, unit, seed) = (&row["range"], row["unit"].as_str().unwrap(), &row["seed"]);
            let lines = sandbox.run(&format!("{command} --window {range}{unit} --seed {seed} {options}"));
            lines.json_lines().iter().map(|line| line["id"].clone()).collect()
        };
        assert_eq!(run("--epoch 1"), row["sweeps"][1], "{row}");
        assert_eq!(
            run(&format!("--shard 0/{}", row["workers"].as_array().unwrap().len())),
            row["workers"][0]
        );
    }
}

#[test]
fn chunks_of_very_many_records_are_delivered_in_order() {
    let order = Order::Cntk { window: Reach::Chunks(2), chunk_size: 200_000 };
    let lines: String = (0..80_000).map(|number| format!("{number}\n")).collect();
    check::shuffle(&[lines.into()], false, Shuffle { start: 33_000, ..Shuffle::new(order, 5) });
}

#[test]
fn the_command_names_what_it_cannot_count() {
    let run = |options: &str, input| sandbox!().pipe(&format!("shuffle --order cntk {options}"), input);
    run("--samples x --chunk-size 9", "{\"x\":[]}\n\n{\"x\":3}\n").fails_with("line 3: \"x\" is not a list");
    run("--samples x", "{}").fails_with("line 1: there is no field");
    run("--samples x", "x").fails_with("line 1: not a JSON object");
    run("--window 1GiB", "x").fails_with("128chunks");
    run("", "").fails_with("no records");
    assert_eq!(run("", "a\nb\nc\nd\ne\n").text(), run("--seed 0", "a\nb\nc\nd\ne\n").text());
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn sweeps_match_the_model(sizes in vec((0..9_u64, 0..5_usize), 0..20), range in 0..30_u64, in_samples: bool, seed: u64) {
        let sweep = Sweep::new(&chunks(&sizes), reach(range, in_samples), seed, 3);
        let sweep: Vec<_> = sweep.map(|sequence| (number(&sizes, sequence), sequence.home as usize)).collect();
        prop_assert_eq!(sweep, model::cntk_sweep(&sizes, range, in_samples, seed.wrapping_add(3)));
    }
}
