use seqmill_tests::check::automata::labels_agree;
use seqmill_tests::reference_rows;
use serde_json::from_value;

fn replay(file: &str) {
    for row in reference_rows(file) {
        let mut config = row["config"].clone();
        config["name"] = row["task"].clone();
        let tokens: Vec<i64> = from_value(row["input_ids"].clone()).unwrap();
        let labels = labels_agree(&config, &tokens).unwrap_or_else(|at| panic!("refused at {at}: {row}"));
        match row.get("final_label") {
            Some(last) => assert_eq!(labels.last().copied(), last.as_i64(), "{row}"),
            None => assert_eq!(labels, from_value::<Vec<i64>>(row["label_ids"].clone()).unwrap(), "{row}"),
        }
        assert!(row["source"] == "reference" || row["source"] == "intended", "{row}");
    }
}

#[test]
fn reference_rows_of_the_eleven_tasks() {
    replay("automata.jsonl");
}

#[test]
fn reference_rows_of_the_field() {
    replay("field.jsonl");
}
