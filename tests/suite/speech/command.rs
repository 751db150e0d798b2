use seqmill::formats::npy;
use seqmill::mask::fraction_near;
use seqmill_core::mask::{Draws, Example, Fraction};
use seqmill_core::random::Purpose;
use seqmill_tests::check::speech as check;
use seqmill_tests::model::speech as model;
use seqmill_tests::sandbox;
use serde_json::{Value, json};

fn array(descr: &str, shape: &[u64], values: impl IntoIterator<Item = u16>) -> Vec<u8> {
    let bytes = if descr.starts_with('>') { u16::to_be_bytes } else { u16::to_le_bytes };
    npy::header(descr, shape).into_iter().chain(values.into_iter().flat_map(bytes)).collect()
}

fn lines(rows: impl IntoIterator<Item = Value>) -> String {
    rows.into_iter().map(|row| format!("{row}\n")).collect()
}

#[test]
fn a_padded_array_gets_the_models_masks_in_either_layout() {
    let (sandbox, lengths) = (sandbox!(), [40, 25, 0, 40]);
    let mut expected: Vec<u16> = (0..480).collect();
    for (index, (tokens, length)) in (7..).zip(expected.chunks_mut(120).zip(lengths)) {
        let mut stream = Example { seed: 1, index, epoch: 2 }.stream(Purpose::CodecMask, length.into());
        let mut draw = |low, high| stream.between(low as u32, high as u32).unwrap().into();
        let masked = model::codec(length.into(), 3, 5, [1, 5], [1, 2], &mut draw).unwrap();
        tokens.iter_mut().zip(masked).filter(|(_, masked)| *masked).for_each(|(token, _)| *token = 999);
    }
    sandbox.write("lengths.npy", array("<i2", &[4], lengths));
    let run = |input, layout| {
        sandbox.write("in.npy", input);
        let settings = "--mask-id 999 --max-width 0.2 --codebook-chance 1/2 --seed 1 --epoch 2 --start 7";
        sandbox
            .run(&format!("mask specaug in.npy {settings} --lengths lengths.npy {layout} -o out.npy"))
            .bytes();
        sandbox.read("out.npy")
    };
    assert_eq!(run(array(">u2", &[4, 40, 3], 0..480), ""), array("<u2", &[4, 40, 3], expected.clone()));
    assert_eq!(
        run(array("<u2", &[4, 120], 0..480), "--codebooks 3"),
        array("<u2", &[4, 120], expected.clone())
    );
    let turned = || (0..480).map(|n| n / 120 * 120 + n % 40 * 3 + n / 40 % 3);
    let expected = array("<u2", &[4, 3, 40], turned().map(|n| expected[n as usize]));
    assert_eq!(run(array("<u2", &[4, 3, 40], turned()), "--layout bdt"), expected);
}

#[test]
fn seeded_spans_never_change() {
    let (sandbox, input) = (sandbox!(), lines([json!({"codes": vec![0; 100]})]));
    let spans = [
        "clip --length 30",
        "specaug --mask-id 1",
        "spans --mask-id 1 --fraction 0.25",
        "spans --mask-id 1 --overlap",
    ]
    .map(|command| {
        sandbox.pipe(&format!("mask {command} --seed 0 --spans-column s"), &input).json_lines()[0]["s"]
            .to_string()
    });
    assert_eq!(
        spans,
        ["[[1,31]]", "[[31,35],[41,45],[51,55],[78,83]]", "[[27,37],[55,60],[76,86]]", "[[19,37],[46,73]]"]
    );
}

#[test]
fn nested_rows_are_clipped_alike_in_every_format() {
    let sandbox = sandbox!();
    let frames = |range: std::ops::Range<u64>| range.map(|t| [t, 100 + t]).collect::<Vec<_>>();
    sandbox.write("a.jsonl", lines([9, 0, 2].map(|n| json!({"n": n, "codes": frames(0..n)}))));
    let clipped = sandbox.run("mask clip a.jsonl --length 4 --seed 5 --spans-column s").json_lines();
    for (row, length) in clipped.iter().zip([4, 0, 2]) {
        let start = row["s"][0][0].as_u64().unwrap();
        assert_eq!(row["codes"], json!(frames(start..start + length)));
    }
    for name in ["b.parquet", "b.csv"] {
        sandbox.run(&format!("mask clip a.jsonl --length 99 -o {name}")).bytes();
        assert_eq!(
            sandbox.run(&format!("mask clip {name} --length 4 --seed 5 --spans-column s")).json_lines(),
            clipped
        );
    }
}

