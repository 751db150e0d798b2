"""Weights and draws on one thread, beside NumPy, pandas and PyTorch."""

import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from timeit import timeit
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray

import seqmill
from shuffling import rust_seconds
from timing import Row, best_seconds, compared, fill_seconds

Array = NDArray[Any]
RANDOM = np.random.default_rng(0)


def row(job: str, ours: Callable[[], object], peer: str, theirs: Callable[[], object], items: int) -> Row:
    return compared(job, "Python", best_seconds(ours), (peer, best_seconds(theirs)), fill_seconds(8 * items))


def weighted(kind: str, weights: Array) -> Iterator[Row]:
    size, tensor = len(weights), torch.from_numpy(weights)
    job, bytes_seconds = f"{size:,} {kind} weights, and as many draws", fill_seconds(8 * size)
    multinomial = partial(torch.multinomial, tensor, size, replacement=True)
    # The largest takes seconds, so it runs once.
    peer = (
        "`torch.multinomial`",
        best_seconds(multinomial) if size <= 10**6 else timeit(multinomial, number=1),
    )
    with tempfile.NamedTemporaryFile() as file:
        weights.tofile(file.name)
        yield compared(job, "Rust", rust_seconds("draws", file.name), peer, bytes_seconds)
    ours = best_seconds(lambda: seqmill.WeightedSampler(weights, seed=0).draw(size))
    yield compared(job, "Python", ours, peer, bytes_seconds)


def numpy_weights(classes: Array) -> Array:
    counts = np.bincount(classes)
    return np.asarray((1 / np.count_nonzero(counts) / np.maximum(counts, 1))[classes])


def numpy_group_weights(classes: Array, groups: Array) -> Array:
    width = groups.max() + 1
    cells = classes * width + groups
    counts = np.bincount(cells, minlength=(classes.max() + 1) * width).reshape(-1, width)
    filled = np.count_nonzero(counts, axis=1, keepdims=True)
    return np.asarray((1 / np.count_nonzero(filled) / np.maximum(counts * filled, 1)).ravel()[cells])


def pandas_weights(names: list[str]) -> Array:
    return numpy_weights(pd.factorize(np.array(names, object))[0])


def numpy_batches(classes: Array, batches: int) -> list[Array]:
    members = np.split(
        np.argsort(classes.astype(np.uint16), kind="stable"), np.bincount(classes).cumsum()[:-1]
    )
    chosen = (RANDOM.choice(len(members), 32, replace=False) for _ in range(batches))
    return [
        np.concatenate([RANDOM.choice(members[one], 4, replace=False) for one in some]) for some in chosen
    ]


def draws() -> Iterator[Row]:
    torch.set_num_threads(1)
    million = RANDOM.random(1_000_000)
    yield from weighted("uniform", million[:1000])
    yield from weighted("uniform", million)
    yield from weighted("skewed", RANDOM.lognormal(0, 4, 1_000_000))
    yield from weighted("uniform", RANDOM.random(10_000_000))
    yield row(
        "An epoch of the PyTorch sampler, 1,000,000 draws",
        lambda: deque(seqmill.torch.WeightedSampler(million, seed=0), maxlen=0),
        "`WeightedRandomSampler`",
        lambda: deque(torch.utils.data.WeightedRandomSampler(torch.from_numpy(million), 10**6), maxlen=0),  # type: ignore[arg-type]
        len(million),
    )

    classes, groups = RANDOM.zipf(1.5, 1_000_000) % 1000, RANDOM.integers(0, 20, 1_000_000)
    names = [f"speaker {number}" for number in classes]
    cases: list[tuple[str, str, Callable[..., Array], tuple[Any, ...]]] = [
        ("1,000 labels", "NumPy", numpy_weights, (classes[:1000] % 10,)),
        ("1,000,000 skewed labels", "NumPy", numpy_weights, (classes,)),
        ("1,000,000 labels in 20 groups", "NumPy", numpy_group_weights, (classes, groups)),
        ("1,000,000 labels as text", "pandas", pandas_weights, (names,)),
    ]
    for job, name, peer, labels in cases:
        ours, theirs = partial(seqmill.balanced_weights, *labels), partial(peer, *labels)
        assert np.allclose(ours(), theirs(), rtol=1e-9, atol=0)
        yield row(f"Balanced weights, {job}", ours, name, theirs, len(labels[0]))

    even = RANDOM.integers(0, 1000, 128_000)
    yield row(
        "1,000 batches of 32 × 4 from 1,000 classes",
        lambda: seqmill.ClassBatches(even, 32, 4, seed=0).draw(1000),
        "NumPy",
        lambda: numpy_batches(even, 1000),
        len(even),
    )
