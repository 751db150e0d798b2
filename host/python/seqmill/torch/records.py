"""Shuffled files of lines as a PyTorch dataset."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from torch.utils.data import get_worker_info

from .._native import RecordReader
from ..shuffling import Path, Shuffle
from ._place import Place, accelerate_cuts_each_worker
from ._resumable import Plan, ResumableDataset

__all__ = ["RecordDataset"]


class RecordDataset(ResumableDataset):
    """Shuffled batches, as lists of records, for `DataLoader(dataset, batch_size=None)`.

    With `batch_size=None` it gives single records, for a loader that does the batching. Ranks get
    equally many batches, which do not depend on the number of workers. Each holds only its own
    share of the window.

    Args:
        transform: Applied to each record's bytes in the worker, such as `json.loads`.
        rank, world_size: This process's share, if not that of `torch.distributed` or `torchrun`.
        options: Further keywords of `seqmill.Shuffle`, such as `window` and `index`.
    """

    def __init__(
        self,
        files: Path | Iterable[Path],
        batch_size: int | None = None,
        *,
        seed: int | None = None,
        transform: Callable[[bytes], Any] | None = None,
        rank: int | None = None,
        world_size: int | None = None,
        **options: Any,
    ) -> None:
        self.shuffle, self.transform = Shuffle(files, seed, **options), transform
        self._records, self._data = len(self.shuffle), self.shuffle.identity
        super().__init__(batch_size, Place.given(rank, world_size), self.shuffle.seeded)

    def _size(self) -> int:
        return self._records

    def _identity(self) -> dict[str, Any]:
        return dict(self._data)

    def _read(
        self, epoch: int, place: Place, plan: Plan, batches: Iterator[tuple[int, range]]
    ) -> Iterator[Any]:
        turn = plan.batch_size * (plan.ranks if place.serves_all and accelerate_cuts_each_worker() else 1)
        cursor = _Cursor(self.shuffle, epoch, turn)
        for first, positions in batches:
            if not place.serves_all:
                # A rank takes every nth position of the step, not a run of them, so as to read only its lanes.
                step = -((plan.start - first) // (plan.batch_size * plan.ranks))
                end = max(plan.position(step + 1), first + plan.ranks)
                positions = range(first + (place.rank - first) % plan.ranks, end, plan.ranks)
            if positions.start >= self._records:
                # The last step has no record left for this rank, which must not be a batch short.
                positions = range(positions.start % self._records, positions.start % self._records + 1)
            records = cursor.read(positions)
            items = list(map(self.transform, records)) if self.transform else records
            if self.batch_size:
                yield items
            else:
                yield from items


class _Cursor:
    """Reads this worker's batches from one reader, for as long as they come at regular turns."""

    def __init__(self, shuffle: Shuffle, epoch: int, turn: int) -> None:
        worker = get_worker_info()
        self.shuffle, self.epoch, self.turn = shuffle, epoch, turn
        self.workers = worker.num_workers if worker else 1
        self.reader: RecordReader | None = None
        self.first = self.stride = self.taken = 0

    def read(self, positions: range) -> list[bytes]:
        turns, in_turn = divmod(self.taken, self.turn)
        expected = self.first + self.stride * (turns * self.turn * self.workers + in_turn)
        goes_on = (positions.start, positions.step) == (expected, self.stride)
        if self.reader is None or not goes_on or in_turn + len(positions) > self.turn:
            self.first, self.stride, self.taken = positions.start, positions.step, 0
            shard = (self.first % self.stride, self.stride)
            self.reader = self.shuffle._reader(self.epoch, self.first, shard, (self.turn, self.workers))
        self.taken += len(positions)
        return self.reader.take(len(positions))
