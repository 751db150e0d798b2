"""The faults that users report of other loaders."""

import multiprocessing
import pickle
from itertools import islice
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.utils.data import DataLoader
from torchdata.stateful_dataloader import StatefulDataLoader

from seqmill import Task
from seqmill.torch import TaskDataset, _place

pytestmark = pytest.mark.filterwarnings("ignore:This DataLoader will create", "ignore:'set_vital'")

# One token of so many names its example.
TASK = Task("cyclic", n_actions=2**31, length=1, seed=0)


def examples(start, end, epoch=0):
    return TASK.batch(end - start, start, epoch=epoch)["input_ids"].ravel().tolist()


def batches(loader):
    return [batch["input_ids"].ravel().tolist() for batch in loader]


def flat(lists):
    return [item for items in lists for item in items]


def batched(size=50, workers=0, **options):
    return DataLoader(TaskDataset(TASK, 8, size), batch_size=None, num_workers=workers, **options)


def row_by_row(size=50, workers=0, **options):
    return DataLoader(TaskDataset(TASK, size=size), batch_size=8, num_workers=workers, **options)


@pytest.mark.parametrize("make", [batched, row_by_row])
@pytest.mark.parametrize("workers", [0, 1, 3, 9])
def test_batches_do_not_depend_on_the_workers(make, workers):
    assert batches(make(workers=workers)) == [
        examples(start, min(start + 8, 50)) for start in range(0, 50, 8)
    ]
    assert flat(batches(islice(make(None, workers), 20))) == examples(0, 160)
    assert len(make()) == 7


@pytest.mark.parametrize(("make", "context"), [(batched, "fork"), (row_by_row, "fork"), (batched, "spawn")])
def test_set_epoch_and_checkpoints_reach_persistent_workers(make, context):
    loader = make(workers=2, persistent_workers=True, multiprocessing_context=context)
    for epoch in [0, 3]:
        loader.dataset.set_epoch(epoch)
        assert flat(batches(loader)) == examples(0, 50, epoch)
    assert examples(0, 50, 3) != examples(0, 50)
    loader.dataset.load_state_dict(loader.dataset.state_dict(batches=2))
    assert flat(batches(loader)) == examples(16, 50, 3)


@pytest.mark.parametrize("make", [batched, row_by_row])
@pytest.mark.parametrize(("before", "after"), [(0, 2), (2, 3), (3, 0)])
@pytest.mark.parametrize("taken", [0, 3, 7])
def test_a_resume_gives_exactly_the_rest_with_any_workers(make, before, after, taken):
    loader = make(workers=before)
    loader.dataset.set_epoch(2)
    seen = batches(islice(loader.dataset.track(loader), taken))
    resumed = make(workers=after)
    resumed.dataset.load_state_dict(pickle.loads(pickle.dumps(loader.dataset.state_dict())))
    resumed.dataset.set_epoch(2)
    assert flat(seen + batches(resumed)) == examples(0, 50, 2)
    assert flat(batches(resumed)) == examples(0, 50, 2)


def test_a_checkpoint_of_a_resumed_run_counts_from_its_start():
    state = None
    for start in [0, 16, 32]:
        loader = batched(None)
        if state:
            loader.dataset.load_state_dict(state)
        assert flat(batches(islice(loader, 2))) == examples(start, start + 16)
        state = loader.dataset.state_dict()


def test_a_checkpoint_is_refused_when_it_could_be_wrong():
    loader = batched(workers=2)
    next(iter(loader))
    with pytest.raises(ValueError, match="track"):
        loader.dataset.state_dict()
    with pytest.raises(ValueError, match="differs in seed"):
        TaskDataset(Task(**TASK.config | {"seed": 1}), 8).load_state_dict(loader.dataset.state_dict(1))


def test_the_first_checkpoint_format_still_loads():
    config = {
        "name": "cyclic",
        "n": 5,
        "n_actions": 2**31,
        "label_type": "state",
        "length": 1,
        "min_length": 1,
        "seed": 0,
    }
    loader = batched()
    loader.dataset.load_state_dict({"version": 1, "dataset": config, "epoch": 1, "position": 41})
    assert flat(batches(loader)) == examples(41, 50, 1)


@pytest.mark.parametrize("workers", [0, 2])
def test_torchdatas_stateful_loader_resumes(workers):
    first, second = (
        StatefulDataLoader(TaskDataset(TASK, 8, 50), batch_size=None, num_workers=workers) for _ in range(2)
    )
    seen = batches(islice(first, 3))
    second.load_state_dict(first.state_dict())
    assert flat(seen + batches(second)) == examples(0, 50)


