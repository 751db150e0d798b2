"""Datasets as a training loop sees them. Each peer goes through the same loader or library."""

import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import datasets as hugging_face
import numpy as np
import pyarrow as pa
import torch
from torch.utils.data import DataLoader, IterableDataset

import seqmill
from generating import s5_batch
from shuffling import shuffled_list, write_lines
from timing import Row, best_seconds, compared, fill_seconds

COLUMNS = ["input_ids", "label_ids"]
Epoch = Callable[[], Iterable[Any]]


class Generated(IterableDataset[Any]):
    def __init__(self, epoch: Epoch) -> None:
        self.epoch = epoch

    def __iter__(self) -> Iterator[Any]:
        return iter(self.epoch())


def row(job: str, ours: Epoch, peer: str, theirs: Epoch, size: int) -> Row:
    seconds = [best_seconds(partial(exhaust, epoch)) for epoch in (ours, theirs)]
    return compared(job, "Python", seconds[0], (peer, seconds[1]), fill_seconds(size))


def exhaust(epoch: Epoch) -> None:
    deque(epoch(), maxlen=0)


def numba_batches(rows: int, length: int, size: int) -> Iterator[dict[str, torch.Tensor]]:
    worker = torch.utils.data.get_worker_info()
    for _ in range(size // rows // (worker.num_workers if worker else 1)):
        tokens, labels = map(torch.from_numpy, s5_batch((rows, length), "int64"))
        yield {"input_ids": tokens, "label_ids": labels, "lengths": torch.full((rows,), length)}


def numba_rows(rows: int, length: int, size: int) -> Iterator[dict[str, torch.Tensor]]:
    for batch in numba_batches(rows, length, size):
        yield from (dict(zip(batch, row, strict=True)) for row in zip(*batch.values(), strict=True))


def task_row(rows: int, length: int, size: int, workers: int = 0, single: bool = False) -> Row:
    task = seqmill.Task("symmetric", length=length, seed=0)
    loader = partial(DataLoader, batch_size=rows if single else None, num_workers=workers)
    ours = seqmill.torch.TaskDataset(task, None if single else rows, size)
    theirs = Generated(partial(numba_rows if single else numba_batches, rows, length, size))
    job = f"`TaskDataset`, {size // rows:,} batches of {rows} × {length}"
    job += ", batched by the loader" if single else f", {workers} workers" if workers else ""
    return row(job, partial(loader, ours), "a numba loop", partial(loader, theirs), 16 * size * length)


def record_row(job: str, path: Path, workers: int = 0) -> Row:
    def batches() -> Iterator[list[bytes]]:
        records, worker = list(shuffled_list(path)), torch.utils.data.get_worker_info()
        starts = range(256 * (worker.id if worker else 0), len(records), 256 * max(workers, 1))
        return (records[start : start + 256] for start in starts)

    loader = partial(DataLoader, batch_size=None, collate_fn=list, num_workers=workers)
    return row(
        f"`RecordDataset`, {job}",
        lambda: loader(seqmill.torch.RecordDataset(path, 256, seed=0)),
        "a list, shuffled by NumPy",
        lambda: loader(Generated(batches)),
        path.stat().st_size,
    )


def numba_dataset(size: int, length: int) -> Any:
    offsets = np.arange(size + 1, dtype=np.int32) * length
    lists = [pa.ListArray.from_arrays(offsets, ids.ravel()) for ids in s5_batch((size, length), "int32")]
    return hugging_face.Dataset(pa.table(lists, COLUMNS), fingerprint="peer")


def numba_examples(size: int, length: int) -> Iterator[dict[str, list[int]]]:
    for _ in range(size // 100):
        tokens, labels = (ids.tolist() for ids in s5_batch((100, length), "int32"))
        yield from (dict(zip(COLUMNS, row, strict=True)) for row in zip(tokens, labels, strict=True))


def hugging_face_rows(size: int, length: int) -> Iterator[Row]:
    config = {"name": "symmetric", "length": length, "seed": 0}
    yield row(
        f"`load_dataset`, {size:,} × {length}",
        lambda: [seqmill.load_dataset(config | {"size": size})],
        "a numba loop into PyArrow",
        lambda: [numba_dataset(size, length)],
        8 * size * length,
    )
    stream = hugging_face.IterableDataset.from_generator(
        numba_examples, gen_kwargs={"size": 5000, "length": length}
    )
    yield row(
        f"`load_dataset`, streaming 5,000 × {length}",
        lambda: seqmill.load_dataset(config | {"size": 5000}, streaming=True),
        "a numba loop in `from_generator`",
        lambda: stream,
        8 * 5000 * length,
    )


def datasets() -> Iterator[Row]:
    torch.set_num_threads(1)
    yield task_row(256, 512, 51_200)
    yield task_row(256, 512, 51_200, workers=2)
    yield task_row(256, 512, 5120, single=True)
    yield task_row(32, 20, 32_000)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input")
        yield record_row("1 M lines", write_lines(path, 1_000_000))
        yield record_row("1 M lines, 2 workers", path, 2)
        yield record_row("1 M lines of 1 to 5 bytes", write_lines(path, 1_000_000, 1, 5))
    yield from hugging_face_rows(1000, 20)
    yield from hugging_face_rows(100_000, 512)
