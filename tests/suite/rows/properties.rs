use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use seqmill_tests::check::rows::{self as check, convert, read};
use seqmill_tests::seeded;

fn text(pieces: &'static [&str], most: usize) -> impl Strategy<Value = String> {
    vec(select(pieces), 0..most).prop_map(|pieces| pieces.concat())
}

const CELL: &[&str] = &["a", "é", "1", "-", "=", "'", "\"", "\"", ",", ";", "\t", " ", "\n", "\r", "[", "]"];

const NAME: &[&str] = &["a", "=", " ", "\u{A0}", "\x0B", "\"", ",", "\t", "\n", "\n"];

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn integers_print_and_parse(
        values in prop_oneof![vec(0..10_i64, 0..300), vec(-9..10_i64, 0..300), vec(-130..10_010_i64, 0..300), vec(-20_000_000..20_000_000_i64, 0..30), vec(any::<i64>(), 0..9)],
        gap in select(&[" ", ",", ", ", " , "]),
    ) {
        check::integers(&values, gap);
    }

    #[test]
    fn lists_are_checked_as_json(list in text(&["0", "1", "25", "-", ",", ",", " ", ", ", "]", "[", ".5"], 7)) {
        check::json_line(&format!("{{\"a\":[{list}],\"b\" : 1}}"));
    }

    #[test]
    fn nested_lists_are_checked_as_json(
        items in vec((select(&["0", "7", "-25", "-25", "9999999", "12345678", "01", "-", "1.5", ""]), select(&[",", ", ", "],[", "], [", "],[", "]["])), 0..4),
    ) {
        let start: String = items.into_iter().flat_map(|(number, gap)| [number, gap]).collect();
        check::json_line(&format!("{{\"a\":[[{start}3]]}}"));
    }

    #[test]
    fn any_text_survives_csv(cells in vec([text(CELL, 5), text(CELL, 5)], 1..4)) {
        let lines: Vec<_> = cells.iter().map(|[a, b]| serde_json::json!({"a": a, "b": b}).to_string()).collect();
        let rows = read("b.csv", convert("a.jsonl", lines.join("\n"), "b.csv").unwrap()).unwrap();
        for (column, name) in ["a", "b"].into_iter().enumerate() {
            prop_assert_eq!(rows.text(name).unwrap(), cells.iter().map(|row| &*row[column]).collect::<Vec<_>>());
        }
    }

    #[test]
    fn any_name_survives_csv_or_is_refused(names in vec(text(NAME, 3), 0..3)) {
        let row = serde_json::Value::from_iter(names.into_iter().map(|name| (name, "x")));
        let lines = format!("{row}\n{row}\n");
        match convert("a.jsonl", &lines, "b.csv") {
            Ok(csv) => {
                prop_assert!(!csv.starts_with(b"=") && !csv.starts_with(b"\"="), "a formula in {lines}");
                prop_assert_eq!(convert("b.csv", csv, "c.jsonl").unwrap(), lines.as_bytes());
            }
            Err(error) => prop_assert!(error.to_string().contains("has a name"), "{error}"),
        }
    }

    #[test]
    fn no_row_is_lost_under_any_header(file in text(NAME, 8), name in select(&["a.csv", "a.tsv"])) {
        check::any_file(name, file.as_bytes());
    }

    #[test]
    fn no_row_is_lost_in_a_conversion(body in text(CELL, 10), name in select(&["a.csv", "a.tsv"])) {
        check::any_file(name, format!("x\n{body}").as_bytes());
    }
}