@settings(max_examples=100, derandomize=True, database=None, deadline=None)
@given(size=st.integers(0, 60), batch_size=st.integers(1, 7), ranks=st.integers(1, 5), rows=st.booleans())
def test_ranks_get_equally_many_batches_and_every_row_once(size, batch_size, ranks, rows):
    shares = []
    for rank in range(ranks):
        dataset = TaskDataset(TASK, None if rows else batch_size, size, rank=rank, world_size=ranks)
        shares.append(batches(DataLoader(dataset, batch_size=batch_size if rows else None)))
        assert rows or len(dataset) == len(shares[-1])
    steps = flat(zip(*shares, strict=True))
    assert all(0 < len(batch) <= batch_size for batch in steps)
    assert flat(steps) == examples(0, len(flat(steps)))
    exact = not rows and batch_size > 1 and size >= ranks
    assert 0 <= len(flat(steps)) - size < (1 if exact else ranks)


def test_one_length_is_shared_by_a_step_and_varies_between_steps():
    task = Task("parity", length=40, random_length=True, seed=0)
    shares = [TaskDataset(task, 4, 400, one_length=True, rank=rank, world_size=2) for rank in range(2)]
    widths = [[batch["input_ids"].shape[1] for batch in share] for share in shares]
    assert widths[0] == widths[1]
    assert len(set(widths[0])) > 20
    assert all((batch["label_ids"] >= 0).all() for batch in shares[0])


def test_one_length_is_refused_where_it_could_not_work():
    with pytest.raises(ValueError, match="lengths to draw from"):
        TaskDataset(Task(), 8, one_length=True)
    with pytest.raises(ValueError, match="would distort"):
        TaskDataset(Task(random_length=True, split="test"), 8, one_length=True)
    assert len(list(TaskDataset(Task(min_length=8, split="test"), 8, 80, one_length=True))) == 10


def test_several_ranks_need_a_seed():
    with pytest.raises(ValueError, match="seed"):
        TaskDataset(Task(), 8, rank=0, world_size=2)


@pytest.mark.parametrize("pickled", [False, True])
def test_ranks_that_were_handed_one_dataset_each_resume_their_own_share(monkeypatch, pickled):
    dataset = TaskDataset(TASK, 8, 48)
    dataset.load_state_dict(dataset.state_dict() | {"position": 16})
    context = multiprocessing.get_context("fork")
    results = context.SimpleQueue()

    def train():
        own = pickle.loads(saved) if pickled else dataset
        results.put(batches(DataLoader(own, batch_size=None, num_workers=1)))

    saved = pickle.dumps(dataset)
    monkeypatch.setenv("WORLD_SIZE", "2")
    for rank in range(2):
        monkeypatch.setenv("RANK", str(rank))
        process = context.Process(target=train)
        process.start()
        process.join()
        assert process.exitcode == 0
        assert results.get() == [examples(start + 8 * rank, start + 8 * rank + 8) for start in (16, 32)]


def test_a_pytorch_that_hides_its_batch_size_is_refused(monkeypatch):
    monkeypatch.setattr(_place, "FETCHER", "moved")
    _place.check_loader_batch_size.cache_clear()
    with pytest.raises(RuntimeError, match="give the dataset a batch_size"):
        TaskDataset(TASK)
    assert batches(batched(8)) == [examples(0, 8)]


def test_an_accelerate_that_has_changed_is_refused(monkeypatch):
    loaders = pytest.importorskip("accelerate.data_loader")
    monkeypatch.setenv("WORLD_SIZE", "2")
    TaskDataset(TASK, 8)
    monkeypatch.setattr(loaders.IterableDatasetShard, "__iter__", lambda self: iter(self.dataset))
    with pytest.raises(RuntimeError, match="pass rank and world_size"):
        TaskDataset(TASK, 8)
    TaskDataset(TASK, 8, rank=0, world_size=1)


@pytest.fixture(scope="module")
def ranks(torchrun):
    return torchrun(Path(__file__).with_name("task_ranks.py"))


@pytest.mark.parametrize("case", ["plain", "resumed", "accelerate", "accelerate_rows", "accelerate_sharded"])
def test_two_real_ranks_get_every_row_once(ranks, case):
    size = 65 if case in ("plain", "resumed") else 64
    assert flat(flat(zip(ranks[0][case], ranks[1][case], strict=True))) == examples(0, size)


def test_accelerate_moves_on_from_a_loaded_epoch(ranks):
    steps = zip(ranks[0]["accelerate_resumed"], ranks[1]["accelerate_resumed"], strict=True)
    assert flat(flat(steps)) == examples(16, 64, 5) + examples(0, 64, 6)
    assert ranks[0]["accelerate_length"] == 4
