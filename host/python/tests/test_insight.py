import json
from xml.etree import ElementTree

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import torch

import seqmill


def test_inspect_gives_what_the_command_does(run_command, tmp_path):
    report = seqmill.inspect(seqmill.Task("dihedral", n=3), graph=tmp_path / "a.svg")
    assert report == json.loads(run_command("inspect", "dihedral", "--n=3", "--json", "-o", "b.svg").stdout)
    assert report["monoid_size"] == 6
    assert (tmp_path / "a.svg").read_text() == (tmp_path / "b.svg").read_text()
    assert ElementTree.parse(tmp_path / "a.svg").getroot().tag.endswith("svg")


def test_score_takes_padded_batches_ragged_lists_and_indices(tmp_path):
    task = seqmill.Task("gridworld", random_length=True, seed=0)
    batch = task.batch(200, start=5)
    predictions = batch["label_ids"].clip(min=0)
    predictions[::4, 0] += 1
    score = seqmill.score(task, torch.from_numpy(predictions), batch["input_ids"], batch["lengths"])
    assert (score["tokens"], score["sequence_accuracy"]) == (batch["lengths"].sum(), 0.75)
    assert score["by_position"] == [0.75] + [1.0] * 19

    ragged = [task[index]["input_ids"].tolist() for index in range(5, 205)]
    assert seqmill.score(task, predictions, ragged) == score
    assert seqmill.score(task, predictions, indices=range(5, 205), plot=tmp_path / "a.svg") == score
    assert ElementTree.parse(tmp_path / "a.svg").getroot().tag.endswith("svg")
    with pytest.raises(ValueError, match="200 rows of predictions for 3"):
        seqmill.score(task, predictions, indices=[1, 2, 3])


@pytest.mark.parametrize("lists", [pa.list_, pa.large_list, lambda item: pa.list_(item, 5)])
@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
def test_an_unsigned_ignored_label_is_understood_in_every_kind_of_list(run_command, tmp_path, lists, dtype):
    batch = seqmill.Task("modular_arithmetic", length=5, seed=0).batch(3, dtype=dtype)
    kind = lists(pa.type_for_alias(dtype))
    columns = {name: pa.array(batch[name].tolist(), kind) for name in ["input_ids", "label_ids"]}
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    assert "all 3 rows" in run_command("label", "modular_arithmetic", "--check", "a.parquet").stderr
