"""What the benchmarks share."""

import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parent.parent
SEQMILL = ROOT / "target/release/seqmill"

Row = dict[str, str]
"""A row of a table, by column."""


def best_seconds(run: Callable[[], object], seconds: float = 0.2, calls: int = 1) -> float:
    """The shortest time of a call, after a warm-up, over `seconds` and at least three tries of `calls` each."""
    run()
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while len(times) < 3 or time.perf_counter() < deadline:
        start = time.perf_counter()
        for _ in range(calls):
            run()
        times.append(time.perf_counter() - start)
    return min(times) / calls


def file_seconds(write: Callable[[Path], object], path: Path, tries: int = 3) -> float:
    """The shortest time to write `path`, over half a second and at least `tries` tries.

    Each try makes a new file, since replacing one flushes it.
    """
    times: list[float] = []
    deadline = time.perf_counter() + 0.5
    while len(times) < tries or time.perf_counter() < deadline:
        path.unlink(missing_ok=True)
        start = time.perf_counter()
        write(path)
        times.append(time.perf_counter() - start)
    return min(times)


def command_seconds(path: Path, *arguments: object) -> float:
    """The shortest time of `seqmill ARGUMENTS -o PATH`."""
    command = [str(SEQMILL), *map(str, arguments), "-o"]
    return file_seconds(lambda path: subprocess.run([*command, path], check=True, capture_output=True), path)


def fill_seconds(size: int) -> float:
    """The cost of just writing `size` bytes to memory."""
    return best_seconds(partial(np.empty(size, np.uint8).fill, 1), 0.02, max(100_000 // size, 1))


def rewrite_seconds(path: Path) -> float:
    """The cost of just writing a file as large as `path`."""
    size, block = path.stat().st_size, memoryview(bytes(1 << 20))

    def write(path: Path) -> None:
        with path.open("wb", buffering=0) as file:
            file.writelines(block[: size - start] for start in range(0, size, len(block)))

    plain = path.with_suffix(".plain")
    seconds = file_seconds(write, plain)
    plain.unlink()
    return seconds


def times(ratio: float) -> str:
    return f"{ratio:.{0 if ratio >= 20 else 1 if ratio >= 1 else 2}f}×"


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{float(f'{seconds * scale:.2g}'):g} {unit}"


def compared(job: str, through: str, seconds: float, peer: tuple[str, float], bytes_seconds: float) -> Row:
    """A job beside a peer's name and time, and beside the cost of just writing its output."""
    return {
        "Job": job,
        "Through": through,
        "Time": duration(seconds),
        "Peer": peer[0],
        "Speed": times(peer[1] / seconds),
        "Cost": times(seconds / bytes_seconds),
    }
