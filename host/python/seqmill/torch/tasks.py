"""An automaton task as a PyTorch dataset."""

from collections.abc import Iterator
from typing import Any

import torch

from .._native import Task
from ._place import Place
from ._resumable import Plan, ResumableDataset


class TaskDataset(ResumableDataset):
    """Batches of a task, as dictionaries of tensors, for `DataLoader(dataset, batch_size=None)`.

    With `batch_size=None` it gives padded rows, for a loader that does the batching. Either way
    each example goes to one rank, once, and the batches do not depend on the number of workers.

    Args:
        size: The examples in an epoch, over all ranks. With none the dataset is endless.
        one_length: Draw one length for each step, so that no batch has padding.
        rank, world_size: This process's share, if not that of `torch.distributed` or `torchrun`.
        options: Further keywords of `Task.batch`, such as `begin_token` or `layout`.
    """

    def __init__(
        self,
        task: Task,
        batch_size: int | None = None,
        size: int | None = None,
        *,
        one_length: bool = False,
        rank: int | None = None,
        world_size: int | None = None,
        **options: Any,
    ) -> None:
        super().__init__(batch_size, Place.given(rank, world_size), task.seeded)
        if size is not None and not 0 <= size <= (2**62 if task.size is None else task.size):
            raise ValueError(f"size must be from 0 to {task.size or '2^62'}, not {size}")
        if reserved := options.keys() & {"start", "indices", "epoch", "out"}:
            raise ValueError(f"the dataset sets {', '.join(sorted(reserved))} itself")
        self.task, self.one_length, self.options = task, one_length, options
        self.size = task.size if size is None else size
        self._move_to(task.config["epoch"], 0)
        # Bad options are reported here, and not later by a worker.
        task.batch(0, one_length=one_length, **options)
        if one_length:
            self._check_lengths(task.config | options)

    def _check_lengths(self, config: dict[str, Any]) -> None:
        shortest = config["min_length"]
        if shortest == config["length"]:
            raise ValueError("one_length needs lengths to draw from: give min_length or random_length")
        if "split" in config:
            # A whole batch of the shortest length must be able to come from the split.
            self.task.batch(0, length=shortest, min_length=shortest)

    def _size(self) -> int | None:
        return self.size

    def _identity(self) -> dict[str, Any]:
        return {key: value for key, value in self.task.config.items() if key != "epoch"}

    def _read(
        self, epoch: int, place: Place, plan: Plan, batches: Iterator[tuple[int, range]]
    ) -> Iterator[Any]:
        for step_start, rows in batches:
            # A finite task has nothing past its end to fill the last step with, so it starts over.
            start = rows.start % self.task.size if self.task.size else rows.start
            one_length = step_start if self.one_length else False
            arrays = self.task.batch(len(rows), start, epoch=epoch, one_length=one_length, **self.options)
            batch = {key: torch.from_numpy(array) for key, array in arrays.items()}
            if self.batch_size:
                yield batch
            else:
                yield from (dict(zip(batch, row, strict=True)) for row in zip(*batch.values(), strict=True))
