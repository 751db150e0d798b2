use std::collections::VecDeque;

use seqmill_core::Error;
use seqmill_core::mask::{
    self, Clipping, CodecMasking, Draws, Example, Fraction, Mask, PhoneKind, Run, Span, SpanMasking,
    WordMasking,
};
use seqmill_core::random::{Purpose, Stream};

use crate::model::speech as model;

pub const PHONES: [&str; 8] = ["SIL", "a_B", "a_I", "a_E", "a_S", "<UNK>", "sil_S", "b_b"];

/// The name of an error, without its fields.
pub fn error_name(error: Error) -> String {
    format!("{error:?}").chars().take_while(char::is_ascii_alphabetic).collect()
}

/// Draws as `[low, high, value]`, which must be asked for exactly.
#[derive(Clone, Default)]
pub struct Script(pub VecDeque<[u64; 3]>);

impl Script {
    pub fn next(&mut self, low: u64, high: u64) -> u64 {
        let [from, to, value] = self.0.pop_front().expect("one draw too many");
        assert_eq!((low, high), (from, to));
        value
    }
}

impl Draws for Script {
    fn between(&mut self, low: u32, high: u32) -> Result<u32, Error> {
        Ok(self.next(low.into(), high.into()) as u32)
    }
}

/// Runs the model on a stream, and the product on exactly the draws that the model took.
fn compare<T: PartialEq + std::fmt::Debug>(
    seed: u64,
    model: impl FnOnce(model::Draw) -> model::Outcome<T>,
    product: impl FnOnce(&mut Script) -> Result<T, Error>,
) {
    let mut stream: Stream = Example { seed, index: 0, epoch: 0 }.stream(Purpose::Clip, 0);
    let mut script = Script::default();
    let expected = model(&mut |low, high| {
        let value = stream.between(low as u32, high as u32).unwrap().into();
        script.0.push_back([low, high, value]);
        value
    });
    assert_eq!(product(&mut script).map_err(error_name), expected.map_err(String::from));
    assert!(script.0.is_empty());
}

/// Whether each token is masked, having checked the count and the other tokens.
pub fn masked(mask: Mask, frames: u32, codebooks: u32) -> Result<Vec<bool>, Error> {
    let tokens: Vec<i64> = (0..i64::from(frames * codebooks)).collect();
    let mut out = vec![0; tokens.len()];
    let count = mask.apply(&tokens, codebooks, -1, &mut out)?;
    assert!(out.iter().zip(&tokens).all(|(new, old)| *new == -1 || new == old));
    assert_eq!(count, out.iter().filter(|&&token| token == -1).count());
    assert!(
        mask.spans.iter().all(|span| !span.is_empty()) && mask.spans.is_sorted_by(|a, b| a.end < b.start)
    );
    Ok(out.iter().map(|&token| token == -1).collect())
}

pub fn clip(seed: u64, [total, length, factor]: [u32; 3]) {
    compare(
        seed,
        |draw| model::clip(total.into(), length.into(), factor.into(), draw),
        |draws| {
            Clipping { length, factor }.draw(total, draws).map(|span| (span.start.into(), span.len().into()))
        },
    );
}

pub fn codec(seed: u64, frames: u32, codebooks: u32, time_masks: u32, width: [u32; 2], chance: [u32; 2]) {
    let [max_width, codebook_chance] = [width, chance].map(|[above, below]| Fraction::new(above, below));
    let (masking, mut spans) =
        (CodecMasking { time_masks, max_width, codebook_chance }, vec![Span::EMPTY; time_masks as usize]);
    let [width, chance] = [width, chance].map(|pair| pair.map(u64::from));
    compare(
        seed,
        |draw| model::codec(frames.into(), codebooks.into(), time_masks.into(), width, chance, draw),
        |draws| masked(masking.draw(frames, codebooks, draws, &mut spans)?, frames, codebooks),
    );
}

pub fn spans(seed: u64, frames: u32, share: [u32; 2], span_length: u32, min_spans: u32, overlap: bool) {
    let masking =
        SpanMasking { fraction: Fraction::new(share[0], share[1]), span_length, min_spans, overlap };
    let mut spans = vec![Span::EMPTY; masking.max_spans(frames) as usize];
    compare(
        seed,
        |draw| {
            model::spans(
                frames.into(),
                share.map(u64::from),
                span_length.into(),
                min_spans.into(),
                overlap,
                draw,
            )
        },
        |draws| masked(masking.draw(frames, draws, &mut spans)?, frames, 1),
    );
}

/// `runs` are ids into [`PHONES`] with their lengths.
pub fn words(seed: u64, runs: &[(u32, u32)], settings: [u32; 3], ratio: [u32; 2], frames: u32) {
    let [min_words, max_words, take_all_up_to] = settings;
    let masking =
        WordMasking { min_words, max_words, take_all_up_to, frame_ratio: Fraction::new(ratio[0], ratio[1]) };
    let kind = |id: u32| PHONES.get(id as usize).map(|name| PhoneKind::of(name, &PhoneKind::DEFAULT_PAUSES));
    let found = mask::words(runs.iter().map(|&(phone, frames)| Run { phone, frames }), kind);
    let expected = |draw: model::Draw| {
        let [p, q] = ratio.map(u64::from);
        if min_words == 0 || min_words > max_words || p == 0 || q == 0 {
            return Err("BadConfig");
        }
        let (a, b) =
            model::choose(&model::words(&PHONES, runs)?, settings.map(u64::from), draw).unwrap_or((0, 0));
        Ok([a * p / q, (b * p).div_ceil(q)].map(|end| end.min(frames.into()) as u32))
    };
    compare(seed, expected, |draws| masking.draw(found, frames, draws).map(|span| [span.start, span.end]));
}

/// An array that can be opened gives as many values as its shape says, or an error.
pub fn npy(bytes: &[u8]) {
    if let Ok(mut array) = seqmill::formats::npy::Reader::new(bytes) {
        let count = array.shape().iter().product();
        assert!(array.values(count).ok().is_none_or(|values| values.len() as u64 == count));
    }
}

/// Every alignment that is accepted has the model's words.
pub fn alignments(text: &str) {
    use seqmill::mask::{PhoneTable, parse_alignments};
    PhoneTable::parse(text, "phones.txt", &PhoneKind::DEFAULT_PAUSES).ok();
    let table = PhoneTable::parse(&PHONES.join("\n"), "phones.txt", &PhoneKind::DEFAULT_PAUSES).unwrap();
    for utterance in parse_alignments(text, "ali.txt", &table, true).unwrap_or_default() {
        let known = |phone| if phone == PhoneTable::UNKNOWN { 5 } else { phone };
        let runs: Vec<_> = utterance.runs.iter().map(|run| (known(run.phone), run.frames)).collect();
        let words =
            table.words(utterance.runs).unwrap().into_iter().map(|word| (word.start.into(), word.end.into()));
        assert_eq!(Ok(words.collect()), model::words(&PHONES, &runs));
    }
}
