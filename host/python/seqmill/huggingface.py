"""A stand-in for `datasets.load_dataset("synthseq/automata", config=...)`."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

from ._native import Task


def load_dataset(config: Mapping[str, Any] | None = None, *, streaming: bool = False) -> Any:
    """The examples that `config` describes, with `input_ids` and `label_ids` as lists of int32.

    `config` holds `size` and the keywords of `Task`. With a size the result is a `datasets.Dataset`
    in memory, or with `streaming` a `datasets.IterableDataset`. With none, or -1, it is an endless
    iterable one. Nothing is cached on disk.
    """
    from . import _arrow_datasets

    options = dict(config or {})
    size = options.pop("size", None)
    if size is not None and (not isinstance(size, Integral) or int(size) < -1):
        raise ValueError(f"size must be a whole number, or -1 for an endless stream, not {size!r}")
    task = Task(**options)
    count = task.size if size is None or size == -1 else int(size)
    if count is None or streaming:
        return _arrow_datasets.streamed(task, count)
    return _arrow_datasets.in_memory(task, count)
