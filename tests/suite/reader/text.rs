use proptest::collection::vec;
use proptest::prelude::*;
use seqmill::text::{Cleaner, Delimiters, decode_base64, is_base64};
use seqmill_tests::check::reader as check;
use seqmill_tests::model::reader as model;
use seqmill_tests::{reference_rows, seeded};
use serde_json::{Value, json};

fn unhex(text: &Value) -> Vec<u8> {
    let text = text.as_str().unwrap();
    (0..text.len()).step_by(2).map(|at| u8::from_str_radix(&text[at..at + 2], 16).unwrap()).collect()
}

fn hex(bytes: impl AsRef<[u8]>) -> String {
    bytes.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

fn clean(batches: &[Vec<Vec<bool>>], limit: u64) -> Vec<Option<Vec<usize>>> {
    let mut cleaner = Cleaner::new(limit);
    let clean = |batch: &Vec<Vec<bool>>| {
        let mut streams: Vec<Vec<_>> = batch.iter().map(|stream| stream.iter().zip(0..).collect()).collect();
        cleaner.clean(&mut streams, |item| *item.0).ok()?;
        assert!(streams.iter().all(|stream| *stream == streams[0]));
        Some(streams.first().map_or(Vec::new(), |stream| stream.iter().map(|item| item.1).collect()))
    };
    batches.iter().map(clean).collect()
}

#[test]
fn utilities_and_their_models_match_the_reference() {
    for row in reference_rows("reader-util.jsonl") {
        let (input, delimiters) = (|| unhex(&row["input"]), || unhex(&row["delimiters"]));
        let (product, model) = match row["op"].as_str().unwrap() {
            "base64" => {
                let mut bytes = Vec::new();
                let product = decode_base64(&input(), &mut bytes).ok().map(|()| hex(bytes));
                (json!(product), json!(model::decode_base64(&input()).map(hex)))
            }
            "split" => {
                let (input, mut fields) = (input(), Vec::new());
                Delimiters::new(&delimiters()).split(&input, &mut fields);
                (
                    fields.iter().map(hex).collect(),
                    model::split(&input, &delimiters()).iter().map(hex).collect(),
                )
            }
            "read_till_delimiter" => {
                let input = input();
                let (field, next) = Delimiters::new(&delimiters()).read_until(&input);
                let model = model::read_until(&input, &delimiters());
                (json!({"field": hex(field), "next": next}), json!({"field": hex(model.0), "next": model.1}))
            }
            "clean" => {
                let batches: Vec<Vec<String>> = serde_json::from_value(row["batches"].clone()).unwrap();
                let valid = |stream: &String| stream.bytes().map(|flag| flag == b'1').collect();
                let batches: Vec<Vec<_>> =
                    batches.iter().map(|batch| batch.iter().map(valid).collect()).collect();
                let limit = row["max_invalid"].as_u64().unwrap();
                // A row ends at its first error.
                let shown = |results: Vec<Option<Vec<usize>>>| {
                    let error = results.contains(&None).then(|| json!("error"));
                    results.into_iter().map_while(|kept| Some(json!(kept?))).chain(error).collect()
                };
                (shown(clean(&batches, limit)), shown(model::clean(&batches, limit)))
            }
            other => panic!("unknown operation {other}"),
        };
        assert_eq!((&product, &model), (&row["expected"], &row["expected"]), "{row}");
        assert_eq!(row.get("fault").is_some(), row["original"] != row["expected"], "{row}");
    }
}

#[test]
fn every_byte_is_a_delimiter_only_where_it_is_in_the_set() {
    let all: Vec<u8> = (0..=255).collect();
    for byte in 0..=255 {
        check::text(&all, &[byte]);
        check::text(&all[..200], &[byte; 3]);
        assert_eq!(is_base64(byte), model::ALPHABET.contains(&byte) || byte == b'=');
    }
}

#[test]
fn every_byte_is_decoded_or_refused_at_every_place_of_a_field() {
    for length in [4, 28, 32, 36, 64, 68] {
        for (place, byte) in (0..length).flat_map(|place| (0..=255).map(move |byte| (place, byte))) {
            let mut text: Vec<u8> = model::ALPHABET.iter().copied().cycle().skip(11).take(length).collect();
            text[place] = byte;
            check::text(&text, b"");
        }
    }
}

#[test]
fn errors_name_their_cause() {
    let error = |text: &[u8]| decode_base64(text, &mut Vec::new()).unwrap_err().to_string();
    assert_eq!(error(b"QUJDQ\x80JD"), "'\\x80' at offset 5 is not base64");
    assert_eq!(error(b"QQ==QUJD"), "base64 padding at offset 2 is out of place");
    assert_eq!(error(b"QQ"), "base64 has 2 characters, which is not a multiple of 4");
    let error = Cleaner::new(1).clean(&mut [vec![false; 3]], |valid| *valid).unwrap_err();
    assert_eq!(error.to_string(), "too many invalid records: 3, and the limit is 1");
    assert!(Cleaner::new(9).clean(&mut [vec![1], vec![]], |_| true).is_err());
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn splitting_matches_the_model(text in vec(any::<u8>(), 0..300), delimiters in vec(any::<u8>(), 0..40)) {
        check::text(&text, &delimiters);
        check::text(&text, &text[..text.len().min(2)]);
    }

    #[test]
    fn base64_matches_the_model(bytes in vec(any::<u8>(), 1..300), place: usize, wrong: u8) {
        let (mut text, mut decoded) = (model::encode_base64(&bytes).into_bytes(), Vec::new());
        decode_base64(&text, &mut decoded).unwrap();
        prop_assert_eq!(decoded, bytes);
        let place = place % text.len();
        for wrong in [wrong, b'='] {
            text[place] = wrong;
            check::text(&text, b"=");
        }
    }

    #[test]
    fn cleaning_matches_the_model(batches in vec(vec(vec(prop::bool::weighted(0.9), 6), 0..4), 0..6), limit in 0..8_u64) {
        prop_assert_eq!(clean(&batches, limit), model::clean(&batches, limit));
    }
}
