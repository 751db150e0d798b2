"""The commands that read files of rows, beside Python scripts that have already imported and compiled."""

import base64
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.json
import pyarrow.parquet as pq
from numpy.typing import NDArray

import peers
from masking import numpy_spec_augment
from timing import SEQMILL, Row, command_seconds, compared, file_seconds, rewrite_seconds

FORMATS = ("jsonl", "csv", "parquet")
LISTS = ("codes", "input_ids", "label_ids", "predictions")
# The moves of `gridworld --n 9`.
MOVES = np.clip(np.arange(9)[:, None] + [-1, 1], 0, 8).astype(np.int32)


@dataclass
class Job:
    name: str
    arguments: str
    source: str
    make: Callable[[Path], object]
    """Writes the source."""
    target: str | None
    peer_name: str
    peer: Callable[[Path, Path], object]


def lists(values: NDArray[Any]) -> pa.Array:
    array = pa.array(values.ravel())
    for length in values.shape[:0:-1]:
        array = pa.ListArray.from_arrays(np.arange(0, len(array) + 1, length, dtype=np.int32), array)
    return array


def load(path: Path) -> pa.Table:
    if path.suffix == ".parquet":
        return pq.read_table(path)
    if path.suffix == ".jsonl":
        return pyarrow.json.read_json(path)
    table = pyarrow.csv.read_csv(path)
    for place, name in enumerate(table.column_names):
        if name in LISTS:
            table = table.set_column(
                place, name, pc.split_pattern(table[name], " ").cast(pa.list_(pa.int32()))
            )
    return table


def save(table: pa.Table, path: Path) -> None:
    names = table.column_names
    if path.suffix == ".parquet":
        pq.write_table(table, path)
    elif path.suffix == ".csv":
        text = pa.list_(pa.string())
        cells = [
            pc.binary_join(table[name].cast(text), " ") if name in LISTS else table[name] for name in names
        ]
        pyarrow.csv.write_csv(pa.table(cells, names), path, pyarrow.csv.WriteOptions(quoting_style="none"))
    else:
        columns = [dense(table[name]) if name in LISTS else table[name].to_pylist() for name in names]
        options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
        rows = map(dict, map(partial(zip, names), zip(*columns, strict=True)))
        with path.open("wb") as out:
            out.writelines(orjson.dumps(row, option=options) for row in rows)


