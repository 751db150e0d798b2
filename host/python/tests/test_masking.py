import pickle

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import torch

import seqmill

CODES = np.arange(6 * 100 * 3).reshape(6, 100, 3)
LENGTHS = [100, 61, 0, 1, 99, 40]
PHONES = seqmill.PhoneTable(["SIL", "k_B", "t_E", "a_S"])
ALIGNMENT = [0, 0, 1, 2, 2, 3, 0, 1, 1, 2] * 4
MASKS = {
    "codec": lambda codes, **k: seqmill.spec_augment(codes, -1, max_width=0.2, codebook_chance=0.5, **k),
    "spans": lambda codes, **k: seqmill.mask_spans(codes, -1, **k),
    "words": lambda codes, **k: seqmill.mask_words(codes, -1, [ALIGNMENT] * len(codes), PHONES, 3 / 2, **k),
}
each_mask = pytest.mark.parametrize("mask", MASKS.values(), ids=MASKS)
each_operation = pytest.mark.parametrize(
    "run", [*MASKS.values(), lambda codes, **k: seqmill.clip(codes, 50, **k)]
)


@each_mask
def test_exactly_the_reported_tokens_are_masked_and_never_padding(mask):
    codes = CODES.copy()
    masked, masks = mask(codes, lengths=LENGTHS, seed=1, return_spans=True)
    hidden = masks.to_bool()[:, :, None] | (masks.codebooks[:, None, None] == np.arange(3))
    real = (np.arange(100) < np.array(LENGTHS)[:, None])[:, :, None]
    assert hidden.any() and not (masks.to_bool() & ~real[:, :, 0]).any()
    assert np.array_equal(masked, np.where(hidden & real, -1, CODES))
    assert np.array_equal(codes, CODES)


@each_operation
def test_an_example_does_not_depend_on_its_batch_layout_or_dtype(run):
    whole = run(CODES, lengths=LENGTHS, seed=1, start=10)
    assert np.array_equal(run(CODES[1:2, :61], seed=1, indices=[11])[0], whole[1, :61])
    turned = torch.tensor(CODES, dtype=torch.int16).transpose(1, 2)
    result = run(turned, lengths=torch.tensor(LENGTHS), seed=1, start=10, layout="bdt")
    assert result.dtype == torch.int16 and np.array_equal(result.transpose(1, 2), whole)
    assert run(CODES[:0], seed=1).shape == (0, *whole.shape[1:])


@each_operation
def test_examples_epochs_and_unseeded_calls_differ(run):
    same = np.tile(CODES[:1], (20, 1, 1))
    first, masks = run(same, return_spans=True)
    assert len(np.unique(first, axis=0)) > 1
    assert np.array_equal(run(same, seed=masks.seed), first)
    assert not np.array_equal(run(same, seed=masks.seed, epoch=1), first)
    assert not np.array_equal(run(same), first)


def test_clips_are_windows_and_short_ones_are_padded():
    clips, masks = seqmill.clip(CODES, 50, LENGTHS, seed=2, factor=5, pad_id=-7, return_spans=True)
    for clip, codes, ((start, end),), length in zip(clips, CODES, masks.spans, LENGTHS, strict=True):
        assert start % 5 == 0 and end <= length and end - start == min(length, 50)
        assert np.array_equal(clip[: end - start], codes[start:end]) and (clip[end - start :] == -7).all()


def test_spans_meet_their_fraction():
    ones = np.ones((2000, 200), np.uint8)
    assert (seqmill.mask_spans(ones, 0, seed=0, fraction=0.37).sum(axis=1) == 126).all()
    assert seqmill.mask_spans(ones, 0, seed=0, fraction=1e-12).all()
    assert 1 - seqmill.mask_spans(ones, 0, seed=0, fraction=0.65, overlap=True).mean() == pytest.approx(
        0.49, abs=0.01
    )


def test_kaldi_files_give_the_words(tmp_path):
    (tmp_path / "phones.txt").write_text("SIL 1\nk_B 2\nt_E 3\n")
    (tmp_path / "ali.txt").write_text("u 1 3 ; 2 2 ; 3 2 ; 1 9\n")
    phones = pickle.loads(pickle.dumps(seqmill.PhoneTable(tmp_path / "phones.txt")))
    alignments = phones.read_alignments(tmp_path / "ali.txt").values()
    assert seqmill.mask_words(CODES[:1], 0, alignments, phones, 1.5, return_spans=True)[1].spans[
        0
    ].tolist() == [[4, 11]]


def test_the_command_gives_the_same_masks(tmp_path, run_command):
    np.save(tmp_path / "in.npy", np.asfortranarray(CODES.astype(np.int32)))
    options = "mask specaug in.npy --mask-id -1 --seed 4 --epoch 1 -o out.npy"
    run_command(*options.split())
    assert np.array_equal(np.load(tmp_path / "out.npy"), seqmill.spec_augment(CODES, -1, seed=4, epoch=1))


@pytest.mark.parametrize("ids", [2, 3000, 200_000])
def test_pyarrow_reads_the_commands_parquet(tmp_path, run_command, ids):
    codes = np.random.default_rng(0).integers(ids, size=(400, 100, 3))
    table = pa.table({"codes": codes.tolist(), "flat": codes.reshape(400, -1).tolist(), "n": range(400)})
    pq.write_table(table, tmp_path / "in.parquet")
    run_command("mask", "spans", "in.parquet", "--mask-id=-1", "--seed=4", "-o", "out.parquet")
    expected = table.to_pydict() | {"codes": seqmill.mask_spans(codes, -1, seed=4).tolist()}
    assert pq.read_table(tmp_path / "out.parquet").to_pydict() == expected


def test_one_pause_may_be_given_as_text():
    phones = seqmill.PhoneTable(["quiet", "a_S"], pauses="quiet")
    assert seqmill.mask_words([[5, 5, 5]], 0, [[0, 1, 0]], phones, 1).tolist() == [[5, 0, 5]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: seqmill.spec_augment(CODES.astype(np.uint8), 256), "mask_id 256 does not fit .* uint8"),
        (lambda: seqmill.spec_augment(CODES, 1.5), "mask_id 1.5 does not fit"),
        (lambda: seqmill.spec_augment(CODES, 0, [1, 2, 101, 3, 4, 5]), "row 2: its length is 101"),
        (lambda: seqmill.spec_augment(CODES, 0, [1, -2, 1, 3, 4, 5]), "lengths: row 1 holds -2"),
        (lambda: seqmill.spec_augment(CODES, 0, [1]), "there are 6 examples"),
        (lambda: seqmill.spec_augment([[[1, 2]], [[1, 2], [3]]], 0), "row 1 has ragged frames"),
        (lambda: seqmill.spec_augment(CODES.transpose(0, 2, 1), 0), "look like"),
        (lambda: seqmill.spec_augment(CODES, 0, max_width=2), "max_width must be from 0 to 1"),
        (lambda: seqmill.mask_words(CODES[:2], 0, [[1], [9]], PHONES, 1), "row 1: phone 9 is not in"),
        (lambda: seqmill.mask_words(CODES, 0, [[1]], PHONES, 1), "1 alignments for 6 examples"),
    ],
)
def test_errors_name_their_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
