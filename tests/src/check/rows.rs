use std::fs;
use std::io::Cursor;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{ListArray, RecordBatch};
use seqmill::Result;
use seqmill::formats::rows::{Format, Reader, Rows, Writer};
use tempfile::TempDir;

pub fn reader(name: &str, contents: impl AsRef<[u8]>) -> Result<Reader> {
    Reader::new(Cursor::new(contents.as_ref().to_vec()), name, Format::from_path(name.as_ref())?)
}

/// All rows of a file with this name and these contents.
pub fn read(name: &str, contents: impl AsRef<[u8]>) -> Result<Rows> {
    reader(name, contents)?.read_all()
}

/// The contents of a file called `name` with these batches.
pub fn write(name: &str, batches: impl IntoIterator<Item = Result<Rows>>) -> Result<Vec<u8>> {
    let folder = TempDir::new()?;
    let path = folder.path().join(name);
    let mut writer = Writer::create(Some(&path), None)?;
    batches.into_iter().try_for_each(|rows| writer.write(&rows?))?;
    writer.finish()?;
    Ok(fs::read(path)?)
}

/// Copies a file batch by batch into the format of the name `to`.
pub fn convert(from: &str, contents: impl AsRef<[u8]>, to: &str) -> Result<Vec<u8>> {
    write(to, reader(from, contents)?)
}

/// Integers print as `std` prints them, and read back.
pub fn integers(values: &[i64], gap: &str) {
    let texts: Vec<_> = values.iter().map(i64::to_string).collect();
    let list = ListArray::from_iter_primitive::<Int64Type, _, _>([Some(values.iter().copied().map(Some))]);
    let batch = RecordBatch::try_from_iter([("x", Arc::new(list) as _)]).unwrap();
    let printed = write("a.jsonl", [Ok(batch.into())]).unwrap();
    assert_eq!(printed, format!("{{\"x\":[{}]}}\n", texts.join(",")).as_bytes());
    let rows = read("a.csv", format!("x\n\"{}\"\n", texts.join(gap))).unwrap();
    assert_eq!(rows.integer_lists("x").unwrap().values, values);
}

/// A line is accepted only if `serde_json` accepts it, and then with the same values.
pub fn json_line(line: &str) {
    use serde_json::{Map, Value, from_slice, from_str, from_value};
    if line.contains(['\n', '\x0C', '\u{FEFF}', 'N', 'I']) || line.trim().is_empty() {
        return;
    }
    match (convert("a.jsonl", line, "b.jsonl"), from_str::<Map<String, Value>>(line)) {
        (Ok(copy), Ok(object)) => {
            assert_eq!(from_slice::<Map<String, Value>>(&copy).unwrap(), object);
            for (key, value) in object {
                let rows = read("a.jsonl", line).unwrap();
                if let Ok(values) = from_value::<Vec<i64>>(value.clone()) {
                    assert_eq!(rows.integer_lists(&key).unwrap().values, values);
                } else if let Ok(frames) = from_value::<Vec<Vec<i64>>>(value) {
                    let even = frames.iter().all(|frame| frame.len() == frames[0].len());
                    let arrays = rows.token_arrays(&key).ok();
                    let found = arrays
                        .map(|a| (a.shape(0).0, a.values.as_primitive::<Int64Type>().values().to_vec()));
                    assert_eq!(found, even.then(|| (frames.len(), frames.concat())), "{line}");
                }
            }
        }
        // Raw values may be beyond what a `Value` holds.
        (Ok(_), Err(_)) => assert!(from_str::<&serde_json::value::RawValue>(line).is_ok(), "{line}"),
        (Err(error), Ok(_)) => assert!(error.to_string().contains("twice"), "{line}: {error}"),
        (Err(_), Err(_)) => {}
    }
}

/// Whatever can be read can be used, and whatever is written holds as many rows.
pub fn any_file(name: &str, contents: &[u8]) {
    let titled = reader(name, contents).and_then(|reader| reader.skip_title(&["a"])?.read_all());
    let Ok(rows) = read(name, contents) else { return };
    if rows.has("a") {
        assert_eq!(titled.unwrap().len(), rows.len(), "a header was taken for a title");
    }
    for column in rows.names() {
        let lengths = [rows.token_arrays(column).map(|a| a.len()), rows.numbers(column).map(|n| n.len())];
        assert!(lengths.into_iter().flatten().all(|length| length == rows.len()));
    }
    for to in ["b.jsonl", "b.csv", "b.tsv", "b.parquet"] {
        if let Ok(copy) = write(to, [Ok(rows.clone())]) {
            assert_eq!(read(to, copy).unwrap().len(), rows.len(), "{to}");
        }
    }
}
