"""The masks through Python, on one thread, beside NumPy and beside a plain copy of the array."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

import seqmill
from timing import Row, best_seconds, compared, fill_seconds, times

MASK_ID = 3072


def hide(codes: NDArray[Any], starts: NDArray[Any], widths: NDArray[Any]) -> NDArray[Any]:
    """Overwrites the `[B, n]` spans of `[B, T, D]` codes: long ones by slices, and short ones by indices."""
    if widths.mean() * codes.shape[2] > 100 or not codes.flags.c_contiguous:
        for example, firsts, ends in zip(codes, starts.tolist(), (starts + widths).tolist(), strict=True):
            for first, end in zip(firsts, ends, strict=True):
                example[first:end] = MASK_ID
        return codes
    firsts, widths = (starts + codes.shape[1] * np.arange(len(codes))[:, None]).ravel(), widths.ravel()
    frames = np.repeat(firsts - (np.cumsum(widths) - widths), widths) + np.arange(widths.sum())
    whole_frame = f"V{codes.strides[1]}"
    codes.view(whole_frame).ravel()[frames] = np.full(codes.shape[2], MASK_ID, codes.dtype).view(whole_frame)
    return codes


def numpy_spec_augment(codes: NDArray[Any], random: Generator) -> NDArray[Any]:
    count, frames, _ = codes.shape
    widths = random.integers(frames // 20 + 1, size=(count, 5))
    return hide(codes, random.integers(frames - widths + 1), widths)


def numpy_spans(codes: NDArray[Any], random: Generator) -> NDArray[Any]:
    count, frames, _ = codes.shape
    spans = frames // 20
    gaps = np.sort(random.integers(frames - 10 * spans + 1, size=(count, spans)))
    return hide(codes, gaps + 10 * np.arange(spans), np.full_like(gaps, 10))


def numpy_words(codes: NDArray[Any], alignments: list[NDArray[Any]], random: Generator) -> NDArray[Any]:
    """Knows that every word starts with phone 1 and ends with phone 3."""
    draws = zip(random.random(len(codes)).tolist(), random.integers(1, 3, len(codes)).tolist(), strict=True)
    for example, runs, (place, count) in zip(codes, alignments, draws, strict=True):
        ends, lasts = runs[:, 1].cumsum(), np.flatnonzero(runs[:, 0] == 3)
        first = int(place * (len(lasts) - count + 1))
        example[ends[lasts[first] - 3] // 2 : (ends[lasts[first + count - 1]] + 1) // 2] = MASK_ID
    return codes


def numpy_clip(codes: NDArray[Any], length: int, random: Generator) -> NDArray[Any]:
    windows = np.lib.stride_tricks.sliding_window_view(codes, length, axis=1).swapaxes(2, 3)
    return windows[np.arange(len(codes)), random.integers(windows.shape[1], size=len(codes))]


def measure(shape: tuple[int, int, int], dtype: str, *only: str) -> Iterator[Row]:
    random = np.random.default_rng(0)
    codes = random.integers(MASK_ID, size=shape).astype(dtype)
    turned, window = codes.swapaxes(1, 2).copy(), shape[1] // 5
    phones = seqmill.PhoneTable(["SIL", "k_B", "a_I", "t_E"])
    runs = np.array([[phone % 4, 8] for phone in range(shape[1] // 4)], np.uint32)
    alignments = [runs.copy() for _ in codes]
    jobs: dict[str, tuple[Callable[[], Any], Callable[[], Any]]] = {
        "`spec_augment`": (
            lambda: seqmill.spec_augment(codes, MASK_ID, seed=0),
            lambda: numpy_spec_augment(codes.copy(), random),
        ),
        "`spec_augment` as `[B, D, T]`": (
            lambda: seqmill.spec_augment(turned, MASK_ID, seed=0, layout="bdt"),
            lambda: numpy_spec_augment(turned.copy().swapaxes(1, 2), random),
        ),
        "`mask_spans`": (
            lambda: seqmill.mask_spans(codes, MASK_ID, seed=0),
            lambda: numpy_spans(codes.copy(), random),
        ),
        "`mask_words`": (
            lambda: seqmill.mask_words(codes, MASK_ID, alignments, phones, 0.5, seed=0),
            lambda: numpy_words(codes.copy(), alignments, random),
        ),
        "`clip` to a fifth": (
            lambda: seqmill.clip(codes, window, seed=0),
            lambda: numpy_clip(codes, window, random),
        ),
    }
    for name in only or jobs:
        ours, peer = jobs[name]
        result = ours()
        seconds, peer_seconds, copy = (best_seconds(run, 0.05) for run in (ours, peer, result.copy))
        job = f"{name}, {' × '.join(f'{axis:,}' for axis in shape)} `{dtype}`"
        row = compared(job, "Python", seconds, ("NumPy", peer_seconds), fill_seconds(result.nbytes))
        yield row | {"Copies": times(seconds / copy)}


def arrays() -> Iterator[Row]:
    yield from measure((256, 750, 3), "int64")
    yield from measure((64, 1501, 8), "int16")
    yield from measure((8, 203, 4), "int32")
    for shape in [(2560, 750, 3), (1, 1_000_001, 3), (100_000, 21, 1)]:
        yield from measure(shape, "int32", "`spec_augment`", "`mask_spans`")