def dense(column: pa.ChunkedArray) -> NDArray[Any]:
    shape = [len(column)]
    while pa.types.is_list(column.type):
        column = pc.list_flatten(column)
        shape.append(len(column) // int(np.prod(shape)))
    return np.reshape(column.to_numpy(), shape)


def walk(tokens: NDArray[Any]) -> NDArray[np.int32]:
    labels = np.empty(tokens.shape, np.int32)
    peers.label(tokens, labels, MOVES)
    return labels


def random_tokens(shape: tuple[int, ...], alphabet: int, dtype: str = "int32") -> NDArray[Any]:
    return np.random.default_rng(0).integers(0, alphabet, shape).astype(dtype)


def size(shape: tuple[int, ...]) -> str:
    return " × ".join(f"{axis:,}" for axis in shape)


def label_jobs() -> Iterator[Job]:
    def make(shape: tuple[int, int], name: str | None, path: Path) -> None:
        tokens = random_tokens(shape, 2)
        save(pa.table({"input_ids": lists(tokens)} | ({name: lists(walk(tokens))} if name else {})), path)

    def label(source: Path, target: Path) -> None:
        table = load(source)
        save(table.append_column("label_ids", lists(walk(dense(table["input_ids"])))), target)

    def check(source: Path, _: Path) -> None:
        table = load(source)
        assert np.array_equal(walk(dense(table["input_ids"])), dense(table["label_ids"]))

    def score(source: Path, _: Path) -> object:
        table = load(source)
        right = walk(dense(table["input_ids"])) == dense(table["predictions"])
        return right.mean(axis=0), right.all(axis=1).mean()

    usual, peer = (10_000, 501), "PyArrow, numba"
    cases = [(usual, format, format) for format in FORMATS] + [(usual, "jsonl", "parquet")]
    cases += [((100, 21), "jsonl", "jsonl")]
    cases += [((1_000_000, 3), format, format) for format in ("jsonl", "parquet")]
    cases += [(shape, "parquet", "parquet") for shape in [(1, 5_000_001), (100_000, 501)]]
    for shape, source, target in cases:
        name = f"`label`, {size(shape)}, {source}" + (f" to {target}" if source != target else "")
        yield Job(name, "label gridworld --n 9", source, partial(make, shape, None), target, peer, label)
    for command, column, job in [("label --check", "label_ids", check), ("score", "predictions", score)]:
        for source in FORMATS:
            name, arguments = f"`{command}`, {size(usual)}, {source}", f"{command} gridworld --n 9"
            yield Job(name, arguments, source, partial(make, usual, column), None, peer, job)


def mask_jobs(folder: Path) -> Iterator[Job]:
    def make(shape: tuple[int, ...], alphabet: int, path: Path) -> None:
        save(pa.table({"codes": lists(random_tokens(shape, alphabet))}), path)

    def make_array(shape: tuple[int, ...], dtype: str, path: Path) -> None:
        np.save(path, random_tokens(shape, 3072, dtype))

    def copy(source: Path, target: Path) -> None:
        if source.suffix != ".jsonl":
            return save(load(source), target)
        with source.open("rb") as lines, target.open("wb") as out:
            out.writelines(
                orjson.dumps(orjson.loads(line), option=orjson.OPT_APPEND_NEWLINE) for line in lines
            )

    def mask_array(source: Path, target: Path) -> None:
        np.save(target, numpy_spec_augment(np.load(source), np.random.default_rng(0)))

    usual, nested, phones, alignments = (5000, 1001), (2000, 751, 3), folder / "phones", folder / "alignments"
    phones.write_text("SIL\nk_B\na_I\nt_E\n")
    runs = " ; ".join(f"{phone % 4} 8" for phone in range(usual[1] // 8))
    alignments.write_text("".join(f"{key} {runs}\n" for key in range(usual[0])))
    options = {
        "specaug": "--mask-id 3072",
        "spans": "--mask-id 3072",
        "clip": "--length 900",
        "words": f"--mask-id 3072 --frame-ratio 1 --phones {phones} --alignments {alignments}",
    }
    cases: list[tuple[str, tuple[int, ...], int, str]]
    cases = [("specaug", usual, 3072, format) for format in FORMATS]
    cases += [(operation, usual, 3072, "parquet") for operation in ("clip", "spans", "words")]
    cases += [("specaug", shape, 3072, f) for shape in [nested, (1_000_000, 3)] for f in ("jsonl", "parquet")]
    cases += [("specaug", (1, 5_000_001), 3072, "jsonl"), ("specaug", usual, 150_000, "parquet")]
    for operation, shape, alphabet, format in cases:
        name = f"`mask {operation}`, {size(shape)}, {format}" + (f", {alphabet:,} ids" * (alphabet != 3072))
        arguments = f"mask {operation} --seed 0 {options[operation]}"
        peer = f"{'orjson' if format == 'jsonl' else 'PyArrow'}, only copying"
        yield Job(name, arguments, format, partial(make, shape, alphabet), format, peer, copy)
    for shape, dtype in [((4000, 1501, 8), "int16"), (nested, "int64")]:
        name, arguments = (
            f"`mask specaug`, {size(shape)} `{dtype}`, npy",
            "mask specaug --seed 0 --mask-id 3072",
        )
        yield Job(name, arguments, "npy", partial(make_array, shape, dtype), "npy", "NumPy", mask_array)


def balance_jobs() -> Iterator[Job]:
    def make(rows: int, path: Path) -> None:
        random = np.random.default_rng(0)
        files = [f"audio/{name:x}.flac" for name in random.integers(1 << 40, size=rows).tolist()]
        labels = [f"class {label}" for label in (random.zipf(1.5, rows) % 500).tolist()]
        save(pa.table({"file": files, "label": labels, "frames": random.integers(1, 3000, rows)}), path)

    def balance(source: Path, target: Path) -> None:
        table, random = load(source), np.random.default_rng(0)
        classes = table["label"].combine_chunks().dictionary_encode().indices.to_numpy().astype(np.uint16)
        members, counts = np.argsort(classes, kind="stable"), np.bincount(classes)
        drawn = random.integers(len(counts), size=len(table))
        rows = members[(np.cumsum(counts) - counts)[drawn] + random.integers(counts[drawn])]
        if source.suffix == ".jsonl":
            lines = source.read_bytes().splitlines(keepends=True)
            target.write_bytes(b"".join(map(lines.__getitem__, rows.tolist())))
        else:
            save(table.take(rows), target)

    for format in FORMATS:
        name, arguments = f"`balance`, 1,000,000 rows, {format}", "balance --class label --seed 0"
        yield Job(name, arguments, format, partial(make, 1_000_000), format, "PyArrow, NumPy", balance)


def decode_jobs() -> Iterator[Job]:
    def make(shape: tuple[int, int], path: Path) -> None:
        features = np.random.default_rng(0).standard_normal(shape, dtype=np.float32)
        path.write_bytes(
            b"".join(b"%d\t%s\n" % (key, base64.b64encode(row)) for key, row in enumerate(features))
        )

    def decode(dtype: str, source: Path, target: Path) -> None:
        with source.open("rb") as lines:
            rows = [line.split(b"\t") for line in lines]
        payloads = [base64.b64decode(row[1]) for row in rows]
        if dtype != "bytes":
            payloads = lists(np.frombuffer(b"".join(payloads), dtype).reshape(len(rows), -1))
        save(pa.table({"key": [row[0].decode() for row in rows], "codes": payloads}), target)

    for shape, dtype, target in [
        ((10_000, 1536), "bytes", "parquet"),
        ((10_000, 1536), "float32", "parquet"),
        ((10_000, 1536), "float32", "jsonl"),
        ((1_000_000, 8), "float32", "parquet"),
    ]:
        name = f"`decode`, {shape[0]:,} rows of {4 * shape[1]:,} B as `{dtype}`, to {target}"
        peer = f"Python, {'orjson' if target == 'jsonl' else 'PyArrow'}"
        yield Job(
            name,
            f"decode --base64 2:{dtype}",
            "tsv",
            partial(make, shape),
            target,
            peer,
            partial(decode, dtype),
        )


def measure(job: Job, folder: Path) -> Row:
    source, target = folder / f"in.{job.source}", folder / f"out.{job.target}"
    job.make(source)
    arguments = [*job.arguments.split(), str(source)]
    peer = file_seconds(partial(job.peer, source), target, tries=2)
    if job.target:
        seconds = command_seconds(target, *arguments)
    else:
        seconds = file_seconds(
            lambda _: subprocess.run([SEQMILL, *arguments], check=True, capture_output=True), target
        )
    # A command that writes nothing stands beside the cost of writing its input.
    floor = rewrite_seconds(target if job.target else source)
    source.unlink()
    return compared(job.name, "command", seconds, (job.peer_name, peer), floor)


def commands() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for job in [*label_jobs(), *mask_jobs(folder), *balance_jobs(), *decode_jobs()]:
            yield measure(job, folder)
