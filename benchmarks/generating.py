"""Times generating, from Rust, from Python and to files, beside what a researcher would write instead.

Run it from the repository's root, with the package installed. Arguments pick tables: batches, threads, files.
"""

import itertools
import json
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numba
import numpy as np
import orjson
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from seqmill import Task
from timing import best_seconds, print_table

Array = NDArray[Any]
Config = dict[str, Any]
S5: Config = {"name": "symmetric"}
S5_ALL: Config = {"name": "symmetric", "n_actions": 120}
PARITY: Config = {"name": "parity"}
USUAL = (1024, 512)

OTHERS = ["abab", "add", "flipflop", "cyclic", "quaternion", "alternating", "permutation_reset"]
FIELD = ["group", "even_pairs", "cycle_navigation", "modular_arithmetic", "flipflop_lm", "dyck", "tomita"]
CASES: list[tuple[Config, tuple[int, int]]] = [
    *((config, USUAL) for config in [PARITY, {"name": "gridworld"}, {"name": "dihedral"}, S5, S5_ALL]),
    *(({"name": name}, USUAL) for name in OTHERS + FIELD),
    ({"name": "group", "group": "A4_x_Z5"}, USUAL),
    ({"name": "group", "max_moved": 2}, USUAL),
    ({"name": "dyck", "kinds": 8, "depth": 10}, USUAL),
    ({"name": "regex", "pattern": "(0|1)*011"}, USUAL),
    ({"name": "tomita", "grammar": 4, "accepted": 0.5}, USUAL),
    (PARITY | {"prob1": 0.3}, USUAL),
    *((config | {"random_length": True}, USUAL) for config in [PARITY, S5]),
    *((config | {"split": "train"}, USUAL) for config in [PARITY, S5]),
    *((config, (1024, 20)) for config in [PARITY, S5, S5_ALL, {"name": "permutation_reset"}]),
    *((S5, shape) for shape in [(32, 20), (37, 101), (100_000, 7), (1, 1_000_000)]),
    (S5_ALL, (1, 1_000_000)),
    *((S5 | {"n": n}, USUAL) for n in [8, 12]),
    ({"name": "group", "group": "S12"}, USUAL),
    ({"name": "group", "group": "S6_x_Z7"}, USUAL),
    ({"name": "group", "group": "S9", "max_moved": 2}, USUAL),
]


