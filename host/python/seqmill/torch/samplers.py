"""Samplers for a `DataLoader`. Rank `k` of `n` takes the draws whose index mod `n` is `k`."""

import math
from collections.abc import Iterator
from itertools import chain
from typing import TypeVar

from numpy.typing import ArrayLike
from torch.utils.data import Sampler

from .. import sampling
from ._place import Place

__all__ = ["BalancedSampler", "ClassBatchSampler", "WeightedSampler"]

Item = TypeVar("Item")
# Indices are drawn about this many at a time.
BLOCK = 1 << 14


class _EpochSampler(Sampler[Item]):
    def __init__(
        self,
        source: sampling.WeightedSampler | sampling.ClassBatches,
        width: int,
        size: int,
        seeded: bool,
        place: Place | None,
    ) -> None:
        if size < 0:
            raise ValueError(f"an epoch cannot have {size} draws")
        self._source, self._width, self._size = source, width, size
        self._seeded, self._given_place = seeded, place
        self.seed, self.epoch, self._start = source.seed, 0, 0
        self._share()

    def set_epoch(self, epoch: int, start: int = 0) -> None:
        """Sets the epoch of the next pass. Without this, each pass takes the next epoch.

        To resume, give as `start` the number of draws that all ranks together have used.
        """
        self.epoch, self._start = epoch, start

    def _share(self) -> range:
        """This rank's draws. The epoch is rounded up to give all ranks as many, so that none hangs."""
        place = self._given_place or Place.here()
        place.check_seed(self._seeded)
        end = self._start + -((self._start - self._size) // place.world_size) * place.world_size
        return (
            range(self._start, end)
            if place.serves_all
            else range(self._start + place.rank, end, place.world_size)
        )

    def __len__(self) -> int:
        return len(self._share())

    def __iter__(self) -> Iterator[Item]:
        return chain.from_iterable(self._blocks())

    def _blocks(self) -> Iterator[list[Item]]:
        # A generator, since a loader may make an iterator that it never uses.
        draws, epoch, count = self._share(), self.epoch, max(BLOCK // self._width, 1)
        self.set_epoch(epoch + 1)
        for first in range(0, len(draws), count):
            block = draws[first : first + count]
            yield self._source.draw(len(block), block.start, epoch, step=block.step).tolist()


class WeightedSampler(_EpochSampler[int]):
    """Indices in proportion to `weights`, with replacement, for `DataLoader(sampler=...)`.

    Args:
        num_samples: The draws in an epoch, over all ranks. By default, one for each weight.
        rank, world_size: This process's share, if not that of `torch.distributed` or `torchrun`.
    """

    def __init__(
        self,
        weights: ArrayLike,
        num_samples: int | None = None,
        seed: int | None = None,
        *,
        rank: int | None = None,
        world_size: int | None = None,
    ) -> None:
        source = sampling.WeightedSampler(weights, seed)
        size = len(source) if num_samples is None else num_samples
        super().__init__(source, 1, size, seed is not None, Place.given(rank, world_size))


class BalancedSampler(WeightedSampler):
    """A `WeightedSampler` over `seqmill.balanced_weights(classes, groups, temperature=temperature)`."""

    def __init__(
        self,
        classes: ArrayLike,
        groups: ArrayLike | None = None,
        *,
        temperature: float = math.inf,
        num_samples: int | None = None,
        seed: int | None = None,
        rank: int | None = None,
        world_size: int | None = None,
    ) -> None:
        weights = sampling.balanced_weights(classes, groups, temperature=temperature)
        super().__init__(weights, num_samples, seed, rank=rank, world_size=world_size)


class ClassBatchSampler(_EpochSampler[list[int]]):
    """Batches of `per_class` examples of `classes_per_batch` classes, for `DataLoader(batch_sampler=...)`.

    Args:
        num_batches: The batches in an epoch, over all ranks. By default, enough to hold every example.
        rank, world_size: This process's share, if not that of `torch.distributed` or `torchrun`.
    """

    def __init__(
        self,
        classes: ArrayLike,
        classes_per_batch: int,
        per_class: int,
        num_batches: int | None = None,
        seed: int | None = None,
        *,
        rank: int | None = None,
        world_size: int | None = None,
    ) -> None:
        source = sampling.ClassBatches(classes, classes_per_batch, per_class, seed)
        self.batch_size = classes_per_batch * per_class
        size = -(-len(source) // self.batch_size) if num_batches is None else num_batches
        super().__init__(source, self.batch_size, size, seed is not None, Place.given(rank, world_size))
