"""Times generating, from Rust, from Python and to files."""

import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.parquet as pq

import peers
from peers import Array, cayley_table, three_moves
from seqmill import Task
from timing import (
    ROOT,
    Row,
    best_seconds,
    command_seconds,
    compared,
    duration,
    file_seconds,
    fill_seconds,
    rewrite_seconds,
    times,
)

Shape = tuple[int, int]
Peer = tuple[str, Callable[..., tuple[Array, Array]]]
S5, S5_ALL, S6_ALL = cayley_table(5, three_moves(5)), cayley_table(5), cayley_table(6)
Z7 = (np.add.outer(range(7), range(7)) % 7).astype(np.uint8)
USUAL = (1024, 512)


def loop(function: Callable[..., None], *rest: object) -> Peer:
    return function.__name__, partial(peers.batch, function, *rest)


def s5_batch(shape: Shape, dtype: str) -> tuple[Array, Array]:
    return peers.batch(peers.table, S5, shape=shape, dtype=dtype)


class Case(NamedTuple):
    task: str
    shape: Shape = USUAL
    # The loop takes as long on any small table, and would take longer on skewed draws.
    peer: Peer = loop(peers.table, S5)

    def config(self) -> dict[str, Any]:
        name, *options = self.task.split()
        pairs = (option.split("=") for option in options)
        values = {key: int(value) if value.isdigit() else value for key, value in pairs}
        return {"name": name, **values, "length": self.shape[1], "seed": 0}

    def title(self) -> Row:
        return {"Task": self.task, "Shape": f"{self.shape[0]} × {self.shape[1]}"}


NUMPY, ALL, RESETS = ("NumPy", peers.numpy_parity), loop(peers.table, S5_ALL), loop(peers.resets, S5)
SMALL = "gridworld dihedral symmetric abab add flipflop cyclic quaternion alternating even_pairs"
SMALL += " cycle_navigation modular_arithmetic flipflop_lm dyck tomita"
THRESHOLDS = peers.RNG.integers(1 << 32, size=(512, 4), dtype=np.uint32)
TOMITA = np.array([[1, 0], [2, 0], [3, 0], [3, 3]], np.uint8)

DEFAULTS = [
    Case("parity", peer=NUMPY),
    *map(Case, SMALL.split()),
    Case("permutation_reset", peer=RESETS),
    Case("group", peer=ALL),
]
OPTIONS = [
    Case("symmetric n_actions=120", peer=ALL),
    Case("symmetric n=8", peer=loop(peers.table, cayley_table(8, three_moves(8)))),
    Case("symmetric n=12", peer=loop(peers.permutations, 12, three_moves(12))),
    Case("permutation_reset n=7", peer=loop(peers.resets, cayley_table(7, three_moves(7)[1:]))),
    Case("group group=A4_x_Z5", peer=loop(peers.table, S5_ALL[:60, :60] % 60)),
    Case("group group=S6", peer=loop(peers.table, S6_ALL)),
    Case("group group=S12", peer=loop(peers.permutations, 12, np.empty((0, 12), np.uint8))),
    Case("group group=S5_x_S5", peer=loop(peers.product, S5_ALL, S5_ALL)),
    Case("group group=S6_x_Z7", peer=loop(peers.product, S6_ALL, Z7)),
    Case("group max_moved=2"),
    Case("group group=S9 max_moved=2", peer=loop(peers.permutations, 9, peers.swaps(9))),
    Case("modular_arithmetic modulus=97", peer=loop(peers.arithmetic, 97)),
    Case("dyck kinds=8 depth=10", peer=loop(peers.dyck, 8, 10)),
    Case("regex pattern=(0|1)*011"),
    Case("tomita grammar=4 accepted=0.5", peer=loop(peers.guided, TOMITA, THRESHOLDS)),
    Case("parity prob1=0.01"),
    Case("add prob1=0.3"),
    Case("symmetric random_length=1"),
    Case("symmetric split=train"),
]
SHAPES = [
    Case("parity", (1024, 20)),
    Case("symmetric", (1024, 20)),
    Case("group", (1024, 20), ALL),
    Case("permutation_reset", (1024, 20), RESETS),
    *(Case("symmetric", shape) for shape in [(32, 20), (37, 101), (10240, 512), (10**6, 7), (1, 10**6)]),
    Case("group", (1, 10**6), ALL),
]