#[test]
fn a_late_batch_of_empty_examples_is_as_nested_as_those_before() {
    let (sandbox, pad) = (sandbox!(), "x".repeat(5 << 20));
    sandbox.write("a.jsonl", lines([json!({"codes": [[1, 2]], "pad": pad}), json!({"codes": []})]));
    sandbox.run("mask clip a.jsonl --length 1 --seed 0 -o a.parquet").bytes();
    let rows = sandbox.run("mask clip a.parquet --length 1 --seed 0").json_lines();
    assert_eq!([&rows[0]["codes"], &rows[1]["codes"]], [&json!([[1, 2]]), &json!([])]);
}

#[test]
fn words_are_masked_at_the_codecs_rate() {
    let sandbox = sandbox!();
    sandbox.write("phones.txt", "<eps> 0\r\nSIL 1\r\n\r\nk_B 2\r\nt_E 7\r\n");
    sandbox.write("a.jsonl", lines(["b", "a"].map(|id| json!({"id": id, "codes": vec![5; 12]}))));
    let run = |alignments: &str| {
        sandbox.write("ali.txt", alignments);
        sandbox
            .run("mask words a.jsonl --phones phones.txt --alignments ali.txt --frame-ratio 1.5 --mask-id 0")
    };
    for alignments in [
        "a 1 1 1 2 2 7 7 1\nb 1 1\n",
        "a 1 3 ; 2 2 ; 7 2 ; 1 1 \nb 1 2 \n",
        "a SIL 3; k_B 2; t_E 2\nb\n",
        "a 1 1 1 2 2 7 7\rb 1\r",
    ] {
        let rows = run(alignments).json_lines();
        assert_eq!(
            [&rows[0]["codes"], &rows[1]["codes"]],
            [&json!(vec![5; 12]), &json!([5, 5, 5, 5, 0, 0, 0, 0, 0, 0, 0, 5])]
        );
        check::alignments(alignments);
    }
    run("a 1\nb 1 3 3").fails_with("ali.txt:2: phone 3 is not in the phone table");
    run("a 1\nb zh_S").fails_with("ali.txt:2: phone zh_S is not in the phone table");
    run("b 1").fails_with("a.jsonl:2: there is no alignment for `a`");
}

#[test]
fn bad_input_names_the_row_and_writes_nothing() {
    let sandbox = sandbox!();
    let run = |options: &str, input: &str| sandbox.pipe(&format!("mask specaug {options} -o out.npy"), input);
    run("--mask-id 9", "{\"codes\":[[1,2]]}\n{\"codes\":[[1,2],[3]]}")
        .fails_with("input:2: column `codes`: ragged frames");
    run("--mask-id 9 --codebooks 2", "{\"codes\":[1,2]}\n{\"codes\":[1]}")
        .fails_with("input:2: ragged frames");
    run("--mask-id 9", "{\"codes\":[1,2]}\n{\"codes\":[1]}").fails_with("row 2 has shape [1]");
    run("--mask-id 9 --lengths n", "{\"codes\":[1],\"n\":2}").fails_with("input:1: the length is 2");
    run("--mask-id 9", "{\"a\":[1]}").fails_with("input:1: there is no column `codes`");
    run("--mask-id 9 --max-width 2", "").fails_with("max_width must be from 0 to 1");
    run("--mask-id 9", &lines([json!({"codes": vec![vec![0; 50]; 2]})])).fails_with("looks like [D, T]");
    sandbox.write("a.npy", array("<i2", &[2, 2], 0..3));
    run("a.npy --mask-id 9", "").fails_with("--layout");
    run("a.npy --mask-id 9 --layout bt", "").fails_with("a.npy: the file is cut short");
    sandbox.write("a.npy", array("<i2", &[3], 0..3));
    run("a.npy --mask-id 40000", "")
        .fails_with("a.npy, row 1: the mask id 40000 does not fit the tokens' dtype, int16");
    assert_eq!(sandbox.files(), ["a.npy"]);
}

#[test]
fn fortran_order_is_read_in_c_order() {
    let mut file = array("<u2", &[2, 3, 2], [0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11]);
    let flag = file.windows(5).position(|word| word == b"False").unwrap();
    file[flag..flag + 5].copy_from_slice(b" True");
    assert_eq!(npy::Reader::new(&file[..]).unwrap().values(12).unwrap(), (0..12).collect::<Vec<_>>());
    (0..file.len()).for_each(|end| check::npy(&file[..end]));
}

#[test]
fn floats_become_the_fractions_that_they_stand_for() {
    for (above, below) in
        [(0, 1), (1, 20), (2, 3), (13, 20), (1, 1), (3, 2), (1, 1_000_000_000), (123_457, 1_000_000)]
    {
        assert_eq!(fraction_near(f64::from(above) / f64::from(below)).unwrap(), Fraction::new(above, below));
    }
    assert_eq!(fraction_near(1e-30).unwrap(), Fraction::new(0, 1));
    assert!(fraction_near(f64::NAN).is_err() && fraction_near(-0.1).is_err());
}
