import json
import multiprocessing
import pickle
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import seqmill
from seqmill import Task

NEEDED = {"dfa": {"machine": [[0, 1], [2, 0], [1, 2]]}, "regex": {"pattern": "(0|11)*"}}


def rows(batch):
    triples = zip(batch["input_ids"], batch["label_ids"], batch["lengths"], strict=True)
    return [{"input_ids": x[:length].tolist(), "label_ids": y[:length].tolist()} for x, y, length in triples]


def flags(options):
    return [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]


@pytest.mark.parametrize("name", seqmill.tasks())
def test_python_and_the_command_give_identical_rows(name, run_command):
    options = {"length": 30, "min_length": 5, "seed": 4, **NEEDED.get(name, {})}
    task = Task(name, **options)
    printed = run_command("generate", name, *flags(options), "--start=7", "--size=40").stdout
    expected = [json.loads(line) for line in printed.splitlines()]
    assert rows(task.batch(40, start=7)) == expected
    assert {key: ids.tolist() for key, ids in task[9].items()} == expected[2]
    assert rows(task.batch(indices=np.array([46, 7, 7]))) == [expected[39], expected[0], expected[0]]
    assert rows(pickle.loads(pickle.dumps(task)).batch(40, 7, "int32", threads=2)) == expected
    assert Task(**task.config) == task


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "int32", "int64"])
@pytest.mark.parametrize("size", [0, 3, 4000])
def test_pyarrow_and_numpy_read_the_files(dtype, size, tmp_path):
    task = Task("modular_arithmetic", length=45, random_length=True, seed=1)
    batch = task.batch(size, dtype=dtype)
    task.write(tmp_path / "a.parquet", size, dtype=dtype)
    table = pq.read_table(tmp_path / "a.parquet")
    assert table.schema.types == [pa.list_(pa.type_for_alias(dtype))] * 2
    assert table.to_pylist() == rows(batch)
    assert json.loads(table.schema.metadata[b"seqmill"])["seed"] == 1

    task.write(tmp_path / "a.npz", size, dtype=dtype)
    with np.load(tmp_path / "a.npz") as arrays:
        np.testing.assert_equal(dict(arrays), batch)
        assert arrays["input_ids"].dtype == dtype
        assert json.loads(arrays.zip.comment)["task"] == "modular_arithmetic"


@settings(max_examples=150, derandomize=True, database=None, deadline=None)
@given(
    name=st.sampled_from(["add", "modular_arithmetic", "dihedral"]),
    size=st.integers(0, 40),
    length=st.integers(1, 80),
    ragged=st.booleans(),
    begin_token=st.none() | st.integers(0, 200),
    pad_id=st.integers(0, 200),
    last_label=st.booleans(),
    layout=st.sampled_from(["plain", "hf"]),
    dtype=st.sampled_from([np.uint8, "int64", torch.int32]),
)
def test_layouts_equal_what_a_script_would_patch_on(
    name, size, length, ragged, begin_token, pad_id, last_label, layout, dtype
):
    task = Task(name, length=length, random_length=ragged, seed=size)
    batch = task.batch(
        size,
        0,
        dtype,
        begin_token=begin_token,
        pad_id=pad_id,
        attention_mask=True,
        last_label=last_label,
        layout=layout,
    )
    ignored, begin, shift = (
        255 if dtype is np.uint8 else -100,
        [begin_token] * (begin_token is not None),
        layout == "hf",
    )
    width = task.width + len(begin) + shift
    assert batch["input_ids"].shape == (size, width)
    for row in range(size):
        tokens = begin + task[row]["input_ids"].tolist()
        labels = [ignored] * (len(begin) + shift) + [ignored if y < 0 else y for y in task[row]["label_ids"]]
        expected = {
            "input_ids": (tokens + [pad_id] * width)[:width],
            "attention_mask": ([1] * len(tokens) + [0] * width)[:width],
        }
        if shift:
            labels = [ignored] * (len(labels) - 1) + labels[-1:] if last_label else labels
            expected["labels"] = (labels + [ignored] * width)[:width]
        else:
            expected["label_ids"] = labels[-1] if last_label else (labels + [ignored] * width)[:width]
            expected["lengths"] = len(tokens)
        assert {key: array[row].tolist() for key, array in batch.items()} == expected


def test_the_last_label_skips_ignored_ones():
    task = Task("flipflop_lm", length=16, seed=0)
    assert (task.batch(3000, last_label=True)["label_ids"] == task.batch(3000)["input_ids"][:, -1]).all()


def test_the_hf_layout_is_aligned_under_the_loss_of_transformers():
    from transformers.loss.loss_utils import ForCausalLMLoss

    task = Task("cyclic", length=12, random_length=True, seed=0)
    right = torch.from_numpy(task.batch(8)["label_ids"]).clamp(min=0)
    logits = 50.0 * torch.nn.functional.one_hot(torch.nn.functional.pad(right, (0, 1)), task.n_labels)
    labels = torch.from_numpy(task.batch(8, layout="hf")["labels"])
    assert ForCausalLMLoss(logits, labels, task.n_labels) < 1e-6
    assert (labels != -100).sum() == task.batch(8)["lengths"].sum()


def test_length_and_epoch_can_change_for_one_call():
    task = Task("parity", seed=5)
    np.testing.assert_equal(task.batch(9, length=33, epoch=2), Task(length=33, epoch=2, seed=5).batch(9))
    lengths = [task.batch(9, start, min_length=1, one_length=True)["lengths"] for start in range(300)]
    assert all(len(set(batch)) == 1 for batch in lengths)
    assert {batch[0] for batch in lengths} == set(range(1, 21))