def rust_seconds(
    job: str, config: dict[str, Any], rows: int, dtype: str = "int64", threads: int = 1
) -> float:
    command = [ROOT / "target/release/examples/rates", job, rows, dtype, threads, json.dumps(config)]
    return float(subprocess.check_output(list(map(str, command))))


def batches(cases: list[Case]) -> Iterator[Row]:
    for case in cases:
        (rows, length), task = case.shape, Task(**case.config())
        calls = max(100_000 // (rows * length), 1)
        # The peer has no random lengths, so its time is cut to the share that is not padding.
        real = min(task.batch(rows)["lengths"].mean() / length, 1)
        row = case.title() | {"Peer": case.peer[0]}
        narrow = "uint8" if task.n_labels < 2**8 else "uint16" if task.n_labels < 2**16 else "int32"
        for name, dtype in [("narrow", narrow), ("int64", "int64")]:
            peer = real * best_seconds(partial(case.peer[1], shape=case.shape, dtype=dtype), 0.1, calls)
            rust = rust_seconds("batch", case.config(), rows, dtype)
            python = best_seconds(partial(task.batch, rows, 0, dtype), 0.15, calls)
            row |= {f"Rust, {name}": times(peer / rust), f"Python, {name}": times(peer / python)}
        yield row | {"Time": duration(python), "Cost": times(python / fill_seconds(16 * rows * length))}


defaults, options, shapes = (partial(batches, cases) for cases in [DEFAULTS, OPTIONS, SHAPES])


def threads() -> Iterator[Row]:
    for case in [Case("symmetric"), Case("symmetric", (16384, 512)), Case("group", (16384, 512))]:
        one, two = (rust_seconds("batch", case.config(), case.shape[0], "uint8", count) for count in [1, 2])
        yield case.title() | {"One thread": duration(one), "Speed on two": times(one / two)}


def lists(ids: Array) -> Any:
    return pa.ListArray.from_arrays(np.arange(0, ids.size + 1, ids.shape[1], dtype=np.int32), ids.ravel())


def peer_file(path: Path, shape: Shape) -> None:
    if path.suffix == ".npz":
        tokens, labels = s5_batch(shape, "int32")
        return np.savez(path, input_ids=tokens, label_ids=labels)
    (size, length), step = shape, max((1 << 22) // shape[1], 1)
    shapes = ((min(step, size - start), length) for start in range(0, size, step))
    blocks = (s5_batch(shape, "int32") for shape in shapes)
    if path.suffix == ".parquet":
        schema = pa.schema({column: pa.list_(pa.int32()) for column in ["input_ids", "label_ids"]})
        with pq.ParquetWriter(path, schema) as writer:
            for block in blocks:
                writer.write_table(pa.table(list(map(lists, block)), schema))
        return None
    dumps = partial(orjson.dumps, option=orjson.OPT_SERIALIZE_NUMPY)
    spaced = bytes.maketrans(b",]", b" ,")
    with path.open("wb") as file:
        for block in blocks:
            rows = zip(*block, strict=True)
            if path.suffix == ".jsonl":
                file.writelines(dumps({"input_ids": x, "label_ids": y}) + b"\n" for x, y in rows)
            else:
                file.writelines((dumps(x) + dumps(y)[:-1]).translate(spaced, b"[") + b"\n" for x, y in rows)
    return None


def files() -> Iterator[Row]:
    writers = {"parquet": "PyArrow", "jsonl": "orjson", "csv": "orjson", "npz": "NumPy"}
    with tempfile.TemporaryDirectory() as folder:
        for size, length in [(100_000, 512), (1_000_000, 7), (1, 5_000_000), (1000, 20)]:
            for extension, writer in writers.items():
                path = Path(folder, f"s5.{extension}")
                peer = file_seconds(partial(peer_file, shape=(size, length)), path, 2)
                if size == 1000:
                    task = Task("symmetric", length=length, seed=0)
                    through, seconds = "Python", file_seconds(partial(task.write, size=size), path)
                else:
                    arguments = f"generate symmetric --length {length} --size {size} --seed 0 --threads 1"
                    through, seconds = "command", command_seconds(path, *arguments.split())
                job = f"{size} × {length} as {extension}"
                yield compared(job, through, seconds, (writer, peer), rewrite_seconds(path))
