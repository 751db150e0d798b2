import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
import torch
from torch.utils.data import DataLoader

import seqmill
from seqmill.torch import BalancedSampler, ClassBatchSampler, WeightedSampler

LABELS = ["dog", "dog", "dog", "dog", "cat", "pup"]


def test_draws_are_addressed_and_go_on():
    sampler = seqmill.WeightedSampler(torch.arange(100.0), seed=1)
    first, second = sampler.draw(30), pickle.loads(pickle.dumps(sampler)).draw(70)
    whole = sampler.draw(100, start=0)
    assert np.array_equal(np.concatenate([first, second]), whole)
    assert np.array_equal(sampler.draw(10, 5, step=10), whole[5::10])
    assert not np.array_equal(sampler.draw(100, epoch=1), whole)


def test_more_than_2_to_the_24_items_are_drawn_rightly():
    weights = np.ones(2**24 + 2**22, np.float32)
    weights[::2] = 0
    drawn = seqmill.WeightedSampler(weights, seed=0).draw(200_000)
    assert (drawn % 2 == 1).all()
    assert [(drawn > 2**24).mean(), (drawn % 4 == 1).mean()] == pytest.approx([0.2, 0.5], abs=0.005)


def test_weights_balance_classes_and_groups_whatever_the_gaps():
    assert seqmill.balanced_weights([0, 0, 7]).tolist() == [0.25, 0.25, 0.5]
    assert seqmill.balanced_weights([-1, -1, -1, 5], ["x", "x", "y", "x"]).tolist() == [
        0.125,
        0.125,
        0.25,
        0.5,
    ]
    assert seqmill.balanced_weights(LABELS, temperature=2).tolist() == [0.125] * 4 + [0.25] * 2
    assert seqmill.balanced_weights([0, 1, 1], weights=[0, 1, 3]).tolist() == [0, 0.25, 0.75]


@pytest.mark.parametrize(
    "names", [["a", "b", "c"], ["1", 2, "3"], [-5, 0, 2**40], [1, 2**31, 2**32 - 1], [0.5, 1, 2]]
)
def test_labels_of_any_kind_count_in_their_sorted_order(names):
    ids = [2, 0, 1, 1, 2, 0, 0]
    labels, expected = [names[number] for number in ids], seqmill.ClassBatches(ids, 2, 2, seed=0).draw(9)
    for form in list, np.array:
        assert np.array_equal(seqmill.ClassBatches(form(labels), 2, 2, seed=0).draw(9), expected)


def test_the_command_draws_the_same_rows():
    manifest = "".join(json.dumps({"n": n, "label": label}) + "\n" for n, label in enumerate(LABELS))

    def command(options):
        arguments = [
            sys.executable,
            "-m",
            "seqmill",
            *f"balance --class label --seed 3 --size 20 {options}".split(),
        ]
        output = subprocess.run(arguments, input=manifest, text=True, capture_output=True, check=True).stdout
        return [json.loads(line)["n"] for line in output.splitlines()]

    assert command("") == list(BalancedSampler(LABELS, num_samples=20, seed=3))
    batches = pickle.loads(pickle.dumps(seqmill.ClassBatches(LABELS, 2, 2, seed=3))).draw(5)
    assert command("--classes-per-batch 2 --per-class 2") == batches.ravel().tolist()


@pytest.mark.parametrize("workers", [0, 2])
def test_each_pass_of_a_loader_is_the_next_epoch(workers):
    sampler, source = WeightedSampler(np.ones(50), seed=2), seqmill.WeightedSampler(np.ones(50), seed=2)
    loader = DataLoader(range(50), batch_size=8, sampler=sampler, num_workers=workers)
    for epoch in range(2):
        assert np.array_equal(torch.cat(list(loader)), source.draw(50, 0, epoch))
    sampler.set_epoch(7, start=16)
    assert np.array_equal(torch.cat(list(loader)), source.draw(34, 16, 7))


def test_ranks_share_one_series_of_batches(monkeypatch):
    whole = seqmill.ClassBatches(LABELS, 2, 3, seed=0).draw(12)
    monkeypatch.setenv("WORLD_SIZE", "3")
    for rank in range(3):
        monkeypatch.setenv("RANK", str(rank))
        loader = DataLoader(range(6), batch_sampler=ClassBatchSampler(LABELS, 2, 3, num_batches=10, seed=0))
        assert len(loader) == 4 and np.array_equal(torch.stack(list(loader)), whole[rank::3])
    with pytest.raises(ValueError, match="needs a seed"):
        WeightedSampler([1.0])


def test_torchrun_deals_the_draws_to_its_ranks(torchrun, tmp_path):
    script = tmp_path / "train.py"
    script.write_text(
        "import json, os, pathlib, sys, seqmill, torch\n"
        "sampler = seqmill.torch.WeightedSampler(range(99), seed=5)\n"
        "loader = torch.utils.data.DataLoader(range(99), 10, sampler=sampler)\n"
        "pathlib.Path(sys.argv[1] + os.environ['RANK']).write_text(json.dumps(torch.cat(list(loader)).tolist()))\n"
    )
    assert torchrun(script) == seqmill.WeightedSampler(range(99), seed=5).draw(100).reshape(50, 2).T.tolist()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: seqmill.WeightedSampler([1, -1]), "weight 1 is negative"),
        (lambda: seqmill.WeightedSampler([1, 2, np.nan]), "weight 2 is"),
        (lambda: seqmill.WeightedSampler([0, 0]), "no weight is above 0"),
        (lambda: seqmill.WeightedSampler([]), "no weight is above 0"),
        (lambda: seqmill.WeightedSampler([1]).draw(-1), "not a whole number"),
        (lambda: seqmill.WeightedSampler([1]).draw(10**15), "more than this machine has"),
        (lambda: seqmill.balanced_weights(["a", None]), "row 1 has no label"),
        (lambda: seqmill.balanced_weights(["a", "b", np.nan]), "row 2 has no label"),
        (lambda: seqmill.balanced_weights([1, 2], weights=[1, -1]), "weight 1 is negative"),
        (lambda: seqmill.balanced_weights([]), "no weight is above 0"),
        (lambda: seqmill.balanced_weights([1.0, np.nan]), "row 1 has no label"),
        (lambda: seqmill.balanced_weights([1, 2], [1]), "1 groups for 2 examples"),
        (lambda: seqmill.ClassBatches(LABELS, 4, 1), "more classes than have examples"),
    ],
)
def test_errors_name_their_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
