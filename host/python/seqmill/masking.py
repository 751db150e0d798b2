"""Clips and masks for batches of speech tokens.

Each function takes a NumPy array or a CPU tensor, leaves it as it is, and returns the same kind.
Example `i` draws from the seed, the epoch, its own index and its true length, so its mask does not
depend on the batch around it. These keywords are common to all:

    lengths: Each example's true length in frames. Padding is never masked.
    seed: With none, each call draws its own.
    epoch: The pass over the data.
    start, indices: The examples' numbers in the data set: `start`, `start + 1`, ..., or one each.
        With a seed, calls that share these share their masks.
    layout: "btd" for `[B, T, D]`, the default, or "bdt" for `[B, D, T]`. `[B, T]` needs neither.
    return_spans: Also return a `Masks`, with the spans themselves.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from numbers import Real
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import like, to_numpy, unsigned
from ._native import DEFAULT_PAUSES, MaskOperation, Phones, random_seed

__all__ = ["Masks", "PhoneTable", "clip", "mask_spans", "mask_words", "spec_augment"]

Layout = Literal["btd", "bdt"] | None


@dataclass(frozen=True)
class Masks:
    """What a call has drawn."""

    spans: list[NDArray[np.int64]]
    """For each example, `[n, 2]` first frames and ends, in order and apart. For a clip, its window."""
    codebooks: NDArray[np.int64]
    """For each example, the codebook that is masked throughout, or -1."""
    frames: int
    """The padded length of the input."""
    seed: int
    """The seed, which repeats the call."""

    def to_bool(self) -> NDArray[np.bool_]:
        """Whether each frame is in a span, as `[B, T]`."""
        edges = np.zeros((len(self.spans), self.frames + 1), np.bool_)
        for row, spans in zip(edges, self.spans, strict=True):
            row[spans[spans[:, 0] < spans[:, 1]]] = True
        return np.logical_xor.accumulate(edges[:, :-1], axis=1)


class PhoneTable:
    """An aligner's phones: the path of a `phones.txt`, a list of names, or a dictionary of their ids."""

    def __init__(
        self,
        phones: str | os.PathLike[str] | Iterable[str] | Mapping[str, int],
        pauses: Sequence[str] = DEFAULT_PAUSES,
    ) -> None:
        if isinstance(phones, str | os.PathLike):
            text, file = Path(phones).read_text("utf-8"), os.fspath(phones)
        else:
            ids = (
                phones.items()
                if isinstance(phones, Mapping)
                else ((name, n) for n, name in enumerate(phones))
            )
            text, file = "\n".join(f"{name} {number}" for name, number in ids), "phones"
        self.__setstate__((text, file, [pauses] if isinstance(pauses, str) else list(pauses)))

    def __getstate__(self) -> tuple[str, str, list[str]]:
        return self._source

    def __setstate__(self, source: tuple[str, str, list[str]]) -> None:
        self._source, self._native = source, Phones(*source)

    def ids(self, names: Sequence[str], allow_unknown: bool = False) -> NDArray[np.uint32]:
        """The id of each name. With `allow_unknown`, one that the table lacks acts as `<UNK>`."""
        return np.array(self._native.ids(names, allow_unknown), np.uint32)

    def read_alignments(
        self, path: str | os.PathLike[str], allow_unknown: bool = False
    ) -> dict[str, NDArray[np.uint32]]:
        """Each utterance in the text output of `ali-to-phones`, as `[n, 2]` phone ids and lengths."""
        utterances = self._native.alignments(Path(path).read_text("utf-8"), os.fspath(path), allow_unknown)
        return {key: runs.reshape(-1, 2) for key, runs in utterances}


def spec_augment(
    codes: Any,
    mask_id: float,
    lengths: ArrayLike | None = None,
    seed: int | None = None,
    epoch: int = 0,
    start: int = 0,
    indices: ArrayLike | None = None,
    *,
    time_masks: int = 5,
    max_width: float = 0.05,
    codebook_chance: float = 0.0,
    layout: Layout = None,
    return_spans: bool = False,
) -> Any:
    """A copy with `time_masks` masks of up to `max_width` of each example's length.

    With probability `codebook_chance`, one whole codebook is masked too. `seqmill.masking` describes
    the other arguments.
    """
    batch = _Batch(codes, lengths, seed, epoch, start, indices, layout)
    return batch.run(MaskOperation.codec(time_masks, max_width, codebook_chance), mask_id, return_spans)


def mask_spans(
    codes: Any,
    mask_id: float,
    lengths: ArrayLike | None = None,
    seed: int | None = None,
    epoch: int = 0,
    start: int = 0,
    indices: ArrayLike | None = None,
    *,
    fraction: float = 0.5,
    span_length: int = 10,
    min_spans: int = 0,
    overlap: bool = False,
    layout: Layout = None,
    return_spans: bool = False,
) -> Any:
    """A copy with `fraction` of each example's frames masked, in spans of `span_length`.

    With `overlap` spans may overlap as in wav2vec 2.0, so that fewer frames are masked.
    `seqmill.masking` describes the other arguments.
    """
    batch = _Batch(codes, lengths, seed, epoch, start, indices, layout)
    return batch.run(MaskOperation.spans(fraction, span_length, min_spans, overlap), mask_id, return_spans)


