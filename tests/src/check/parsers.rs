//! Feeds any text to the parsers of options, machines and patterns. What they accept must then work.

use seqmill::Task;
use seqmill::tasks::Entry;
use serde_json::{Value, json};

/// The first byte picks a task, and each further line is the value of one of its options.
pub fn options(bytes: &[u8]) {
    let Some((&first, rest)) = bytes.split_first() else { return };
    let entry = Entry::all().cycle().nth(first.into()).unwrap();
    let settings = entry.settings.iter().map(|setting| setting.name).filter(|&name| name != "file");
    let keys = settings.chain(["min_length", "random_length", "seed", "epoch", "split", "split_shares"]);
    let mut config = json!({"name": entry.name, "length": 12});
    for (key, line) in
        keys.zip(String::from_utf8_lossy(rest).split('\n')).filter(|(_, line)| !line.is_empty())
    {
        config[key] = serde_json::from_str(line).unwrap_or(line.into());
    }
    works_or_is_refused(config);
}

pub fn machine(bytes: &[u8]) {
    for label_type in ["state", "next_mask"] {
        works_or_is_refused(
            json!({"name": "dfa", "machine": String::from_utf8_lossy(bytes), "label_type": label_type}),
        );
    }
}

pub fn pattern(bytes: &[u8]) {
    works_or_is_refused(
        json!({"name": "regex", "pattern": String::from_utf8_lossy(bytes), "alphabet": "01aé"}),
    );
}

fn works_or_is_refused(mut config: Value) {
    if config["seed"].is_null() {
        config["seed"] = 0.into();
    }
    let Ok(task) = Task::from_config(config) else { return };
    let batch = task.batch::<i64>(0..5).unwrap();
    for (tokens, labels) in batch.rows() {
        let mut again = vec![0; tokens.len()];
        task.label(tokens, &mut again).unwrap();
        assert_eq!(again, labels);
    }
    assert_eq!(Task::from_config(task.config().into()).unwrap().batch::<i64>(0..5).unwrap(), batch);
}
