use seqmill_tests::check::rows::{convert, read};

#[track_caller]
fn through(names: &[&str], contents: &str) -> String {
    let step = |contents, names: &[&str]| convert(names[0], contents, names[1]).unwrap();
    String::from_utf8(names.windows(2).fold(contents.into(), step)).unwrap()
}

#[test]
fn json_values_and_absent_keys_survive() {
    let file = "{\"a\":123456789012345678901234567890,\"b\":{\"x\": [1.50, \"\\u00e9\"]}}\n{}\n{\"b\":null,\"c\":NaN}\n";
    assert_eq!(through(&["a.jsonl", "b.JSON"], file), file);
}

#[test]
fn csv_cells_survive() {
    let file = "id,text,n\n007,\"a \"\"b\"\"\nc\",1.50\n\"8\",=1+x,\n";
    assert_eq!(through(&["a.csv", "b.csv"], file), file);
}

#[test]
fn csv_columns_get_the_type_that_all_their_cells_have() {
    let file = "id,n,x,ids,t\n007,1,1.5,1 -20 300,a\n8,,2,,\n";
    let json = "{\"id\":\"007\",\"n\":1,\"x\":1.5,\"ids\":[1,-20,300],\"t\":\"a\"}\n\
                {\"id\":\"8\",\"n\":null,\"x\":2,\"ids\":[],\"t\":\"\"}\n";
    assert_eq!(through(&["a.csv", "b.jsonl"], file), json);
    assert_eq!(through(&["a.csv", "b.jsonl", "c.csv"], file), file);
    assert_eq!(through(&["a.csv", "b.parquet", "c.jsonl"], file), json.replace(":2,", ":2.0,"));
}

#[test]
fn nested_json_passes_through_parquet() {
    let file =
        "{\"a\":18446744073709551615,\"b\":{\"x\":[1.5],\"y\":true},\"c\":[[1,2],[3]],\"d\":[1,null]}\n";
    assert_eq!(through(&["a.jsonl", "b.parquet", "c.jsonl"], file), file);
}

#[test]
fn every_format_gives_the_same_lists() {
    let long: Vec<i64> = (0..500).map(|i| [i % 10, i * i * i - 100][i as usize / 250]).collect();
    let file = format!("{{\"x\":{long:?}}}\n{{\"x\":[]}}\n");
    for name in ["b.jsonl", "b.csv", "b.tsv", "b.parquet"] {
        let lists = read(name, convert("a.jsonl", &file, name).unwrap()).unwrap().integer_lists("x").unwrap();
        assert_eq!((&lists.values, &lists.offsets[..]), (&long, &[0, 500, 500][..]), "{name}");
    }
    assert_eq!(through(&["a.jsonl", "b.parquet", "c.jsonl"], &file), file.replace(' ', ""));
}
