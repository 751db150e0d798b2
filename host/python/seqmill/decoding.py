"""Delimited text with base64 columns."""

import os
import warnings
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ._native import Cleaner, Decoder, decode_base64, read_until, split_fields

__all__ = ["Base64Table", "Cleaner", "decode_base64", "read_until", "split_fields"]


class Base64Table:
    """A file of delimited text with base64 columns, read as `seqmill decode` reads it.

    Iterating gives a dictionary for each row, with `bytes` or a NumPy array for each base64 column.
    A column is a name, or a number from 1. The keywords are the command's options.

    Args:
        base64: The columns to decode, each `COLUMN[:DTYPE]`, such as `"image"` or `"2:float32"`.
        label: A column that must hold unsigned decimal numbers, below `classes` if that is given.
        max_errors: How many bad records to drop, each with a warning, before one is a `ValueError`.
        delimiter: The bytes that separate fields. By default, the first line tells.
        header: Whether the first line names the columns.
        names: Names for all the columns.
    """

    def __init__(
        self,
        file: str | os.PathLike[str],
        base64: str | int | Sequence[str | int],
        *,
        label: str | int | None = None,
        classes: int | None = None,
        max_errors: int = 0,
        delimiter: str | bytes | None = None,
        header: bool | None = None,
        names: Sequence[str] | None = None,
    ) -> None:
        self.file, self.classes, self.max_errors = file, classes, max_errors
        self._settings = {
            "base64": [str(column) for column in ([base64] if isinstance(base64, str | int) else base64)],
            "label": None if label is None else str(label),
            "delimiter": delimiter.encode() if isinstance(delimiter, str) else delimiter,
            "header": header,
            "names": names,
        }

    def write(self, output: str | os.PathLike[str]) -> int:
        """Writes a `.parquet` or `.jsonl` file, whole or not at all, and returns its number of rows."""
        return self._open().write(output)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for batch in iter(self._open().next_batch, None):
            columns = {name: cells if isinstance(cells, list) else _arrays(*cells) for name, cells in batch}
            yield from (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))

    def _open(self) -> Decoder:
        return Decoder(self.file, self._settings, self.classes, self.max_errors, _report)


def _arrays(dtype: str, data: bytearray, bounds: list[int]) -> list[Any]:
    values = np.frombuffer(data, dtype)
    return [values[start:end] for start, end in pairwise(bounds)]


def _report(message: str) -> None:
    warnings.warn(f"dropped {message}", stacklevel=3)
