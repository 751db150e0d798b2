"""Weights that balance a labelled set, and draws from it. Draw `i` depends on the seed, the epoch and `i` alone."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import to_numpy
from ._native import ClassSampler, balance, draw_weighted, factorize, random_seed, weight_table

__all__ = ["ClassBatches", "WeightedSampler", "balanced_weights"]


def balanced_weights(
    classes: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    temperature: float = math.inf,
    weights: ArrayLike | None = None,
) -> NDArray[np.float64]:
    """A weight for each example, so that the classes are drawn equally often. The weights add up to 1.

    Args:
        classes: Each example's class, as an integer or as text.
        groups: A second label, such as the speaker, to balance within each class.
        temperature: A class of `n` examples gets a share in proportion to `n ** (1 / temperature)`.
        weights: What the examples weigh to begin with. A weight of 0 leaves one out.
    """
    group_ids = None if groups is None else _ids(groups, "groups")
    masses = None if weights is None else _weights(weights)
    return balance(_ids(classes, "classes"), group_ids, masses, temperature)


class _Series:
    """A seed, and how far the draws of each epoch have come."""

    def __init__(self, seed: int | None) -> None:
        self.seed = random_seed() if seed is None else seed
        self._next: dict[int, int] = {}

    def _address(self, start: int | None, epoch: int, step: int) -> tuple[int, int, int, int]:
        return self.seed, epoch, self._next.get(epoch, 0) if start is None else start, step

    def _advance(self, address: tuple[int, int, int, int], count: int) -> None:
        _, epoch, start, step = map(int, address)
        self._next[epoch] = (start + count * step) % 2**64


class WeightedSampler(_Series):
    """Draws indices in proportion to `weights`, with replacement and in constant time each.

    With no `seed` it draws one, and keeps it as `seed`.
    """

    def __init__(self, weights: ArrayLike, seed: int | None = None) -> None:
        super().__init__(seed)
        self._slots = weight_table(_weights(weights))

    def __len__(self) -> int:
        """The number of weights."""
        return len(self._slots)

    def draw(
        self, size: int, start: int | None = None, epoch: int = 0, *, step: int = 1
    ) -> NDArray[np.int64]:
        """Draws `start`, `start + step` and so on. With no `start`, it goes on from the epoch's last draw."""
        address = self._address(start, epoch, step)
        indices = draw_weighted(self._slots, address, size)
        self._advance(address, len(indices))
        return indices


class ClassBatches(_Series):
    """Draws batches of exactly `per_class` examples of each of `classes_per_batch` different classes.

    An example repeats within a batch only if its class has fewer than `per_class`.
    """

    def __init__(
        self, classes: ArrayLike, classes_per_batch: int, per_class: int, seed: int | None = None
    ) -> None:
        super().__init__(seed)
        self._settings = _ids(classes, "classes"), classes_per_batch, per_class
        self._native = ClassSampler(*self._settings)

    def __len__(self) -> int:
        """The number of examples."""
        return len(self._settings[0])

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_native": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._native = ClassSampler(*self._settings)

    def draw(
        self, batches: int, start: int | None = None, epoch: int = 0, *, step: int = 1
    ) -> NDArray[np.int64]:
        """Batches `start`, `start + step` and so on, one a row. With no `start`, it goes on from the last."""
        address = self._address(start, epoch, step)
        indices = self._native.draw(address, batches)
        self._advance(address, len(indices))
        return indices.astype(np.int64)


def _column(values: ArrayLike, name: str) -> NDArray[Any]:
    array = to_numpy(values, name)
    if array.ndim != 1:
        raise ValueError(f"{name} must have one axis, not the shape {list(array.shape)}")
    return array


def _weights(values: ArrayLike) -> NDArray[np.float64]:
    return np.require(_column(values, "weights"), np.float64, ["C", "A"])


def _is_missing(label: object) -> bool:
    return (
        math.isnan(label)
        if isinstance(label, float)
        else not isinstance(label, str | bytes | int | np.integer)
    )


def _ids(values: ArrayLike, name: str) -> NDArray[np.uint32]:
    """Ids in the labels' sorted order."""
    if isinstance(values, list | tuple) and values and isinstance(values[0], str):
        # NumPy would be slow, and would turn a NaN among them into the text "nan".
        return _ranks(values, name)
    labels = _column(values, name)
    if labels.dtype.kind in "biu" and len(labels):
        # Unlike the smallest and the largest, the bits that are set take one pass.
        if 0 <= int(np.bitwise_or.reduce(labels)) < 2**32 - 1:
            return labels.astype(np.uint32)
        return np.unique(labels, return_inverse=True)[1].astype(np.uint32)
    return _ranks(labels.tolist(), name)


def _ranks(labels: Sequence[Any], name: str) -> NDArray[np.uint32]:
    # Hashing text is several times faster than sorting it.
    distinct, ids = factorize(labels)
    for number, label in enumerate(distinct):
        if _is_missing(label):
            raise ValueError(f"{name}: row {np.argmax(ids == number)} has no label, but {label!r}")
    if any(isinstance(label, str) for label in distinct):
        distinct = [label if isinstance(label, str) else str(label) for label in distinct]
    ranks = {label: rank for rank, label in enumerate(sorted(set(distinct)))}
    return np.array([ranks[label] for label in distinct], np.uint32).take(ids)
