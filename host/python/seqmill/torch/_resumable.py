"""Epochs and checkpoints for a dataset whose items have positions."""

import os
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import torch
from torch.utils.data import IterableDataset, get_worker_info

from ._place import (
    Place,
    accelerate_cuts_each_worker,
    accelerate_is_starting_a_pass,
    check_loader_batch_size,
    loader_batch_size,
)

Item = TypeVar("Item")
CHECKPOINT_VERSION = 1

_datasets: WeakValueDictionary[int, "ResumableDataset"] = WeakValueDictionary()
if hasattr(os, "register_at_fork"):
    # A rank must have its own memory by the time its workers inherit it.
    os.register_at_fork(before=lambda: [dataset._own_shared() for dataset in list(_datasets.values())])


class Shared:
    """An integer attribute in shared memory. A plain one would never reach persistent workers."""

    COUNT = 8

    def __init__(self, slot: int) -> None:
        self.slot = slot

    def __get__(self, dataset: "ResumableDataset", owner: type) -> int:
        return int(dataset._own_shared()[self.slot])

    def __set__(self, dataset: "ResumableDataset", value: int) -> None:
        dataset._own_shared()[self.slot] = value


@dataclass(frozen=True)
class Plan:
    """Cuts the positions from `start` to `end` into steps, in each of which every rank has a batch."""

    start: int
    end: int | None
    batch_size: int
    ranks: int
    # Whether the last step may borrow from the one before, so that it has something for every rank.
    borrows: bool

    @property
    def steps(self) -> int | None:
        return (
            None if self.end is None else -(-max(self.end - self.start, 0) // (self.batch_size * self.ranks))
        )

    def position(self, step: int) -> int:
        """Where a step begins."""
        position = self.start + step * self.batch_size * self.ranks
        if self.end is None:
            return position
        if position >= self.end:
            return self.end
        return (
            min(position, self.end - self.ranks)
            if self.borrows and step > 0 and self.batch_size > 1
            else position
        )

    def batch(self, step: int, rank: int) -> range:
        """If there are fewer positions than ranks, this goes on past the end, so that no rank hangs."""
        first = self.position(step)
        size = max(self.position(step + 1) - first, self.ranks)
        return range(first - -size * rank // self.ranks, first - -size * (rank + 1) // self.ranks)


class ResumableDataset(IterableDataset[Any]):
    """Deals the positions of an epoch to ranks and workers, and remembers how far training has come."""

    _epoch = Shared(0)
    # Where a loaded checkpoint stood, and the pass that has taken it up.
    _resume_at = Shared(1)
    _resumed_by = Shared(2)
    # The plan of the latest pass, for the main process to count along.
    _pass_start = Shared(3)
    _pass_batch_size = Shared(4)
    _pass_ranks = Shared(5)
    _pass_had_workers = Shared(6)

    def __init__(self, batch_size: int | None, place: Place | None, seeded: bool) -> None:
        if batch_size is None:
            check_loader_batch_size()
        elif batch_size < 1:
            raise ValueError(f"batch_size must be at least 1, not {batch_size}")
        self.batch_size = batch_size
        self._given_place, self._seeded = place, seeded
        # The process that unpickled this, and the place of the one that pickled it.
        self._inherited: tuple[int, Place] | None = None
        self._owner = os.getpid()
        self._shared: torch.Tensor = torch.zeros(
            Shared.COUNT, dtype=torch.int64, device="cpu"
        ).share_memory_()
        self._passes = 0
        self._consumed = 0
        self._tracked = False
        self._epoch_was_set = False
        self._accelerate_offset = 0
        # For torchdata: the next batch of this worker, and the one that a checkpoint named.
        self._worker_step: int | None = None
        self._loaded_step: int | None = None
        self._place().check_seed(seeded)
        _datasets[id(self)] = self

    @abstractmethod
    def _size(self) -> int | None:
        """The number of positions in an epoch, or None if it is endless."""

    @abstractmethod
    def _identity(self) -> dict[str, Any]:
        """What a checkpoint must have been made with."""

    @abstractmethod
    def _read(
        self, epoch: int, place: Place, plan: Plan, batches: Iterator[tuple[int, range]]
    ) -> Iterator[Any]:
        """One item for each batch, or for each position if there is no batch size.

        `batches` gives the first position of the step, and the positions of the batch.
        """

    @property
    def epoch(self) -> int:
        return self._epoch

    def set_epoch(self, epoch: int) -> None:
        """Starts an epoch, also in persistent workers. Setting the current one keeps a loaded position."""
        if not accelerate_is_starting_a_pass():
            self._epoch_was_set = True
        elif self._epoch_was_set:
            # Accelerate counts its passes from 0, whatever epoch was set or loaded.
            self._accelerate_offset, self._epoch_was_set = self._epoch - epoch, False
            return
        else:
            epoch += self._accelerate_offset
        if not 0 <= epoch < 2**32:
            raise ValueError(f"epoch must be from 0 to 2^32 - 1, not {epoch}")
        if epoch != self._epoch:
            self._move_to(epoch, 0)

    def track(self, loader: Iterable[Item]) -> Iterator[Item]:
        """Goes through a loader of this dataset and counts its batches, for `state_dict`."""
        self._tracked, self._consumed = True, 0
        for batch in loader:
            self._consumed += 1
            yield batch

    def state_dict(self, batches: int | None = None) -> dict[str, Any]:
        """A small checkpoint, which any number of workers and ranks can resume from.

        Workers read ahead, so only the training loop knows how far it has come. Either go through
        the loader with `track`, or give the number of `batches` taken from it in this pass.
        """
        state = {"version": CHECKPOINT_VERSION, "dataset": self._identity(), "epoch": self._epoch}
        if get_worker_info():
            # torchdata's StatefulDataLoader asks each worker.
            return state | {"position": self._pass_start, "step": self._worker_step}
        if batches is None and self._pass_had_workers and not self._tracked:
            raise ValueError(
                "with workers, pass state_dict the number of batches, or use dataset.track(loader)"
            )
        if not self._pass_ranks:
            return state | {"position": self._resume_at}
        plan = self._plan(self._pass_start, self._pass_batch_size, self._pass_ranks)
        return state | {"position": plan.position(self._consumed if batches is None else batches)}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Makes the next pass go on where the checkpoint was made."""
        if state.get("version") != CHECKPOINT_VERSION:
            raise ValueError(f"this release of seqmill cannot read checkpoint version {state.get('version')}")
        saved, own = state["dataset"], self._identity()
        if changed := sorted(key for key in saved.keys() | own.keys() if saved.get(key) != own.get(key)):
            raise ValueError(f"the checkpoint is of other data: it differs in {', '.join(changed)}")
        self._move_to(state["epoch"], state["position"])
        self._epoch_was_set, self._loaded_step = True, state.get("step")

    def __len__(self) -> int:
        """The number of items that this rank gets in a whole epoch."""
        size, place = self._size(), self._place()
        if size is None:
            raise TypeError("the dataset is endless")
        plan = self._plan(0, self.batch_size or 1, place.world_size)
        return (plan.steps or 0) * (place.world_size if place.serves_all else 1)

    def __iter__(self) -> Iterator[Any]:
        self._worker_step, self._loaded_step = self._loaded_step, None
        self._passes += 1
        return self._items(self._epoch, self._starting_position(), self._worker_step)

    def __getstate__(self) -> dict[str, Any]:
        # A spawned worker has no process group, and none of our callers.
        self._own_shared()
        return self.__dict__ | {"_inherited": self._place()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _inherited=(os.getpid(), state["_inherited"]))
        self._shared.share_memory_()
        _datasets[id(self)] = self

    def _place(self) -> Place:
        if self._inherited and self._inherited[0] == os.getpid() and get_worker_info():
            return self._inherited[1]
        return self._given_place or Place.here()

    def _own_shared(self) -> torch.Tensor:
        """Ranks that were handed one dataset must not count in each other's memory, as workers do."""
        if self._owner != os.getpid() and not get_worker_info():
            self._owner, self._shared = os.getpid(), self._shared.clone().share_memory_()
        return self._shared

    def _plan(self, start: int, batch_size: int, ranks: int) -> Plan:
        return Plan(start, self._size(), batch_size, ranks, borrows=self.batch_size is not None)

    def _move_to(self, epoch: int, position: int) -> None:
        self._epoch, self._resume_at, self._resumed_by = epoch, position, 0
        self._pass_ranks = self._pass_had_workers = self._consumed = 0

    def _starting_position(self) -> int:
        """A checkpoint holds for one pass, which all of its workers know by the same number."""
        worker = get_worker_info()
        this_pass = hash((worker.seed - worker.id if worker else os.getpid(), self._passes)) | 1
        if not self._resumed_by:
            self._resumed_by = this_pass
        return self._resume_at if self._resumed_by == this_pass or self._size() is None else 0

    def _items(self, epoch: int, start: int, first_step: int | None) -> Iterator[Any]:
        # A generator, since the loader's batch size shows only once it fetches.
        place, worker = self._place(), get_worker_info()
        place.check_seed(self._seeded)
        plan = self._plan(start, self.batch_size or loader_batch_size(), place.world_size)
        self._pass_start, self._pass_batch_size, self._pass_ranks = start, plan.batch_size, plan.ranks
        self._pass_had_workers = worker is not None
        ranks = range(place.world_size) if place.serves_all else range(place.rank, place.rank + 1)
        # The loader takes one batch from each worker in turn.
        turn = len(ranks) if accelerate_cuts_each_worker() else 1
        worker_id, workers = (worker.id, worker.num_workers) if worker else (0, 1)

        def batches() -> Iterator[tuple[int, range]]:
            for first in count(worker_id * turn if first_step is None else first_step, workers * turn):
                for number in range(first, first + turn):
                    step, rank = divmod(number, len(ranks))
                    if plan.steps is not None and step >= plan.steps:
                        return
                    if worker:
                        self._worker_step = first + workers * turn
                    elif not self._tracked:
                        self._consumed = step + 1
                    yield plan.position(step), plan.batch(step, ranks[rank])

        if not self._tracked:
            self._consumed = 0
        yield from self._read(epoch, place, plan, batches())
