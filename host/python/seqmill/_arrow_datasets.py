"""Hugging Face datasets of a task's examples. Importing this needs the `datasets` package."""

import hashlib
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import Any

import datasets
import numpy as np
import pyarrow as pa
from datasets.distributed import split_dataset_by_node

from ._native import Task

FEATURES = datasets.Features(
    {name: datasets.List(datasets.Value("int32")) for name in ("input_ids", "label_ids")}
)
SCHEMA = FEATURES.arrow_schema
# A list array counts its values in 32 bits.
CHUNK_TOKENS = 1 << 30
STREAM_TOKENS = 1 << 16
# Datasets in memory do without it.
_Base: Any = getattr(datasets.iterable_dataset, "_BaseExamplesIterable", object)


def in_memory(task: Task, size: int) -> Any:
    batch = task.batch(size, dtype="int32", threads=None)
    step = max(CHUNK_TOKENS // task.width, 1)
    parts = (
        {key: array[row : row + step] for key, array in batch.items()} for row in range(0, max(size, 1), step)
    )
    # `map` finds its cached results by the fingerprint, so that names the whole configuration.
    fingerprint = hashlib.sha256(f"{task!r} {size}".encode()).hexdigest()[:16]
    table = pa.concat_tables(map(_table, parts))
    return datasets.Dataset(table, fingerprint=fingerprint)


def streamed(task: Task, size: int | None) -> Any:
    _check_streams()
    return _streamed(task, size)


def _streamed(task: Task, size: int | None) -> Any:
    return datasets.IterableDataset(_Stream(task, size), datasets.DatasetInfo(features=FEATURES))


@cache
def _check_streams() -> None:
    """`_Stream` builds on a private class, so a tiny one must prove that this release shares and resumes it."""
    task = Task("parity", length=32, seed=0)
    rows = task.batch(6)["input_ids"].tolist()
    refusal = RuntimeError(
        f"seqmill cannot stream through datasets {datasets.__version__}: "
        "give a size without streaming, or use seqmill.torch.TaskDataset"
    )
    try:
        begun, resumed = (split_dataset_by_node(_streamed(task, 6), 1, 2) for _ in range(2))
        seen = [next(iter(begun))]
        resumed.load_state_dict(begun.state_dict())
        seen += islice(resumed, 6)
    except Exception as cause:
        raise refusal from cause
    if [row["input_ids"] for row in seen] != rows[1::2]:
        raise refusal


def _table(batch: dict[str, Any]) -> Any:
    lengths, width = batch["lengths"], batch["input_ids"].shape[1]
    offsets = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
    kept = slice(None) if (lengths == width).all() else (np.arange(width) < lengths[:, None]).ravel()
    columns = [pa.ListArray.from_arrays(offsets, batch[name].ravel()[kept]) for name in FEATURES]
    return pa.table(columns, schema=SCHEMA)


class _Stream(_Base):  # type: ignore[misc]
    """The examples `first`, `first + step`, ...

    `from_generator` would read a worker's shards one after another, and an endless first one would
    starve the rest. Here a share of the stream is again one stream, with a larger step.
    """

    _state_dict: dict[str, Any] | None

    def __init__(self, task: Task, size: int | None, first: int = 0, step: int = 1) -> None:
        super().__init__()
        self.task, self.size, self.first, self.step = task, size, first, step

    @property
    def num_shards(self) -> int:
        # Any number of shares is possible. This one is divisible by the usual numbers of ranks.
        return 2**10 * 3**2 * 5

    @property
    def is_typed(self) -> bool:
        return True

    @property
    def features(self) -> Any:
        return FEATURES

    @property
    def iter_arrow(self) -> Callable[[], Iterator[tuple[int, Any]]]:
        return self._tables

    @property
    def sleep_on_threads_shutdown(self) -> bool:
        return False

    def _init_state_dict(self) -> dict[str, Any]:
        self._state_dict = {"rows": 0, "type": "seqmill"}
        return self._state_dict

    @property
    def _state(self) -> dict[str, Any]:
        return self._state_dict or {"rows": 0}

    def _batches(self) -> Iterator[tuple[range, dict[str, Any]]]:
        """The caller counts the rows that it hands on."""
        rows, done = max(STREAM_TOKENS // self.task.width, 1), self._state["rows"]
        indices = range(self.first, 2**63 - 1 if self.size is None else self.size, self.step)
        while part := indices[done : done + rows]:
            done += rows
            yield part, self.task.batch(indices=part, dtype="int32")

    def _tables(self) -> Iterator[tuple[int, Any]]:
        state = self._state
        for indices, batch in self._batches():
            state["rows"] += len(indices)
            yield indices[0], _table(batch)

    def __iter__(self) -> Iterator[tuple[int, dict[str, Any]]]:
        state = self._state
        for indices, batch in self._batches():
            rows = zip(
                indices, batch["lengths"].tolist(), batch["input_ids"], batch["label_ids"], strict=True
            )
            for index, length, tokens, labels in rows:
                state["rows"] += 1
                yield index, {"input_ids": tokens[:length].tolist(), "label_ids": labels[:length].tolist()}

    def shard_data_sources(self, num_shards: int, index: int, contiguous: bool = True) -> "_Stream":
        return _Stream(self.task, self.size, self.first + index * self.step, self.step * num_shards)

    def shuffle_data_sources(self, generator: np.random.Generator) -> "_Stream":
        # The examples are independent draws, so they are in random order already.
        return self.shard_data_sources(1, 0)

    def reshard_data_sources(self) -> "_Stream":
        return self.shard_data_sources(1, 0)
