"""Where a dataset is running: which rank, which worker, and under what loader.

Neither PyTorch nor Accelerate tells a dataset how it is being batched or sharded, and a wrong guess
repeats or loses rows. So we look at who is calling. A forked worker still has its parent's frames.
"""

import inspect
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from types import FrameType

import torch.distributed


def _callers(module: str) -> Iterator[FrameType]:
    frame = inspect.currentframe()
    while frame:
        if frame.f_globals.get("__name__") == module:
            yield frame
        frame = frame.f_back


def loader_batch_size() -> int:
    """How many items the `DataLoader` that is fetching right now puts in a batch."""
    for frame in _callers("torch.utils.data._utils.fetch"):
        if isinstance(indices := frame.f_locals.get("possibly_batched_index"), list):
            return len(indices)
    return 1


def accelerate_is_starting_a_pass() -> bool:
    """Whether Accelerate, and not the user, is the one who sets the epoch."""
    return any(frame.f_code.co_name == "__iter__" for frame in _callers("accelerate.data_loader"))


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
        for frame in _callers("accelerate.data_loader"):
            if getattr(frame.f_locals.get("self"), "split_batches", False):
                # Each batch is cut up among the ranks, which thus act as one.
                return Place()
            place = replace(place, serves_all=True)
        return place


def accelerate_cuts_each_worker() -> bool:
    """Whether Accelerate picks this rank's rows from each worker's stream, not from the loader's."""
    return any(
        frame.f_code.co_qualname.startswith("IterableDatasetShard.")
        for frame in _callers("accelerate.data_loader")
    )
