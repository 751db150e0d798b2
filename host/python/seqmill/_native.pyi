from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal, Self, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._stubs.firmware import *
from ._stubs.mask import *
from ._stubs.sampling import *
from ._stubs.shuffle import *
from ._stubs.text import *

__version__: str

def run_command(arguments: Sequence[str]) -> int: ...
def random_seed() -> int: ...
def tasks() -> dict[str, dict[str, Any]]: ...
def inspect(task: Task, graph: str | PathLike[str] | None = None) -> dict[str, Any]: ...
def score(
    task: Task,
    predictions: ArrayLike,
    input_ids: ArrayLike | None = None,
    lengths: ArrayLike | None = None,
    *,
    indices: Sequence[int] | NDArray[np.integer] | None = None,
    plot: str | PathLike[str] | None = None,
) -> dict[str, Any]: ...

class Task:
    def __new__(cls, name: str = "parity", **options: Any) -> Self: ...
    def batch(
        self,
        size: int | None = None,
        start: int = 0,
        dtype: Any = "int64",
        threads: int | None = 1,
        *,
        indices: Sequence[int] | NDArray[np.integer] | None = None,
        length: int | None = None,
        min_length: int | None = None,
        one_length: bool | int = False,
        epoch: int | None = None,
        begin_token: int | None = None,
        pad_id: int = 0,
        attention_mask: bool = False,
        last_label: bool = False,
        layout: Literal["plain", "hf"] = "plain",
        out: dict[str, Any] | None = None,
    ) -> dict[str, NDArray[Any]]: ...
    def __getitem__(self, index: SupportsIndex, /) -> dict[str, NDArray[np.int64]]: ...
    def __len__(self) -> int: ...
    def label(self, input_ids: ArrayLike, lengths: ArrayLike | None = None) -> Any: ...
    def write(
        self,
        path: str | PathLike[str],
        size: int | None = None,
        *,
        start: int = 0,
        shard: tuple[int, int] | None = None,
        format: str | None = None,
        dtype: Any = "int32",
        threads: int | None = None,
    ) -> None: ...
    @property
    def n_tokens(self) -> int: ...
    @property
    def n_labels(self) -> int: ...
    @property
    def width(self) -> int: ...
    @property
    def seed(self) -> int: ...
    @property
    def seeded(self) -> bool: ...
    @property
    def size(self) -> int | None: ...
    @property
    def config(self) -> dict[str, Any]: ...
