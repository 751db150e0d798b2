use seqmill_tests::check::sampling as check;
use seqmill_tests::check::speech::error_name;
use seqmill_tests::model::sampling::{self as model, Sample, Seen, Setup};
use seqmill_tests::reference_rows;
use serde_json::{Value, from_value, json};

macro_rules! field {
    ($row:expr, $key:expr) => {
        from_value($row[$key].clone()).unwrap()
    };
}

/// Equal, to the 13 digits that weights are stored with.
fn close(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| close(a, b)),
        (Value::Object(a), Value::Object(map)) => {
            a.len() == map.len() && a.iter().all(|(key, a)| close(a, &b[key]))
        }
        (Value::Number(a), Value::Number(b)) => {
            let (a, b) = (a.as_f64().unwrap(), b.as_f64().unwrap());
            (a - b).abs() <= 1e-11 * b.abs()
        }
        _ => a == b,
    }
}

fn view(row: &Value, run: impl Fn(&Setup) -> Result<Seen, String>) -> Value {
    let weight = |value: &Value| value.as_f64().unwrap_or_else(|| value.as_str().unwrap().parse().unwrap());
    let sample = |s: &Value| -> Sample { (field!(s, 0), field!(s, 1), weight(&s[2])) };
    let setup = Setup {
        classes: field!(row, "classes"),
        raw: row["samples"].as_array().unwrap().iter().take(field!(row, "num_raw")).map(sample).collect(),
        replicate: row["replicas"] != json!([]),
        shapes: field!(row, "shapes"),
        map: field!(row, "map"),
        with_replicas: field!(row, "randomize"),
    };
    let seen = match run(&setup) {
        Ok(seen) => seen,
        Err(name) => return json!({"error": name}),
    };
    assert!(
        close(&json!(seen.samples), &row["samples"]) && json!(seen.replicas) == row["replicas"],
        "{}",
        row["id"]
    );
    json!({
        "sparse_size": seen.sizes[0],
        "compact_size": seen.sizes[1],
        "visits": seen.visits,
        "normalize": seen.normalized.map_or_else(|name| json!({"error": name}), |(min, all)| json!({"min": min, "weights": all})),
        "uniform": {"count": seen.uniform.0, "weights": seen.uniform.1},
    })
}

fn map(row: &Value) -> Value {
    let (keep, merges, features): (Vec<_>, Vec<_>, Vec<_>) =
        (field!(row, "keep"), field!(row, "merges"), field!(row, "features"));
    let (mut storage, mut room) = (Vec::new(), vec![0; features.len()]);
    let map = check::map(field!(row, "size"), &keep, &merges, &mut storage);
    let (mapped, missed) = map.map_list(&features, &mut room).unwrap();
    let compact: Vec<_> =
        (0..map.sparse_size()).map(|id| map.to_compact(id).unwrap().map_or(-1, i64::from)).collect();
    let sparse: Vec<_> = (0..map.compact_size()).map(|id| map.to_sparse(id).unwrap()).collect();
    json!({"to_compact": compact, "to_sparse": sparse, "mapped": mapped, "missed": missed})
}

fn each_row(run: impl Fn(&Setup) -> Result<Seen, String>) {
    for row in reference_rows("sample-iterator.jsonl") {
        let result = if row["kind"] == "map" { map(&row) } else { view(&row, &run) };
        let expected = &row[if row["agrees"] == true { "output" } else { "expected" }];
        assert!(close(&result, expected), "{}: {result} is not {expected}", row["id"]);
    }
}

#[test]
fn the_product_gives_the_reference_results() {
    each_row(|setup| check::seen(setup).map_err(error_name));
}

#[test]
fn the_model_gives_the_reference_results() {
    each_row(|setup| model::view(setup).map_err(String::from));
}
