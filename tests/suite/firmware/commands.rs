//! `seqmill checksum` and `seqmill export`.

use seqmill::json;
use seqmill_tests::model::{automata as model, inputs};
use seqmill_tests::sandbox;

/// The checksum as docs/firmware.md specifies it.
fn model_checksum(config: &serde_json::Value, indices: std::ops::Range<u64>) -> String {
    let mut sum = 1u64;
    for index in indices {
        let tokens = inputs::tokens(config, index);
        let labels = model::labels(config, &tokens).unwrap();
        let pairs = tokens.iter().zip(labels).flat_map(|(&token, label)| [token, label]);
        for word in pairs.chain([tokens.len() as i64]) {
            let word = if word == model::IGNORED { 0xFFFF_FFFF } else { word as u64 };
            sum = ((((sum << 13 | sum >> 19) % (1 << 32)) ^ word) * 0x9E37_79B1) % (1 << 32);
        }
    }
    format!("{sum:#010x}\n")
}

#[test]
fn checksum_follows_its_specification() {
    let sandbox = sandbox!();
    let config = json!({"name": "modular_arithmetic", "length": 900, "min_length": 3, "seed": 4, "epoch": 2});
    let run = sandbox.run(
        "checksum modular_arithmetic --length 900 --min-length 3 --seed 4 --epoch 2 --start 9 --size 70",
    );
    assert_eq!(run.text(), model_checksum(&config, 9..79));
    let config = json!({"name": "add", "length": 20, "seed": 4, "split": "test"});
    assert_eq!(
        sandbox.run("checksum add --seed 4 --split test --size 5").text(),
        model_checksum(&config, 0..5)
    );
}

#[test]
fn checksum_is_stable() {
    assert_eq!(sandbox!().run("checksum quaternion --size 100 --seed 7").text(), "0x45a3bfaa\n");
}

#[test]
fn export_picks_the_language_and_the_name() {
    let sandbox = sandbox!();
    assert!(sandbox.run("export parity").text().contains("pub static PARITY:"));
    assert!(
        sandbox.run("export parity --language c --name bits").text().contains("seqmill_table_parts bits =")
    );
    sandbox.run("export parity -o table.H").text();
    assert_eq!(sandbox.read("table.H"), sandbox.run("export parity --language c --length 9").bytes());
}

#[test]
fn users_text_stays_in_its_comment() {
    let source = sandbox!()
        .shell("\"$SEQMILL\" export regex --pattern 'é\n*\\\\' --alphabet 'é\n\\' --language c")
        .text();
    assert!(source.is_ascii());
    let lines: Vec<_> = source.lines().collect();
    assert!(lines[1].starts_with("// {") && lines[1].ends_with('}') && lines[2].is_empty(), "{source}");
    let config: serde_json::Value = serde_json::from_str(&lines[1][3..]).unwrap();
    assert_eq!(config["pattern"], "é\n*\\\\");
}

#[test]
fn what_a_chip_cannot_do_is_refused() {
    let sandbox = sandbox!();
    sandbox.run("export symmetric --n 12 -o table.rs").fails_with("too large for a table");
    sandbox.run("export flipflop --n 2000000000").fails_with("too large for a table");
    sandbox.run("export tomita --accepted 0.5").fails_with("accepted");
    sandbox.run("export parity --name 1st").fails_with("a table's name");
    sandbox.run("export parity -o table.txt").fails_with("name the language");
    sandbox.run("checksum tomita --accepted 0.5 --size 1 --seed 0").fails_with("accepted");
    sandbox.run("checksum parity --size 1").fails_with("--seed");
    assert!(sandbox.files().is_empty());
}
