use proptest::array::{uniform2, uniform3};
use proptest::collection::vec;
use proptest::prelude::*;
use seqmill_core::Error;
use seqmill_core::mask::{Clipping, CodecMasking, Example, Fraction, Given, Mask, Span, SpanMasking};
use seqmill_core::random::{Purpose, Stream};
use seqmill_tests::check::speech as check;
use seqmill_tests::{assert_follows, seeded};

fn share() -> impl Strategy<Value = [u32; 2]> {
    prop_oneof![8 => (1..200_u32).prop_flat_map(|below| [0..=below, below..=below]), 1 => uniform2(any::<u32>()), 1 => uniform2(0..2_u32)]
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn clips_equal_the_model(seed: u64, sizes in uniform3(prop_oneof![0..40_u32, any::<u32>(), Just(u32::MAX)])) {
        check::clip(seed, sizes);
    }

    #[test]
    fn codec_masks_equal_the_model(seed: u64, sizes in [0..90_u32, 0..5, 0..12], width in share(), chance in share()) {
        check::codec(seed, sizes[0], sizes[1], sizes[2], width, chance);
    }

    #[test]
    fn spans_equal_the_model(seed: u64, sizes in [0..90_u32, 0..14, 0..3], share in share(), overlap: bool) {
        check::spans(seed, sizes[0], share, sizes[1], sizes[2], overlap);
    }

    #[test]
    fn words_equal_the_model(
        seed: u64,
        runs in vec((0..8_u32, 1..5_u32), 0..20),
        settings in [0..4_u32, 1..6, 0..4],
        ratio in uniform2(1..5_u32),
        frames in 0..90_u32,
    ) {
        check::words(seed, &runs, settings, ratio, frames);
    }
}

fn streams(count: u64) -> impl Iterator<Item = Stream> {
    (0..count).map(|index| Example { seed: 3, index, epoch: 0 }.stream(Purpose::SpanMask, 0))
}

#[test]
fn every_clip_start_is_equally_likely() {
    let mut counts = [0; 3];
    for mut stream in streams(3000) {
        counts[Clipping { length: 6, factor: 3 }.draw(12, &mut stream).unwrap().start as usize / 3] += 1;
    }
    assert_follows(&counts, &[1.0 / 3.0; 3], "clip starts");
}

#[test]
fn the_first_and_the_last_frame_are_masked_equally_often() {
    let overlapping = SpanMasking { overlap: true, ..SpanMasking::DEFAULT };
    for masking in [None, Some(SpanMasking::DEFAULT), Some(overlapping)] {
        let (mut counts, mut room) = ([0; 2], [Span::EMPTY; 9]);
        for mut stream in streams(4000) {
            let mask = match masking {
                Some(masking) => masking.draw(45, &mut stream, &mut room),
                None => CodecMasking::DEFAULT.draw(45, 1, &mut stream, &mut room),
            };
            let masked = check::masked(mask.unwrap(), 45, 1).unwrap();
            counts = [counts[0] + u64::from(masked[0]), counts[1] + u64::from(masked[44])];
        }
        assert!(counts[0] < 2000);
        assert_follows(&counts, &[0.5; 2], "masked ends");
    }
}

#[test]
fn a_tiny_fraction_is_met_on_average() {
    let masking = SpanMasking { fraction: Fraction::new(1, 1000), ..SpanMasking::DEFAULT };
    let mut counts = [0; 2];
    for mut stream in streams(5000) {
        let mut room = [Span::EMPTY];
        let mask = masking.draw(50, &mut stream, &mut room).unwrap();
        counts[mask.spans.iter().map(|span| span.len() as usize).sum::<usize>()] += 1;
    }
    assert_follows(&counts, &[0.95, 0.05], "masked frames");
}

#[test]
fn errors_leave_the_tokens_alone() {
    let (mut tokens, spans) = ([1; 6], [Span { start: 0, end: 1 }, Span { start: 2, end: 3 }]);
    let mask = Mask { spans: &spans, codebook: None };
    assert_eq!(mask.apply_in_place(&mut tokens, 4, 9), Err(Error::RaggedFrames));
    assert_eq!(mask.apply_in_place(&mut tokens, 0, 9), Err(Error::ZeroCodebooks));
    assert!(matches!(mask.apply_in_place(&mut tokens, 3, 9), Err(Error::BadConfig(_))));
    assert_eq!(mask.apply(&[2; 9], 3, 9, &mut tokens), Err(Error::Capacity));
    assert_eq!(tokens, [1; 6]);
    assert_eq!(
        CodecMasking::DEFAULT.draw(99, 1, &mut Given(&[]), &mut [Span::EMPTY; 4]),
        Err(Error::Capacity)
    );
    assert_eq!(Clipping { length: 6, factor: 3 }.draw(12, &mut Given(&[3])), Err(Error::DrawOutOfRange));
}
