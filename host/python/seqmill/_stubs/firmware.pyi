from os import PathLike
from typing import Literal

from .._native import Task

__all__ = ["checksum", "export"]

def export(
    task: Task,
    path: str | PathLike[str] | None = None,
    *,
    language: Literal["rust", "c"] | None = None,
    name: str | None = None,
) -> str: ...
def checksum(task: Task, size: int, start: int = 0) -> int: ...
