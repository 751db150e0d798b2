"""Where a dataset is running: which rank, which worker, and under what loader.

Neither PyTorch nor Accelerate tells a dataset how it is being batched or sharded, and a wrong guess
repeats or loses rows. So we look at who is calling. A forked worker still has its parent's frames.
That leans on names inside both libraries, so two checks refuse a release in which those have changed.
"""

import inspect
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from types import FrameType

import torch.distributed
from torch.utils.data import DataLoader, IterableDataset

FETCHER = "torch.utils.data._utils.fetch"
ACCELERATE = "accelerate.data_loader"


def _callers(module: str) -> Iterator[FrameType]:
    frame = inspect.currentframe()
    while frame:
        if frame.f_globals.get("__name__") == module:
            yield frame
        frame = frame.f_back


def loader_batch_size() -> int:
    """How many items the `DataLoader` that is fetching right now puts in a batch."""
    for frame in _callers(FETCHER):
        if isinstance(indices := frame.f_locals.get("possibly_batched_index"), list):
            return len(indices)
    return 1


class _Probe(IterableDataset[int]):
    def __iter__(self) -> Iterator[int]:
        yield loader_batch_size()


@cache
def check_loader_batch_size() -> None:
    """Tries `loader_batch_size` on a real loader, which leaves the user's random state alone."""
    if list(DataLoader(_Probe(), batch_size=3, collate_fn=list, generator=torch.Generator())) != [[3]]:
        raise RuntimeError(
            f"seqmill cannot see a loader's batch size in PyTorch {torch.__version__}: "
            "give the dataset a batch_size, and the loader batch_size=None"
        )


def _check_accelerate() -> None:
    """Makes sure that the loops which would call us are where, and what, we take them to be."""
    if "accelerate" not in sys.modules:
        return
    for name in "BatchSamplerShard", "IterableDatasetShard", "DataLoaderShard", "DataLoaderDispatcher":
        try:
            loader = getattr(sys.modules[ACCELERATE], name)
            known = (loader.__iter__.__module__, loader.__iter__.__qualname__) == (
                ACCELERATE,
                f"{name}.__iter__",
            )
            known &= name == "DataLoaderShard" or "split_batches" in loader.__init__.__code__.co_names
        except (KeyError, AttributeError):
            known = False
        if not known:
            raise RuntimeError(
                "seqmill cannot tell whether this release of Accelerate deals out the batches: "
                "pass rank and world_size, or rank=0 and world_size=1 for a loader that it prepares"
            )


def accelerate_is_starting_a_pass() -> bool:
    """Whether Accelerate, and not the user, is the one who sets the epoch."""
    return any(frame.f_code.co_name == "__iter__" for frame in _callers(ACCELERATE))


@dataclass(frozen=True)
class Place:
    """A rank among `world_size`."""

    rank: int = 0
    world_size: int = 1
    # Accelerate deals the batches to the ranks itself, so it must get those of all of them.
    serves_all: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.rank < self.world_size:
            raise ValueError(f"there is no rank {self.rank} of {self.world_size}: ranks count from 0")

    def check_seed(self, seeded: bool) -> None:
        if self.world_size > 1 and not seeded:
            raise ValueError("a job of several ranks needs a seed, so that all draw from the same data")

    @staticmethod
    def given(rank: int | None, world_size: int | None) -> "Place | None":
        if rank is None and world_size is None:
            return None
        if rank is None or world_size is None:
            raise ValueError("give both rank and world_size, or neither")
        return Place(rank, world_size)

    @staticmethod
    def here() -> "Place":
        """From the process group, or else from what `torchrun` put in the environment."""
        if torch.distributed.is_available() and torch.distributed.is_initialized():
            place = Place(torch.distributed.get_rank(), torch.distributed.get_world_size())
        else:
            place = Place(int(os.environ.get("RANK", "0")), int(os.environ.get("WORLD_SIZE", "1")))
        if place.world_size > 1:
            _check_accelerate()
        for frame in _callers(ACCELERATE):
            if getattr(frame.f_locals.get("self"), "split_batches", False):
                # Each batch is cut up among the ranks, which thus act as one.
                return Place()
            place = replace(place, serves_all=True)
        return place


def accelerate_cuts_each_worker() -> bool:
    """Whether Accelerate picks this rank's rows from each worker's stream, not from the loader's."""
    return any(frame.f_code.co_qualname.startswith("IterableDatasetShard.") for frame in _callers(ACCELERATE))
