"""Shuffles of files that may be larger than memory."""

import os
from collections.abc import Iterable, Iterator
from typing import Any, Literal

from ._native import CountedFiles, RecordReader, random_seed

__all__ = ["Shuffle"]

Path = str | os.PathLike[str]


class Shuffle:
    """The records of files of lines, in the orders of `seqmill shuffle`.

    A record is `bytes`, and ends in its newline. The files are counted once, here; a pickled copy
    does not count them again. The keywords are the command's options.

    Args:
        seed: Without one, the fair order draws one and keeps it in `seed`.
        window: The memory to use, such as `"512MiB"` (default 1 GiB), or `"none"` to keep the order.
            In the cntk order, such as `"128chunks"` or `"100000samples"`.
        header: Whether each file begins with a header. By default, CSV does.
        csv: Whether quoted line breaks stay inside their records. By default, in `.csv` files.
        index: A file in which to save the counting pass, or from which to reuse it.
        samples: In the cntk order, the JSON list whose items are a record's samples.
        chunk_size: In the cntk order, the most bytes in a chunk.
    """

    def __init__(
        self,
        files: Path | Iterable[Path],
        seed: int | None = None,
        *,
        window: str | int | None = None,
        order: Literal["fair", "cntk"] = "fair",
        header: bool | None = None,
        csv: bool | None = None,
        index: Path | None = None,
        samples: str | None = None,
        chunk_size: str | int | None = None,
        threads: int | None = None,
    ) -> None:
        if isinstance(files, set | frozenset):
            raise TypeError("a set has another order in each process; sort the files")
        self.files = [
            os.path.abspath(file) for file in ([files] if isinstance(files, str | os.PathLike) else files)
        ]
        if not self.files:
            raise ValueError("there are no files to shuffle")
        if seed is not None and not 0 <= seed < 2**64:
            raise ValueError(f"seed must be from 0 to 2^64 - 1, not {seed}")
        sizes = {"window": window, "chunk_size": chunk_size}
        self._settings: dict[str, Any] = {
            name: None if size is None else str(size) for name, size in sizes.items()
        }
        self._settings |= {"order": order, "header": header, "csv": csv, "index": index, "samples": samples}
        self._threads = threads
        self._counted = CountedFiles(self.files, self._settings, threads, None)
        self.seeded = seed is not None or not self._counted.order().startswith("fair")
        self.seed = int(seed or 0) if self.seeded else random_seed()

    @property
    def header(self) -> bytes | None:
        """The header that the files share, which is not among the records."""
        return self._counted.header()

    @property
    def identity(self) -> dict[str, Any]:
        """All that the order depends on besides the epoch. The files count by their bytes, not their names."""
        files, order = f"{self._counted.fingerprint():016x}", self._counted.order()
        return {"files": files, "order": order, "samples": self._settings["samples"], "seed": self.seed}

    def records(self, epoch: int = 0, *, start: int = 0, shard: tuple[int, int] = (0, 1)) -> Iterator[bytes]:
        """An epoch from position `start` on. Shard `(k, n)` has the positions that are `k` mod `n`."""
        return self._reader(epoch, start, shard)

    def write(self, output: Path, epoch: int = 0, *, start: int = 0, shard: tuple[int, int] = (0, 1)) -> None:
        """Writes the header and `records` to a file, which appears whole or not at all."""
        self._reader(epoch, start, shard).write(output, self.header or b"")

    def __len__(self) -> int:
        return len(self._counted)

    def __iter__(self) -> Iterator[bytes]:
        return self.records()

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_counted": self._counted.index()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._counted = CountedFiles(self.files, self._settings, self._threads, state["_counted"])

    def _reader(
        self, epoch: int, start: int, shard: tuple[int, int], turns: tuple[int, int] | None = None
    ) -> RecordReader:
        index, count = shard
        if count > 1 and not self.seeded:
            raise ValueError("shards need a seed, so that all draw from the same order")
        return self._counted.reader(self.seed, epoch, start, (index, count), turns)
