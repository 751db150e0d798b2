"""Times reading and writing token lists with `seqmill mask`, beside orjson and PyArrow just copying the file.

python benchmarks/rows.py
"""

import tempfile
from pathlib import Path

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from seqmill._native import run_command
from timing import best_seconds, print_table

ROWS, LENGTH = 20_000, 1000


def copy_json(source: Path, target: Path) -> None:
    with source.open("rb") as lines, target.open("wb") as out:
        out.writelines(orjson.dumps(orjson.loads(line), option=orjson.OPT_APPEND_NEWLINE) for line in lines)


def copy_parquet(source: Path, target: Path) -> None:
    pq.write_table(pq.read_table(source, use_threads=False), target)


def row(folder: Path, suffix: str, alphabet: int) -> list[str]:
    tokens = np.random.default_rng(0).integers(0, alphabet, (ROWS, LENGTH), dtype=np.int32)
    source, target = folder / f"in.{suffix}", folder / f"out.{suffix}"
    if suffix == "jsonl":
        options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
        source.write_bytes(b"".join(orjson.dumps({"codes": codes}, option=options) for codes in tokens))
    else:
        offsets = np.arange(ROWS + 1, dtype=np.int32) * LENGTH
        pq.write_table(pa.table({"codes": pa.ListArray.from_arrays(offsets, tokens.ravel())}), source)
    command = ["seqmill", "mask", "specaug", str(source), "--mask-id=0", "--seed=0", "-o", str(target)]
    assert run_command(command) == 0
    ours = best_seconds(lambda: run_command(command))
    peer = best_seconds(lambda: (copy_json if suffix == "jsonl" else copy_parquet)(source, target))
    return [suffix, str(alphabet), f"{tokens.size / ours / 1e6:.0f}", f"{peer / ours:.1f}×"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        cases = [("jsonl", 2), ("jsonl", 3072), ("parquet", 3072)]
        header = ["Format", "Alphabet", "million tokens a second", "speed over the peer"]
        print_table(header, (row(Path(scratch), *case) for case in cases))
