use seqmill_tests::{Sandbox, assert_follows, sandbox};
use serde_json::Value;

fn manifest() -> Sandbox {
    let sandbox = sandbox!();
    sandbox.write("a.csv", "n,label,who\n0,dog,x\n1,dog,x\n2,dog,x\n3,dog,y\n4,cat,x\n5,pup,y\n");
    sandbox
}

fn column(sandbox: &Sandbox, options: &str, name: &str) -> Vec<f64> {
    let rows: Vec<Value> = sandbox.run(&format!("balance a.csv --class label {options}")).json_lines();
    rows.iter().map(|row| row[name].as_f64().unwrap()).collect()
}

#[test]
fn weights_balance_kept_and_merged_classes() {
    let sandbox = manifest();
    let weights = |options: &str| column(&sandbox, &format!("--weight-column w {options}"), "w");
    assert_eq!(weights("--keep dog,cat"), [0.125, 0.125, 0.125, 0.125, 0.5]);
    assert_eq!(weights("--temperature 2"), [0.125, 0.125, 0.125, 0.125, 0.25, 0.25]);
    assert_eq!(
        weights("--merge pup,dog --group who"),
        [0.25 / 3.0, 0.25 / 3.0, 0.25 / 3.0, 0.125, 0.5, 0.125]
    );
    assert_eq!(
        column(&sandbox, "--merge pup,dog --id-column c --weight-column w", "c"),
        [1.0, 1.0, 1.0, 1.0, 0.0, 1.0]
    );
}

#[test]
fn rows_are_drawn_by_weight_and_counted() {
    let (sandbox, mut counts) = (manifest(), [0; 6]);
    let run = sandbox.run("balance a.csv --class label --keep dog,cat --weights n --size 6000 --seed 1");
    let report: Vec<String> = run.stderr.split_whitespace().map(Into::into).collect();
    run.json_lines().iter().for_each(|row| counts[row["n"].as_u64().unwrap() as usize] += 1);
    assert_follows(&counts, &[0.0, 1.0 / 12.0, 2.0 / 12.0, 3.0 / 12.0, 0.5, 0.0], "rows");
    assert_eq!(
        report.join(" "),
        format!("class before after cat 1 {} dog 4 {} (dropped) 1 0", counts[4], 6000 - counts[4])
    );
}

#[test]
fn seeded_draws_never_change_and_are_addressed() {
    let sandbox = manifest();
    let draws = |options: &str| {
        column(&sandbox, &format!("--seed 0 {options}"), "n").iter().map(f64::to_string).collect::<String>()
    };
    let (all, batches) = (draws("--size 20"), draws("--size 12 --classes-per-batch 2 --per-class 2"));
    assert_eq!([&all, &batches], ["42435454452114044541", "440231445544"]);
    assert_eq!(draws("--size 15 --start 5 --shard 1/3"), all.chars().skip(7).step_by(3).collect::<String>());
    assert_eq!(draws("--size 12 --classes-per-batch 2 --per-class 2 --shard 1/2"), batches[4..8]);
    assert_ne!(draws("--size 20 --epoch 1"), all);
}

#[test]
fn bad_input_names_its_cause() {
    let sandbox = manifest();
    let run = |options: &str| sandbox.run(&format!("balance a.csv {options} -o out.csv"));
    run("--class kind").fails_with("no column `kind`; the columns are `n`, `label`, `who`");
    run("--class label --weights who").fails_with("a.csv:2: column `who`: `x` is not a number");
    run("--class label --keep cow").fails_with("--keep: no row has the class `cow`");
    run("--class label --temperature 0").fails_with("temperature must be above 0");
    run("--class label --classes-per-batch 4 --per-class 1").fails_with("more classes than have examples");
    sandbox.write("a.csv", "label,w\na,1\nb,-1\n");
    run("--class label --weights w")
        .fails_with("a.csv:3: column `w`: a weight must be finite and 0 or more, not -1");
    sandbox.write("a.csv", "label\ndog\nDOG\n");
    run("--class label").fails_with("`DOG` and `dog` differ only in letter case");
    assert_eq!(sandbox.run("balance a.csv --class label --case-sensitive").json_lines().len(), 2);
    sandbox.write("a.csv", "label,w\n,1\n");
    run("--class label").fails_with("a.csv:2: column `label`: there is no label");
    assert_eq!(sandbox.files(), ["a.csv"]);
}

#[test]
fn one_label_saved_in_two_ways_is_never_two_classes() {
    let sandbox = sandbox!();
    sandbox.write("a.csv", "label\ncaf\u{e9}\ncafe\u{301}\ntea\n");
    let rows = sandbox.run("balance a.csv --class label --weight-column weight").json_lines();
    assert_eq!(rows.iter().map(|row| row["weight"].as_f64().unwrap()).collect::<Vec<_>>(), [0.25, 0.25, 0.5]);
    for other in ["tea.", "\u{ff54}ea", "tea\0"] {
        sandbox.write("a.csv", format!("label\ntea\n{other}\n"));
        sandbox.run("balance a.csv --class label").fails_with("differ only in letter case or form");
    }
}
