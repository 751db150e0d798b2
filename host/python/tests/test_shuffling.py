import json
import pickle
from pathlib import Path

import pytest
from torch.utils.data import DataLoader

import seqmill
from seqmill.torch import RecordDataset

pytestmark = pytest.mark.filterwarnings("ignore:This DataLoader will create")
OPTIONS = {"seed": 3, "window": "2KiB"}


def numbers(tmp_path, count):
    path = tmp_path / f"{count}.jsonl"
    path.write_text("".join(f"{number}\n" for number in range(count)))
    return path


def epoch_of(path, epoch=0):
    return list(seqmill.Shuffle(path, **OPTIONS).records(epoch))


def steps(path, ranks, workers=0, state=None, batch_size=4):
    """The batches of all ranks, step by step. It fails if a rank has fewer than another."""
    passes = []
    for rank in range(ranks):
        dataset = RecordDataset(path, batch_size, rank=rank, world_size=ranks, **OPTIONS)
        if state:
            dataset.load_state_dict(state)
        passes.append(list(DataLoader(dataset, batch_size=None, num_workers=workers)))
    return list(zip(*passes, strict=True))


def flat(steps):
    return [record for step in steps for batch in step for record in batch]


@pytest.mark.parametrize("options", [OPTIONS, {"order": "cntk", "window": "3chunks", "chunk_size": 64}])
def test_python_gives_the_order_of_the_command(tmp_path, run_command, options):
    path = tmp_path / "table.csv"
    path.write_text("id,text\n" + "".join(f'{number},"a\nb"\n' for number in range(300)))
    arguments = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    expected = run_command(
        "shuffle", path, *arguments, "--epoch=2", "--start=7", "--shard=1/3"
    ).stdout.encode()
    shuffle = pickle.loads(pickle.dumps(seqmill.Shuffle(path, **options)))
    assert len(shuffle) == 300
    assert shuffle.header + b"".join(shuffle.records(2, start=7, shard=(1, 3))) == expected
    shuffle.write(path, 2, start=7, shard=(1, 3))
    assert path.read_bytes() == expected


def test_seeds_are_drawn_and_bad_arguments_are_named(tmp_path):
    path = numbers(tmp_path, 100)
    shuffle = seqmill.Shuffle(path)
    assert list(shuffle) == list(seqmill.Shuffle([path], shuffle.seed)) != list(seqmill.Shuffle(path))
    for call, cause in [
        (lambda: shuffle.records(shard=(0, 2)), "seed"),
        (lambda: RecordDataset(path, rank=0, world_size=2), "seed"),
        (lambda: shuffle.records(start=101), "past the end"),
        (lambda: shuffle.records(-1), "whole number"),
        (lambda: seqmill.Shuffle(path, window="big"), "512MiB"),
        (lambda: seqmill.Shuffle([]), "no files"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()
    with pytest.raises(FileNotFoundError, match="missing"):
        seqmill.Shuffle(tmp_path / "missing")


@pytest.mark.parametrize("ranks", [1, 2, 3, 5])
def test_ranks_get_equally_many_batches_and_each_record_once(tmp_path, ranks):
    for count in [0, *range(ranks, 45), 301]:
        path = numbers(tmp_path, count)
        epoch, taken = epoch_of(path), steps(path, ranks)
        assert all(1 <= len(batch) <= 4 for step in taken for batch in step)
        for rank in range(ranks):
            assert [record for step in taken for record in step[rank]] == epoch[rank::ranks]


def test_a_record_is_repeated_only_where_a_rank_would_hang(tmp_path):
    path = numbers(tmp_path, 2)
    assert flat(steps(path, 5)) == (epoch_of(path) * 3)[:5]
    path = numbers(tmp_path, 7)
    assert sorted(flat(steps(path, 2, batch_size=1))) == sorted(epoch_of(path) + epoch_of(path)[:1])


def test_batches_do_not_depend_on_the_workers(tmp_path):
    path = numbers(tmp_path, 305)
    assert steps(path, 2, workers=3) == steps(path, 2)
    dataset = RecordDataset(path, transform=json.loads, **OPTIONS)
    batches = DataLoader(dataset, batch_size=8, num_workers=2)
    assert [number for batch in batches for number in batch.tolist()] == list(map(int, epoch_of(path)))


@pytest.mark.parametrize("context", ["fork", "spawn"])
def test_epochs_reach_persistent_workers(tmp_path, context):
    path = numbers(tmp_path, 200)
    dataset = RecordDataset(path, 16, **OPTIONS)
    loader = DataLoader(
        dataset, None, num_workers=1, persistent_workers=True, multiprocessing_context=context
    )
    for epoch in range(2):
        dataset.set_epoch(epoch)
        assert flat([loader]) == epoch_of(path, epoch)


def test_a_checkpoint_resumes_with_other_ranks_and_workers(tmp_path):
    path = numbers(tmp_path, 301)
    dataset = RecordDataset(path, 5, **OPTIONS)
    dataset.set_epoch(4)
    batches = dataset.track(DataLoader(dataset, batch_size=None, num_workers=2))
    seen = [record for _ in range(7) for record in next(batches)]
    saved = json.dumps(dataset.state_dict())
    assert len(saved) < 300
    moved = tmp_path / "moved.jsonl"
    moved.write_bytes(path.read_bytes())
    assert seen + flat(steps(moved, 1, workers=3, state=json.loads(saved))) == epoch_of(path, 4)
    assert sorted(seen + flat(steps(moved, 3, state=json.loads(saved)))) == sorted(epoch_of(path))


def test_changed_files_are_an_error(tmp_path):
    path = numbers(tmp_path, 300)
    dataset = RecordDataset(path, 4, **OPTIONS)
    state, pickled = dataset.state_dict(), pickle.dumps(dataset.shuffle)
    with pytest.raises(ValueError, match="differs in order"):
        RecordDataset(path, 4, seed=3).load_state_dict(state)
    path.write_text(path.read_text().replace("150", "151"))
    with pytest.raises(ValueError, match="differs in files"):
        RecordDataset(path, 4, **OPTIONS).load_state_dict(state)
    for stale in [lambda: list(dataset), lambda: pickle.loads(pickled)]:
        with pytest.raises(ValueError, match="changed"):
            stale()


@pytest.mark.parametrize("workers", [0, 2])
def test_accelerate_loses_no_records(tmp_path, monkeypatch, workers):
    prepare = pytest.importorskip("accelerate.data_loader").prepare_data_loader
    path, seen = numbers(tmp_path, 96), []
    monkeypatch.setenv("WORLD_SIZE", "2")
    for rank in range(2):
        monkeypatch.setenv("RANK", str(rank))
        loader = DataLoader(RecordDataset(path, transform=int, **OPTIONS), batch_size=4, num_workers=workers)
        loader = prepare(loader, num_processes=2, process_index=rank, dispatch_batches=False)
        seen += [number for batch in loader for number in batch.tolist()]
    assert sorted(seen) == list(range(96))


def test_two_real_ranks_finish_together(tmp_path, torchrun):
    ranks = torchrun(
        Path(__file__).with_name("record_ranks.py"), numbers(tmp_path, 129), numbers(tmp_path, 128)
    )
    assert sorted(ranks[0]["plain"] + ranks[1]["plain"]) == list(range(129))
    assert sorted(ranks[0]["accelerate"] + ranks[1]["accelerate"]) == list(range(128))
