use seqmill_core::Error;
use seqmill_core::mask::{Clipping, Example, Mask, Span};
use seqmill_core::rand_core::Rng;
use seqmill_core::random::Purpose;
use seqmill_tests::check::speech as check;
use seqmill_tests::model::stream::Stream;

#[test]
fn an_examples_stream_has_its_whole_address() {
    let mut stream = Example { seed: 5, index: 1 << 40, epoch: 3 }.stream(Purpose::CodecMask, 77);
    assert_eq!(stream.next_u32(), Stream::open(5, 1 << 40, [18, 77, 3, 0]).word());
}

#[test]
fn a_mask_of_the_callers_own_must_fit_its_frames_and_codebooks() {
    let hidden = |ends: &[[u32; 2]], codebook| {
        let spans: Vec<_> = ends.iter().map(|&[start, end]| Span { start, end }).collect();
        Mask { spans: &spans, codebook }.apply_in_place(&mut [1; 8], 2, 0)
    };
    assert_eq!(hidden(&[[0, 1], [1, 1], [1, 2], [3, 4]], Some(1)), Ok(7));
    assert_eq!(hidden(&[], Some(2)), Err(Error::IndexOutOfRange));
    for wrong in [&[[0, 2], [1, 3]][..], &[[2, 1]], &[[3, 5]]] {
        assert!(matches!(hidden(wrong, None), Err(Error::BadConfig(_))), "{wrong:?}");
    }
}

#[test]
fn masks_without_width_leave_no_span() {
    check::codec(0, 19, 1, 5, [1, 20], [0, 1]);
    assert!(Span { start: 3, end: 3 }.is_empty() && !Span { start: 3, end: 4 }.is_empty());
}

#[test]
fn any_number_of_time_masks_is_sorted() {
    (0..40).for_each(|count| check::codec(count.into(), 500, 1, count, [1, 50], [0, 1]));
}

#[test]
fn zeros_in_settings_and_alignments_are_refused() {
    assert_eq!(Clipping { length: 5, factor: 0 }.check(), Err(Error::ZeroFactor));
    check::words(0, &[(4, 2)], [1, 2, 2], [0, 1], 9);
    check::words(0, &[(4, 2)], [1, 2, 2], [1, 0], 9);
    check::words(0, &[(4, 2), (4, 0)], [1, 2, 2], [1, 1], 9);
}
