//! Masks and samplers, each reduced to a checksum. `c/scenarios.c` does the same through the C interface.

use core::hint::black_box;

use seqmill_core::Error;
use seqmill_core::firmware::Checksum;
use seqmill_core::mask::*;
use seqmill_core::random::Purpose;
use seqmill_core::sampling::*;

type Outcome = Result<Checksum, Error>;
type Scenario = (&'static str, fn() -> Outcome);

/// Each scenario, by name.
pub const SCENARIOS: [Scenario; 2] = [("masks", masks), ("sampling", sampling)];

const SEED: u64 = 0x1234_5678_9ABC_DEF0;

fn with(sum: Checksum, words: impl IntoIterator<Item = u32>) -> Checksum {
    words.into_iter().fold(sum, Checksum::with_word)
}

fn masks() -> Outcome {
    use PhoneKind::*;
    let clipping = black_box(Clipping { length: 30, factor: 4 });
    let word_masking = black_box(WordMasking::new(Fraction::new(3, 2)));
    let codec = black_box(CodecMasking { codebook_chance: Fraction::new(1, 2), ..CodecMasking::DEFAULT });
    let phones = [(0, 5), (1, 3), (2, 4), (3, 6), (4, 9), (0, 2), (5, 7), (1, 8), (3, 11)];
    let phones = phones.map(|(phone, frames)| Run { phone, frames });
    let kind_of = |phone| [Pause, Begin, Inner, End, Single, Other].get(phone as usize).copied();

    let (mut sum, mut spans) = (Checksum::NEW, [Span::EMPTY; 16]);
    let (frames, codebooks, spans) = black_box((100, 3, &mut spans[..]));
    for index in 0..20 {
        let stream = |purpose| Example { seed: SEED, index, epoch: 3 }.stream(purpose, frames);
        let window = clipping.draw(frames, &mut stream(Purpose::Clip))?;
        let words = words(black_box(&phones[..]).iter().copied(), kind_of);
        let span = word_masking.draw(words, frames, &mut stream(Purpose::WordMask))?;
        sum = with(sum, [window.start, window.end, span.start, span.end]);

        let mut tokens = [7_u16; 300];
        let tokens = black_box(&mut tokens[..]);
        codec
            .draw(frames, codebooks, &mut stream(Purpose::CodecMask), spans)?
            .apply_in_place(tokens, codebooks, 1)?;
        let target = black_box(SpanMasking { overlap: index % 2 == 1, ..SpanMasking::DEFAULT });
        target.draw(frames, &mut stream(Purpose::SpanMask), spans)?.apply_in_place(tokens, codebooks, 2)?;
        sum = with(sum, tokens.iter().map(|&token| token.into()));
    }
    Ok(sum)
}

fn sampling() -> Outcome {
    let (mut samples, mut index, mut scratch) = ([Sample::default(); 104], [0; 208], [0; 208]);
    for (number, sample) in (0..12).zip(&mut samples) {
        *sample =
            Sample { weight: f64::from(number + 1), ..Sample::new(number * number % 5 % 3, number % 2) };
    }
    let (index, scratch) = black_box((&mut index[..], &mut scratch[..]));
    let mut set = SampleSet::with_room(black_box(3), black_box(12), black_box(&mut samples[..]), index)?;
    set.set_weight(black_box(4), black_box(0.25))?;
    set.replicate()?;

    let (mut pairs, mut storage) = ([ShapePair::default(); 4], [0; 8]);
    let mut shapes = ShapeBuilder::new(black_box(&mut pairs[..]));
    for (class, group) in black_box([(0, 0), (0, 1), (1, 0), (1, 1)]) {
        let shape = shapes.add_shape()?;
        shapes.add(shape, class, group)?;
    }
    let mut map = MapBuilder::new(black_box(4), black_box([0, 1, 2, 3]), black_box(&mut storage[..]))?;
    map.merge(black_box(Some(0)), black_box(Some(3)))?;
    let map = map.finish()?;
    let mut sum = with(Checksum::NEW, [map.to_compact(black_box(3))?.unwrap_or(u32::MAX), map.to_sparse(2)?]);

    let mut view = set.view(Some(shapes.table()), Some(map), black_box(true))?;
    view.normalize()?;
    view.balance(black_box(Balance { temperature: 2.5, groups: true }), scratch)?;
    for Visit { sample, index, compact, .. } in view.members() {
        let bits = sample.weight.to_bits();
        sum = with(sum, [index, compact, sample.variant, bits as u32, (bits >> 32) as u32]);
    }
    let (lists, mut batch) = (view.class_lists(scratch)?, [0; 6]);
    for number in 0..10 {
        black_box(ClassBatches { classes: 2, per_class: 3 }).at(
            lists,
            SEED,
            3,
            number,
            black_box(&mut batch[..]),
        )?;
        sum = with(sum, batch);
    }

    let (mut weights, mut slots) = ([0.0; 12], [0; 12]);
    weights.iter_mut().zip(set.samples()).for_each(|(weight, sample)| *weight = sample.weight);
    let table = WeightTable::build(black_box(&weights[..]), black_box(&mut slots[..]), scratch)?;
    Ok(with(sum, (0..100).map(|number| table.at(SEED, 3, number))))
}
