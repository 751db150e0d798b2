from itertools import islice

import datasets
import pytest
from datasets.distributed import split_dataset_by_node
from torch.utils.data import DataLoader

import seqmill
from seqmill import _arrow_datasets

CONFIG = {"name": "dihedral", "n": 5, "length": 40, "random_length": 1, "seed": 3}
FEATURES = datasets.Features(
    {name: datasets.List(datasets.Value("int32")) for name in ["input_ids", "label_ids"]}
)


def expected(size):
    task = seqmill.Task(**CONFIG)
    return [{key: ids.tolist() for key, ids in task[index].items()} for index in range(size)]


@pytest.mark.parametrize("size", [0, 70])
def test_a_size_gives_a_dataset_and_leaves_the_configuration_alone(size):
    config = CONFIG | {"size": size}
    dataset = seqmill.load_dataset(config=config)
    assert config == CONFIG | {"size": size}
    assert isinstance(dataset, datasets.Dataset)
    assert dataset.features == FEATURES
    assert dataset.to_list() == list(seqmill.load_dataset(config=config, streaming=True)) == expected(size)


@pytest.mark.parametrize("size", [{}, {"size": -1}])
def test_no_size_gives_an_endless_stream_that_repeats_itself(size):
    dataset = seqmill.load_dataset(config=CONFIG | size)
    assert isinstance(dataset, datasets.IterableDataset)
    assert dataset.features == FEATURES
    assert list(dataset.take(2000)) == list(islice(dataset, 2000)) == expected(2000)


@pytest.mark.filterwarnings("ignore:This DataLoader will create")
def test_workers_and_ranks_share_an_endless_stream():
    dataset = seqmill.load_dataset(config=CONFIG)
    assert list(islice(DataLoader(dataset, batch_size=None, num_workers=3), 30)) == expected(30)
    for ranks in [2, 7]:
        assert list(islice(split_dataset_by_node(dataset, 1, ranks), 5)) == expected(5 * ranks)[1::ranks]


def test_an_endless_stream_resumes_and_maps():
    dataset, resumed = (seqmill.load_dataset(config=CONFIG) for _ in range(2))
    seen = list(islice(dataset, 7))
    resumed.load_state_dict(dataset.state_dict())
    assert seen + list(islice(resumed, 5)) == expected(12)
    mapped = seqmill.load_dataset(config=CONFIG).map(lambda row: {"length": len(row["input_ids"])})
    assert [row["length"] for row in mapped.take(4)] == [len(row["input_ids"]) for row in expected(4)]


def test_a_release_of_datasets_that_would_not_share_a_stream_is_refused(monkeypatch):
    monkeypatch.setattr(_arrow_datasets._Stream, "shard_data_sources", lambda self, **_: self)
    _arrow_datasets._check_streams.cache_clear()
    with pytest.raises(RuntimeError, match="cannot stream"):
        seqmill.load_dataset(config=CONFIG)
    assert seqmill.load_dataset(config=CONFIG | {"size": 3}).to_list() == expected(3)


def test_one_configuration_is_never_served_from_anothers_cache():
    configs = [
        {"name": name, "size": 50, **seed} for name in ["parity", "cyclic"] for seed in [{"seed": 0}, {}, {}]
    ]
    mapped = [seqmill.load_dataset(config=config).map(lambda row: row) for config in configs]
    assert (
        len({str(dataset.to_list()) for dataset in mapped})
        == len({dataset._fingerprint for dataset in mapped})
        == 6
    )


def test_datasets_reads_a_generated_parquet_file(run_command, tmp_path):
    run_command(
        "generate",
        "dihedral",
        "--n=5",
        "--length=40",
        "--random-length",
        "--seed=3",
        "--size=99",
        "-o",
        "a.parquet",
    )
    dataset = datasets.Dataset.from_parquet(str(tmp_path / "a.parquet"), cache_dir=tmp_path)
    assert dataset.features == FEATURES
    assert dataset.to_list() == expected(99)


@pytest.mark.parametrize("bad", [{"size": -2}, {"size": 1.5}, {"T": 5}, {"size": 10**13}])
def test_a_bad_configuration_is_a_value_error(bad):
    with pytest.raises(ValueError):
        seqmill.load_dataset(config=bad)