def mask_words(
    codes: Any,
    mask_id: float,
    alignments: Iterable[ArrayLike],
    phones: PhoneTable,
    frame_ratio: float,
    lengths: ArrayLike | None = None,
    seed: int | None = None,
    epoch: int = 0,
    start: int = 0,
    indices: ArrayLike | None = None,
    *,
    min_words: int = 1,
    max_words: int = 2,
    take_all_up_to: int = 2,
    layout: Layout = None,
    return_spans: bool = False,
) -> Any:
    """A copy with `min_words` to `max_words` consecutive words of each example masked.

    Each alignment is a phone id for each frame, or `[n, 2]` phone ids and lengths, without padding.
    `frame_ratio` is the codec frames per alignment frame. An utterance of at most `take_all_up_to`
    words is masked whole. `seqmill.masking` describes the other arguments.
    """
    batch, flat = _Batch(codes, lengths, seed, epoch, start, indices, layout), []
    for row, alignment in enumerate(alignments):
        array = unsigned(alignment, f"alignment {row}", np.uint32)
        if array.shape[1:] not in ((), (2,)):
            raise ValueError(f"row {row}: an alignment has shape [frames] or [n, 2], not {list(array.shape)}")
        flat.append((array.ravel(), array.ndim == 2))
    operation = MaskOperation.words(phones._native, flat, frame_ratio, (min_words, max_words, take_all_up_to))
    return batch.run(operation, mask_id, return_spans)


def clip(
    codes: Any,
    length: int,
    lengths: ArrayLike | None = None,
    seed: int | None = None,
    epoch: int = 0,
    start: int = 0,
    indices: ArrayLike | None = None,
    *,
    factor: int = 1,
    pad_id: float = 0,
    layout: Layout = None,
    return_spans: bool = False,
) -> Any:
    """A random window of `length` frames from each example, starting on a multiple of `factor`.

    A shorter example is kept whole and padded with `pad_id`, so the new lengths are
    `minimum(lengths, length)`. `seqmill.masking` describes the other arguments.
    """
    batch = _Batch(codes, lengths, seed, epoch, start, indices, layout)
    return batch.run(MaskOperation.clip(length, factor), pad_id, return_spans, window=length)


class _Examples(NamedTuple):
    seed: int
    epoch: int
    indices: NDArray[np.uint64]
    lengths: NDArray[np.uint32]
    frames: int
    codebooks: int
    codebook_first: bool


class _Batch:
    """The checked arguments that all operations share."""

    def __init__(
        self,
        codes: Any,
        lengths: ArrayLike | None,
        seed: int | None,
        epoch: int,
        start: int,
        indices: ArrayLike | None,
        layout: Layout,
    ) -> None:
        self.codes, self.array = codes, to_numpy(codes, "codes")
        shape, kind = self.array.shape, self.array.dtype.kind
        if len(shape) not in (2, 3) or kind not in "biuf":
            raise ValueError(
                f"codes must be numbers as [B, T], [B, T, D] or [B, D, T], not {self.array.dtype} {list(shape)}"
            )
        if layout is not None and layout.lower() not in ("btd", "bdt"):
            raise ValueError(f'layout must be "btd" or "bdt", not {layout!r}')
        if layout is None and len(shape) == 3 and kind != "f" and shape[2] > max(shape[1], 32):
            raise ValueError(f'codes of shape {list(shape)} look like [B, D, T]; give layout="bdt" or "btd"')
        codebook_first = len(shape) == 3 and layout is not None and layout.lower() == "bdt"
        self.time_axis = 2 if codebook_first else 1
        count, frames = shape[0], shape[self.time_axis]
        codebooks = shape[3 - self.time_axis] if len(shape) == 3 else 1
        if indices is None:
            if not 0 <= start < 2**64 - count:
                raise ValueError(f"start must be from 0 to 2^64 - 1, not {start}")
            indices = np.arange(count, dtype=np.uint64) + np.uint64(start)
        elif start:
            raise ValueError("give start or indices, not both")
        self.examples = _Examples(
            random_seed() if seed is None else seed,
            epoch,
            self._one_each(indices, "indices", np.uint64),
            np.full(count, frames, np.uint32)
            if lengths is None
            else self._one_each(lengths, "lengths", np.uint32),
            frames,
            codebooks,
            codebook_first,
        )

    def _one_each(self, values: ArrayLike, name: str, dtype: type[np.unsignedinteger[Any]]) -> NDArray[Any]:
        array = unsigned(values, name, dtype)
        if array.shape != self.array.shape[:1]:
            raise ValueError(
                f"{name} has shape {list(array.shape)}, but there are {len(self.array)} examples"
            )
        return array

    def _token(self, name: str, value: Any) -> bytes:
        dtype, number = self.array.dtype, value.item() if hasattr(value, "item") else value
        try:
            token = np.array(number, dtype)
            if isinstance(number, Real) and (dtype.kind == "f" or token.item() == number):
                return token.tobytes()
        except (OverflowError, TypeError, ValueError):
            pass
        raise ValueError(f"{name} {number!r} does not fit the dtype of the codes, {dtype}")

    def run(
        self, operation: MaskOperation, token: float, return_spans: bool, window: int | None = None
    ) -> Any:
        """`token` is the mask id, or the pad id of a clip to `window` frames."""
        shape, filler = list(self.array.shape), self._token("mask_id" if window is None else "pad_id", token)
        if window is not None:
            shape[self.time_axis] = min(window, self.examples.frames)
        data = operation.apply(self.examples, self.array.ravel().view(np.uint8), filler)
        result = like(self.codes, data.view(self.array.dtype).reshape(shape))
        if not return_spans:
            return result
        ends, counts, codebooks = operation.draw(self.examples)
        pairs = ends.reshape(-1, 2)
        spans = [pairs[first:end] for first, end in pairwise([0, *counts.cumsum().tolist()])]
        return result, Masks(spans, codebooks, self.examples.frames, self.examples.seed)