def test_a_batch_goes_into_the_callers_arrays_and_tensors():
    task = Task("quaternion", seed=0)
    out = {"input_ids": np.empty((5, 20), np.int32), "label_ids": torch.empty(5, 20, dtype=torch.int32)}
    batch = task.batch(5, out=out)
    assert batch["input_ids"] is out["input_ids"]
    np.testing.assert_equal(out["label_ids"].numpy(), task.batch(5)["label_ids"])

    same, frozen = np.empty((5, 20), np.int64), np.empty((5, 20), np.int64)
    frozen.flags.writeable = False
    for bad in [
        {"label_ids": same[:4]},
        {"label_ids": np.empty((20, 5), np.int64).T},
        {"label_ids": frozen},
        {"input_ids": same, "label_ids": same[:]},
        {"label_ids": same.tolist()},
        {"labels": same},
    ]:
        with pytest.raises(ValueError, match="out"):
            task.batch(5, out=bad)


def test_memory_is_recycled_only_once_nothing_refers_to_it():
    task = Task("dihedral", length=512, seed=0)
    kept = [task.batch(200)["input_ids"][3:5], torch.from_numpy(task.batch(200)["label_ids"])]
    copies = [np.array(view.tolist()) for view in kept]
    addresses = {task.batch(200, start)["input_ids"].ctypes.data for start in range(1, 50)}
    assert len(addresses) <= 2
    assert all((np.asarray(view) == copy).all() for view, copy in zip(kept, copies, strict=True))


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", ">u2", "i4", "u4", "i8", "u8"])
def test_label_takes_any_integer_type_and_stride(dtype):
    task = Task("symmetric", length=30, seed=0)
    batch = task.batch(6)
    tokens = np.asfortranarray(batch["input_ids"].astype(dtype).repeat(2, axis=1))[::-1, ::2]
    np.testing.assert_equal(task.label(tokens), batch["label_ids"][::-1])


def test_label_takes_lists_tensors_and_padding():
    task = Task("parity")
    assert task.label([1, 1, 0, 1]).tolist() == [1, 0, 0, 1]
    assert task.label([]).tolist() == []
    assert [labels.tolist() for labels in task.label([[1], [1, 1]])] == [[1], [1, 0]]
    assert task.label(torch.tensor([[1, 9], [0, 1]]), lengths=[1, 2]).tolist() == [[1, -100], [0, 1]]
    with pytest.raises(ValueError, match="row 1: token 2 at position 0 is outside the alphabet"):
        task.label([[1, 0], [2, 0]])
    for bad in [[0.5], [2**32 + 1], [-1], np.array([2**64 - 1], "u8"), 1]:
        with pytest.raises(ValueError, match=r"input_ids|alphabet"):
            task.label(bad)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("nope", {}),
        ("parity", {"n": 3}),
        ("symmetric", {"n": 13}),
        ("parity", {"prob1": 1.5}),
        ("add", {"length": -1}),
    ],
)
def test_errors_have_the_commands_messages(name, options, run_command):
    with pytest.raises(ValueError) as error:
        Task(name, **options)
    assert (
        run_command("generate", name, *flags(options), "--seed=0", check=False).stderr
        == f"error: {error.value}\n"
    )


@pytest.mark.parametrize(
    "arguments",
    [
        {"size": 10**12},
        {"size": 2**63},
        {"size": 10**30},
        {"size": -1},
        {"size": 2, "start": 2**64 - 1},
        {"size": 1, "dtype": "float32"},
        {"size": 1, "dtype": "uint8", "pad_id": -1},
        {"size": 1, "threads": 0},
        {},
    ],
)
def test_an_absurd_request_is_a_value_error(arguments):
    with pytest.raises(ValueError):
        Task().batch(**arguments)


def test_unseeded_tasks_differ_and_tell_their_seed():
    first, second = Task(length=200), Task(length=200)
    assert rows(first.batch(1)) != rows(second.batch(1))
    assert rows(first.batch(1)) == rows(Task(length=200, seed=first.seed).batch(1))


def test_a_finite_task_has_a_length():
    task = Task("cyclic", n_actions=3, length=2, all=True)
    assert [example["input_ids"].tolist() for example in task] == [[a, b] for a in range(3) for b in range(3)]
    assert len(task) == 9
    assert task[-1]["input_ids"].tolist() == [2, 2]
    with pytest.raises(ValueError, match="no example 9"):
        task.batch(10)


def test_threads_before_a_fork_do_not_hang_the_child():
    task = Task("symmetric", length=512, seed=0)
    expected = task.batch(4000, threads=2)["label_ids"]
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(int((task.batch(4000, threads=2)["label_ids"] != expected).any()))
    )
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


INTERRUPTED = """
import os, signal, threading, numpy, seqmill
signal.signal(signal.SIGINT, signal.default_int_handler)
task = seqmill.Task("group", group="S12", max_moved=11, length=10_000)
tokens = numpy.zeros((20_000, 10_000), "int32")
threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    {call}
except KeyboardInterrupt:
    print(tokens[-1].any(), os.listdir())
"""


@pytest.mark.parametrize(
    "call", ["task.batch(20_000, last_label=True, out={'input_ids': tokens})", "task.write('a.csv', 20_000)"]
)
def test_ctrl_c_stops_a_long_call_before_its_end(call, tmp_path):
    command = [sys.executable, "-c", INTERRUPTED.format(call=call)]
    assert (
        subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
        == "False []\n"
    )


def test_the_word_problem_format_repeats_no_input_unless_told_to(tmp_path):
    task, path = Task("group", group="Z2", length=6, seed=0), tmp_path / "Z2=6.csv"

    def different_rows(**options):
        task.write(path, 64, **options)
        return len(set(path.read_text().splitlines()[1:]))

    assert different_rows(format="word-problem") == different_rows(unique=True) == 64
    assert different_rows(format="word-problem", unique=False) == different_rows() < 64
