use seqmill_core::Error;
use seqmill_core::mask::{
    self, Clipping, CodecMasking, Draws, Fraction, Given, PhoneKind, Run, Span, WordMasking,
};
use seqmill_tests::check::speech::{Script, error_name, masked};
use seqmill_tests::model::speech as model;
use seqmill_tests::reference_rows;
use serde_json::{Value, from_value, json};

/// The setting `key` of a row, wherever the row keeps it.
fn setting(row: &Value, key: &str, default: Value) -> Value {
    row["input"].get(key).or(row["config"].get(key)).cloned().unwrap_or(default)
}

fn number(row: &Value, key: &str, default: u32) -> u32 {
    from_value(setting(row, key, default.into())).unwrap()
}

fn codec_settings(row: &Value) -> ([u32; 3], [[u32; 2]; 2]) {
    let pair = |key, default| from_value(setting(row, key, default)).unwrap();
    let counts = [("frames", 0), ("codebooks", 0), ("time_masks", 5)].map(|(key, or)| number(row, key, or));
    (counts, [pair("max_width", json!([5, 100])), pair("codebook_chance", json!([0, 1]))])
}

fn word_settings(row: &Value) -> [u32; 3] {
    [("min_words", 1), ("max_words", 2), ("take_all_up_to", 2)].map(|(key, or)| number(row, key, or))
}

/// The phone names, the runs, and one id a frame if the row gives that form.
type Alignment<'a> = (Vec<&'a str>, Vec<(u32, u32)>, Option<Vec<u32>>);

fn alignment(row: &Value) -> Alignment<'_> {
    let names = row["input"]["token_list"].as_array().unwrap().iter().map(|name| name.as_str().unwrap());
    let runs: Vec<(u32, u32)> = from_value(row["input"]["runs"].clone()).unwrap();
    let frames = runs.iter().flat_map(|&(id, frames)| vec![id; frames as usize]).collect();
    (names.collect(), runs, (row["input"]["form"] == "frames").then_some(frames))
}

fn ranges(masked: &[bool]) -> Value {
    let (mut ranges, mut start) = (Vec::new(), 0);
    for run in masked.chunk_by(|a, b| a == b) {
        ranges.extend(run[0].then_some([start, start + run.len()]));
        start += run.len();
    }
    json!({"len": masked.len(), "masked": ranges})
}

fn product(row: &Value, draws: &mut dyn Draws) -> Result<Value, Error> {
    match row["fn"].as_str().unwrap() {
        "clip_by_length" => {
            let clipping = Clipping { length: number(row, "length", 0), factor: number(row, "factor", 1) };
            let span = clipping.draw(number(row, "n", 0), draws)?;
            Ok(json!({"start": span.start, "len": span.len()}))
        }
        "speech_edit_find_time_stamp" => {
            let (names, runs, frames) = alignment(row);
            let runs: Vec<_> = match frames {
                Some(frames) => mask::runs(&frames).collect(),
                None => runs.iter().map(|&(phone, frames)| Run { phone, frames }).collect(),
            };
            let kind =
                |id: u32| names.get(id as usize).map(|name| PhoneKind::of(name, &PhoneKind::DEFAULT_PAUSES));
            let (words, ends) = (mask::words(runs, kind), |span: Span| [span.start, span.end]);
            let [min_words, max_words, take_all_up_to] = word_settings(row);
            let masking =
                WordMasking { min_words, max_words, take_all_up_to, frame_ratio: Fraction::new(1, 1) };
            let span = masking.choose(words.clone(), draws)?;
            assert_eq!(json!(words.flatten().map(ends).collect::<Vec<_>>()), row["words"], "{}", row["id"]);
            Ok(json!({"span": span.map(ends)}))
        }
        "codec_specaug" => {
            let ([frames, codebooks, time_masks], shares) = codec_settings(row);
            let [max_width, codebook_chance] = shares.map(|[above, below]| Fraction::new(above, below));
            let mut spans = vec![Span::EMPTY; time_masks as usize];
            let mask = CodecMasking { time_masks, max_width, codebook_chance }
                .draw(frames, codebooks, draws, &mut spans)?;
            Ok(ranges(&masked(mask, frames, codebooks)?))
        }
        other => panic!("unknown operation {other}"),
    }
}

fn modelled(row: &Value, draw: model::Draw) -> model::Outcome<Value> {
    match row["fn"].as_str().unwrap() {
        "clip_by_length" => {
            let [n, length, factor] = ["n", "length", "factor"].map(|key| number(row, key, 1).into());
            model::clip(n, length, factor, draw).map(|(start, len)| json!({"start": start, "len": len}))
        }
        "speech_edit_find_time_stamp" => {
            let (names, runs, frames) = alignment(row);
            let words = model::words(&names, &frames.map_or(runs, |frames| model::runs_of(&frames)))?;
            assert_eq!(json!(words), row["words"], "{}", row["id"]);
            Ok(json!({"span": model::choose(&words, word_settings(row).map(u64::from), draw)}))
        }
        _ => {
            let (counts, shares) = codec_settings(row);
            let ([frames, codebooks, masks], [width, chance]) =
                (counts.map(u64::from), shares.map(|s| s.map(u64::from)));
            Ok(ranges(&model::codec(frames, codebooks, masks, width, chance, draw)?))
        }
    }
}

fn each_row(run: impl Fn(&Value, &mut Script) -> Result<Value, String>) {
    for row in reference_rows("speech.jsonl") {
        let mut script = Script(from_value(row["our_draws"].clone()).unwrap());
        let result = run(&row, &mut script).unwrap_or_else(|name| json!({"error": name}));
        assert_eq!(result, row[if row["agrees"] == true { "output" } else { "expected" }], "{}", row["id"]);
        assert!(script.0.is_empty(), "{}", row["id"]);
    }
}

#[test]
fn the_product_asks_for_the_reference_draws() {
    each_row(|row, script| product(row, script).map_err(error_name));
}

#[test]
fn the_pure_form_gives_the_reference_results() {
    each_row(|row, script| {
        let values: Vec<u32> = script.0.drain(..).map(|draw| draw[2] as u32).collect();
        product(row, &mut Given(&values)).map_err(error_name)
    });
}

#[test]
fn the_model_gives_the_reference_results() {
    each_row(|row, script| modelled(row, &mut |low, high| script.next(low, high)).map_err(String::from));
}
