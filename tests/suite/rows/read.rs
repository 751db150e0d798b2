use std::sync::Arc;

use arrow_array::{ArrayRef, BinaryArray, Float32Array, RecordBatch, TimestampSecondArray};
use seqmill_tests::check::rows::{convert, read, reader, write};

#[test]
fn saved_files_give_the_same_rows() {
    for file in [
        "\u{FEFF}id,x\r\na,1 2\r\nb,3\r\n",
        "\n;;\n ID ;X;\na;1,2;\n;;\n\nb;[3]",
        "sep=|\nid|x\n\"a\"|[1, 2]\nb|3.0\n",
        "\"id\"\t\"x\"\na\t1  2 \nb\t3\n",
        "id,x\ra,1 2\rb,3\r",
        "id,x\na,1.000e+00 2E0\nb,3.000000000000000000e+00\n",
        "id, x\na, \"1, 2\"\nb, 3\n",
    ] {
        let rows = read("a.csv", file).unwrap();
        assert_eq!(rows.text("id").unwrap(), ["a", "b"], "{file}");
        assert_eq!(
            rows.integer_lists("x").unwrap().iter().collect::<Vec<_>>(),
            [&[1, 2][..], &[3]],
            "{file}"
        );
    }
}

#[test]
fn a_title_is_skipped_and_no_row_is_taken_for_one() {
    let under_title = |file: &str| reader("a.csv", file)?.skip_title(&["y", "x"])?.read_all();
    for title in ["", "Results\n\n", "\"Run 3, day 2\";;\r\nBy;Zoë;\r\n;;\r\n", &"Note\n".repeat(20)] {
        let rows = under_title(&format!("{title}id;X;z\na;1 2;\nb;3;\n")).unwrap();
        assert_eq!(rows.text("id").unwrap(), ["a", "b"], "{title}");
        assert_eq!(rows.place(1), format!("a.csv:{}", title.lines().count() + 3));
    }
    let too_long = "Note\n".repeat(21) + "id,x\n";
    for file in ["id,kind\n1,x\n2,z\n", ",kind\n0,x\n1,z\n", "Results\nx\n1\n", "id\n\"\n", &too_long] {
        let error = under_title(file).unwrap_err().to_string();
        assert!(error.starts_with("a.csv: there is no column `y`"), "{error}");
    }
    assert!(under_title("").unwrap().is_empty());
}

#[test]
fn space_around_a_name_is_no_part_of_it() {
    assert_eq!(convert("a.csv", "a , b,\" c\"\n1,2,3", "b.jsonl").unwrap(), b"{\"a\":1,\"b\":2,\" c\":3}\n");
}

#[test]
fn lines_are_counted_across_blocks() {
    let file = [&b"x\n"[..], &"\u{e9}1\n".repeat(200_000).into_bytes(), b"\xFF\n"].concat();
    assert!(read("a.csv", file).unwrap_err().to_string().starts_with("a.csv:200002: this is not UTF-8"));
}

#[test]
fn a_stray_quote_in_tab_separated_text_is_text() {
    let rows = read("a.tsv", "x\ty\n\"Hi\t1\n\"No,\" he said\t2\n").unwrap();
    assert_eq!(rows.text("x").unwrap(), ["\"Hi", "\"No,\" he said"]);
}

#[test]
fn errors_name_the_place_and_the_cause() {
    for (name, file, message) in [
        ("a.jsonl", "{\"x\":[1]}\n\n{\"x\":[1.5]}", "a.jsonl:3: column `x`: `1.5` is not an integer"),
        ("a.jsonl", "{\"x\":[1]}\n{}", "a.jsonl:2: column `x`: there is no value"),
        ("a.jsonl", "{\"a\":1,\"b\":2}", "no column `x`; the columns are `a`, `b`"),
        ("a.jsonl", "{\"x\":[1,]}", "a.jsonl:1: invalid JSON"),
        ("a.jsonl", "{\"x\":[1],\"x\":[2]}", "appears twice"),
        ("a.json", "[{\"x\":[1]}]", "each line must be one JSON object"),
        ("a.csv", "x\n99999999999999999999", "a.csv:2: column `x`: `99999999999999999999` does not fit"),
        ("a.csv", "Title,,\nx,y,z\n", "remove any title"),
        ("a.csv", "x,y\n1,\"a\n2,b\n", "a.csv:2: a quoted cell is not closed"),
        ("a.csv", "x,y\r1,\"a\nb\"\r", "carriage return"),
        ("a.csv", "x\n1.23E+05", "`1.23E+05` is not an integer"),
        ("a.csv", "x\n1.25E+01", "`1.25E+01` is not an integer"),
        ("a.jsonl", "PAR1\x15", "a.jsonl: the input is a Parquet file"),
        ("a.npz", "", "only `mask` takes an array"),
        ("a.txt", "", "does not tell the format"),
    ] {
        let error = read(name, file).and_then(|rows| rows.integer_lists("x")).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    let parquet = convert("a.jsonl", "{\"x\":[1]}\n{\"x\":[null]}", "a.parquet").unwrap();
    let error = read("a.parquet", parquet).unwrap().integer_lists("x").unwrap_err();
    assert_eq!(error.to_string(), "a.parquet, row 2: column `x`: `null` is not an integer");
}

#[test]
fn a_late_key_or_type_is_kept_or_refused() {
    let first = format!("{{\"a\":1,\"pad\":\"{}\"}}\n", "x".repeat(1 << 20)).repeat(5);
    assert_eq!(reader("a.jsonl", &first).unwrap().count(), 2);
    for (last, to) in
        [("{\"late\":2}\n", "b.csv"), ("{\"late\":2}\n", "b.parquet"), ("{\"a\":1.5}\n", "b.parquet")]
    {
        let file = first.clone() + last;
        assert!(convert("a.jsonl", &file, "b.jsonl").unwrap() == file.as_bytes());
        assert!(convert("a.jsonl", &file, to).unwrap_err().to_string().starts_with("a.jsonl:6"));
    }
}

#[test]
fn typed_values_become_text_or_an_error() {
    let batch = |array: ArrayRef| [Ok(RecordBatch::try_from_iter([("x", array)]).unwrap().into())];
    assert_eq!(write("a.csv", batch(Arc::new(BinaryArray::from_vec(vec![b"hi"])))).unwrap(), b"x\naGk=\n");
    let time = TimestampSecondArray::from(vec![0]).with_timezone("Europe/Paris");
    assert_eq!(write("a.jsonl", batch(Arc::new(time))).unwrap(), b"{\"x\":\"1970-01-01T00:00:00Z\"}\n");
    let error = write("a.jsonl", batch(Arc::new(Float32Array::from(vec![1.0, f32::NAN])))).unwrap_err();
    assert!(error.to_string().contains("row 2: column `x`: JSON cannot hold NaN"), "{error}");
    assert_eq!(convert("a.jsonl", "{\"x\":\"=A1\"}", "b.csv").unwrap(), b"x\n'=A1\n");
}
