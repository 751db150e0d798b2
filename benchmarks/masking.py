"""Times each mask through Python, on one thread, as a ratio to a plain copy of the array.

python benchmarks/masking.py
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

import seqmill
from timing import best_seconds, print_table


def numpy_spec_augment(codes: NDArray[Any], rng: np.random.Generator) -> NDArray[Any]:
    count, frames, _ = codes.shape
    widths = rng.integers(0, frames // 20 + 1, (count, 5, 1))
    starts, steps = rng.integers(0, frames - widths + 1), np.arange(frames)
    return np.where(((starts <= steps) & (steps < starts + widths)).any(axis=1)[:, :, None], 3072, codes)


def measure(shape: tuple[int, int, int], dtype: str) -> None:
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 3072, shape).astype(dtype)
    turned = codes.transpose(0, 2, 1).copy()
    lengths = rng.integers(shape[1] // 2, shape[1], shape[0])
    phones = seqmill.PhoneTable(["SIL", "k_B", "a_I", "t_E"])
    runs = [np.array([[phone % 4, 8] for phone in range(shape[1] // 4)], np.uint32)] * shape[0]
    calls: dict[str, Callable[[], object]] = {
        "spec_augment": lambda: seqmill.spec_augment(codes, 3072, seed=0),
        "spec_augment, lengths": lambda: seqmill.spec_augment(codes, 3072, lengths, seed=0),
        "spec_augment, [B, D, T]": lambda: seqmill.spec_augment(turned, 3072, seed=0, layout="bdt"),
        "mask_spans": lambda: seqmill.mask_spans(codes, 3072, seed=0),
        "mask_words": lambda: seqmill.mask_words(codes, 3072, runs, phones, 0.5, seed=0),
        "clip to a fifth": lambda: seqmill.clip(codes, shape[1] // 5, seed=0),
        "vectorised NumPy": lambda: numpy_spec_augment(codes, rng),
    }

    def row(name: str) -> list[str]:
        copy, seconds = best_seconds(codes.copy, 0.1), best_seconds(calls[name], 0.1)
        return [name, f"{seconds * 1e6:.1f}", f"{seconds / copy:.2f}×"]

    print_table([f"{' × '.join(map(str, shape))} {dtype}", "µs", "time of a copy"], map(row, calls))


if __name__ == "__main__":
    measure((256, 750, 3), "int64")
    measure((64, 1500, 8), "int16")
    measure((8, 200, 4), "int32")
