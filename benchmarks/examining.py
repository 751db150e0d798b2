"""Times what a task does beside plain batches: labels, scores, unique examples, listings and its algebra."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import peers
import seqmill
from generating import S5, S5_ALL, S6_ALL, Z7, Case, rust_seconds
from peers import Array
from timing import Row, best_seconds, compared, fill_seconds


def peer_labels(tokens: Array, moves: Array) -> Array:
    labels = np.empty_like(tokens)
    peers.label(tokens, labels, moves)
    return labels


def peer_product_labels(tokens: Array) -> Array:
    high: Array = tokens // 7
    labels: Array = peer_labels(high, S6_ALL) * 7 + peer_labels(tokens - 7 * high, Z7)
    return labels


def peer_score(tokens: Array, predictions: Array) -> object:
    right = peer_labels(tokens, S5) == predictions
    return right.mean(axis=0), right.all(axis=1).mean()


def peer_unique(shape: tuple[int, int]) -> object:
    """It only drops the repeats, and does not draw them again."""
    tokens, labels = peers.batch(peers.table, S5, shape=shape, dtype="uint8")
    rows = list(
        dict(zip(tokens.view(f"V{shape[1]}").ravel().tolist(), range(shape[0]), strict=True)).values()
    )
    return tokens[rows], labels[rows]


def peer_monoid(moves: Array) -> int:
    """Only the size of the monoid."""
    maps = [np.arange(len(moves), dtype=moves.dtype)]
    known, tokens = {maps[0].tobytes()}, moves.T.copy()
    for earlier in maps:
        for product in tokens[:, earlier]:
            if (key := product.tobytes()) not in known:
                known.add(key)
                maps.append(product)
    return len(maps)


def in_python(job: str, ours: Callable[[], object], peer: tuple[str, Callable[[], object]], size: int) -> Row:
    return compared(job, "Python", best_seconds(ours), (peer[0], best_seconds(peer[1])), fill_seconds(size))


def jobs() -> Iterator[Row]:
    small = partial(peer_labels, moves=S5)
    labelled: list[tuple[Case, Callable[[Array], Array]]] = [
        *((Case("symmetric", shape), small) for shape in [(1024, 512), (100_000, 7), (1, 10**6)]),
        (Case("group"), partial(peer_labels, moves=S5_ALL)),
        (Case("group group=S6_x_Z7"), peer_product_labels),
    ]
    for case, labeller in labelled:
        task, (rows, length) = seqmill.Task(**case.config()), case.shape
        tokens, job = task.batch(rows)["input_ids"], f"Label {rows} × {length} of {case.task}"
        peer, floor = ("numba", best_seconds(partial(labeller, tokens))), fill_seconds(tokens.nbytes)
        yield compared(job, "Rust", rust_seconds("label", case.config(), rows), peer, floor)
        yield compared(job, "Python", best_seconds(partial(task.label, tokens)), peer, floor)

    for rows, length in [(10_000, 512), (1_000_000, 7)]:
        task = seqmill.Task("symmetric", length=length, seed=0)
        tokens, predictions = task.batch(rows)["input_ids"], task.batch(rows, rows)["label_ids"]
        ours, theirs = (
            partial(seqmill.score, task, predictions, tokens),
            partial(peer_score, tokens, predictions),
        )
        yield in_python(f"Score {rows} × {length}", ours, ("numba, NumPy", theirs), tokens.nbytes)

    s5, count = partial(seqmill.Task, "symmetric", seed=0), 3**12
    yield in_python(
        "A million unique rows of 20",
        lambda: s5(length=20, unique=10**6).batch(10**6, dtype="uint8"),
        ("numba, a dict", partial(peer_unique, (10**6, 20))),
        40 * 10**6,
    )
    yield in_python(
        "All inputs of length 12",
        lambda: s5(length=12, all=True).batch(count, dtype="uint8"),
        ("numba", partial(peers.batch, peers.listing, S5, shape=(count, 12), dtype="uint8")),
        24 * count,
    )
    task = s5(length=20)
    yield in_python(
        "1000 single examples of 20",
        lambda: [task[index] for index in range(1000)],
        ("numba", lambda: [peers.batch(peers.table, S5, shape=(1, 20), dtype="int64") for _ in range(1000)]),
        1000 * 16 * 20,
    )
    moves = peers.cayley_table(7, peers.three_moves(7))
    yield in_python(
        "Inspect S7", lambda: seqmill.inspect(s5(n=7)), ("NumPy", partial(peer_monoid, moves)), 2 * 5040**2
    )