@numba.njit(boundscheck=False)  # type: ignore[untyped-decorator]
def numba_loop(table: Array, tokens: Array, labels: Array, counter: np.uint64) -> None:
    """Uniform tokens from an inlined splitmix64, which is several times faster than numba's own generator."""
    n_tokens = np.uint64(table.shape[1])
    for row in range(tokens.shape[0]):
        state = np.uint8(0)
        for position in range(tokens.shape[1]):
            counter += np.uint64(0x9E3779B97F4A7C15)
            mixed = (counter ^ (counter >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
            mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
            token = ((mixed >> np.uint64(32)) * n_tokens) >> np.uint64(32)
            state = table[state, token]
            tokens[row, position], labels[row, position] = token, state


def s5_table(all_tokens: bool) -> Array:
    states = list(itertools.permutations(range(5)))
    moves = states if all_tokens else [(0, 1, 2, 3, 4), (1, 2, 3, 4, 0), (1, 0, 2, 3, 4)]
    rank = {state: number for number, state in enumerate(states)}
    return np.array([[rank[tuple(state[i] for i in move)] for move in moves] for state in states], np.uint8)


TABLES = {all_tokens: s5_table(all_tokens) for all_tokens in [False, True]}
RNG = np.random.default_rng(0)


def numba_batch(table: Array, shape: tuple[int, int], dtype: str) -> tuple[Array, Array]:
    tokens, labels = np.empty(shape, dtype), np.empty(shape, dtype)
    numba_loop(table, tokens, labels, np.uint64(1))
    return tokens, labels


def numpy_parity(shape: tuple[int, int], dtype: str) -> tuple[Array, Array]:
    count = shape[0] * shape[1]
    tokens = np.unpackbits(np.frombuffer(RNG.bytes(count // 8 + 1), np.uint8), count=count).reshape(shape)
    return tokens.astype(dtype, copy=False), np.bitwise_xor.accumulate(tokens, axis=1).astype(
        dtype, copy=False
    )


def peer_rate(config: Config, shape: tuple[int, int], dtype: str) -> float:
    """The numba loop takes as long on any small table. NumPy beats it only on plain parity."""
    peers: list[Callable[[], object]] = [partial(numba_batch, TABLES[config == S5_ALL], shape, dtype)]
    if config == PARITY:
        peers.append(partial(numpy_parity, shape, dtype))
    return shape[0] * shape[1] / min(best_seconds(peer, 0.1, calls(shape)) for peer in peers) / 1e6


def calls(shape: tuple[int, int]) -> int:
    return max(100_000 // (shape[0] * shape[1]), 1)


def rust_rate(config: Config, shape: tuple[int, int], dtype: str, threads: int = 1) -> float:
    request = f"{shape[0]} {dtype} {threads} {json.dumps(config | {'length': shape[1], 'seed': 0})}"
    return float(subprocess.check_output(["target/release/examples/rates"], input=request, text=True))


def python_rate(task: Task, shape: tuple[int, int], dtype: str) -> float:
    tokens = int(task.batch(shape[0])["lengths"].sum())
    return tokens / best_seconds(partial(task.batch, shape[0], 0, dtype), 0.15, calls(shape)) / 1e6


def name(config: Config) -> str:
    return " ".join(value if key == "name" else f"{key}={value}" for key, value in config.items()).replace(
        "|", "\\|"
    )


def times(ratio: float) -> str:
    return f"{ratio:.{1 if ratio >= 1 else 2}f}×"


def batches() -> Iterator[list[str]]:
    for config, shape in CASES:
        task = Task(**config, length=shape[1], seed=0)
        row = [name(config), f"{shape[0]} × {shape[1]}"]
        for dtype in ["uint8" if task.n_labels < 256 else "int32", "int64"]:
            peer, rust, python = (
                peer_rate(config, shape, dtype),
                rust_rate(config, shape, dtype),
                python_rate(task, shape, dtype),
            )
            row += [f"{peer:.0f}", times(rust / peer), times(python / peer)]
        yield row


def threads() -> Iterator[list[str]]:
    for config, rows in [(S5, 1024), (S5, 16384), (S5_ALL, 1024), (S5_ALL, 16384), (S5 | {"n": 12}, 1024)]:
        dtype = "int32" if "n" in config else "uint8"
        one, two = (rust_rate(config, (rows, 512), dtype, count) for count in [1, 2])
        yield [name(config), f"{rows} × 512", f"{one:.0f}", f"{two / one:.2f}×"]


def peer_file(path: Path, size: int) -> None:
    blocks = (
        numba_batch(TABLES[False], (min(8192, size - start), 512), "int32") for start in range(0, size, 8192)
    )
    if path.suffix == ".jsonl":
        option = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
        with path.open("wb") as file:
            for block in blocks:
                file.writelines(
                    orjson.dumps({"input_ids": x, "label_ids": y}, option=option)
                    for x, y in zip(*block, strict=True)
                )
    elif path.suffix == ".parquet":
        schema = pa.schema({column: pa.list_(pa.int32()) for column in ["input_ids", "label_ids"]})
        with pq.ParquetWriter(path, schema) as writer:
            for block in blocks:
                offsets = np.arange(0, block[0].size + 1, 512, dtype=np.int32)
                writer.write_table(
                    pa.table([pa.ListArray.from_arrays(offsets, ids.ravel()) for ids in block], schema)
                )
    else:
        tokens, labels = numba_batch(TABLES[False], (size, 512), "int32")
        np.savez(path, input_ids=tokens, label_ids=labels)


def command(path: Path, size: int, thread_count: int, *wrapper: str) -> bytes:
    arguments = f"generate symmetric --length 512 --size {size} --seed 0 --threads {thread_count} -o {path}"
    return subprocess.check_output(
        [*wrapper, "target/release/seqmill", *arguments.split()], stderr=subprocess.STDOUT
    )


def plain_write(path: Path, size: int) -> None:
    block = bytes(1 << 20)
    with path.open("wb", buffering=0) as file:
        file.writelines(block for _ in range(size >> 20))


def write_seconds(write: Callable[[Path], object], path: Path) -> float:
    """The best of three, each to a new file, since replacing one makes the system flush it."""
    times = []
    for _ in range(3):
        path.unlink(missing_ok=True)
        times.append(timeit.timeit(partial(write, path), number=1))
    return min(times)


def files(size: int = 100_000) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        for extension in ["parquet", "jsonl", "npz"]:
            path = Path(folder, f"s5.{extension}")
            memory = int(command(path, size, 2, "/usr/bin/time", "-f", "%M")) >> 10
            written = path.stat().st_size
            plain = write_seconds(partial(plain_write, size=written), path)
            peer = write_seconds(partial(peer_file, size=size), path)
            one, two = (
                write_seconds(partial(command, size=size, thread_count=count), path) for count in [1, 2]
            )
            speeds = [f"{peer / one:.1f}×", f"{peer / two:.1f}×"]
            yield [
                extension,
                f"{written / 1e6:.0f} MB",
                f"{plain:.2f} s",
                f"{peer:.2f} s",
                f"{two:.2f} s",
                *speeds,
                f"{memory} MiB",
            ]


def main() -> None:
    subprocess.run(
        ["cargo", "build", "-q", "--release", "-p", "seqmill", "--bins", "--example", "rates"], check=True
    )
    # Once it has freed a large block, glibc keeps smaller ones, which spares the peers their page faults.
    np.empty(30 << 20, np.uint8)
    wanted = sys.argv[1:] or ["batches", "threads", "files"]
    if "batches" in wanted:
        print_table(["Task", "Shape", "u8 peer", "Rust", "Python", "i64 peer", "Rust", "Python"], batches())
    if "threads" in wanted:
        print_table(["Task", "Shape", "One thread", "Two threads"], threads())
    if "files" in wanted:
        print_table(
            ["Format", "Size", "Plain write", "Peer", "seqmill", "One thread", "Two threads", "Memory"],
            files(),
        )


if __name__ == "__main__":
    main()
