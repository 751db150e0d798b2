"""Times `seqmill shuffle` beside GNU `shuf` and `seqmill decode` beside Python, and checks their memory.

    cargo build --release && python benchmarks/shuffling.py [speed] [shards] [memory] [large] [decode] [python]

It needs Linux, NumPy, PyArrow and 3 GB of disk; `large`, which runs only when named, needs 11 GB.
`python` needs the seqmill package and PyTorch.
`cargo bench -p seqmill --bench text` times splitting and base64.
"""

import argparse
import base64
import os
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from timing import best_seconds, print_table

Row = tuple[str, str, str, str]
SEQMILL = Path(__file__).parent.parent / "target/release/seqmill"

DECODE_PEER = """
import base64, sys
import numpy as np, pyarrow as pa, pyarrow.parquet as pq
rows = [line.split(b"\\t") for line in open(sys.argv[1], "rb")]
payloads = [base64.b64decode(row[1]) for row in rows]
if sys.argv[3] != "bytes":
    payloads = [np.frombuffer(payload, sys.argv[3]) for payload in payloads]
pq.write_table(pa.table({"key": [row[0].decode() for row in rows], "x": payloads}), sys.argv[2])
"""


@dataclass
class Run:
    seconds: float
    peak_mib: float
    bytes_read: int


def run(*command: object) -> Run:
    # Started from here, a command would inherit this process's peak memory; `time` is small.
    script = '/usr/bin/time -f %M "$@" >/dev/null && grep rchar /proc/$$/io >&2'
    start = time.perf_counter()
    done = subprocess.run(["sh", "-c", script, "sh", *map(str, command)], stderr=subprocess.PIPE, check=True)
    peak, _, read = done.stderr.split()[-3:]
    return Run(time.perf_counter() - start, int(peak) / 1024, int(read))


def best(*command: object, output: Path | None = None, runs: int = 3) -> Run:
    results = []
    for _ in range(runs):
        results.append(run(*command, *(["-o", output] if output else [])))
        if output:
            output.unlink()
    return min(results, key=lambda result: result.seconds)


def lines(folder: Path, millions: int, shortest: int = 50, longest: int = 150) -> Path:
    path = folder / f"{millions}m-{shortest}-{longest}.txt"
    if not path.exists():
        random = np.random.default_rng(0)
        ends = np.cumsum(random.integers(shortest, longest + 1, 1_000_000))
        text = random.integers(ord("a"), ord("z") + 1, ends[-1], dtype=np.uint8)
        text[ends - 1] = ord("\n")
        with path.open("wb") as file:
            for _ in range(millions):
                file.write(text.data)
            os.fsync(file)
    return path


def shuffle(path: Path, window_mib: int, *options: object) -> list[object]:
    return [SEQMILL, "shuffle", path, "--seed", 1, "--window", f"{window_mib}MiB", *options]


def row(name: str, result: Run, note: str) -> Row:
    return name, f"{result.seconds:.2f}", f"{result.peak_mib:.0f}", note


def allowed(window_mib: float) -> str:
    return f"of {1.25 * window_mib + 64:.0f} MiB allowed"


def speed(folder: Path) -> Iterator[Row]:
    path = lines(folder, 10)
    for name, output in [("/dev/null", None), ("a file", folder / "output")]:
        peer = best("shuf", path, output=output, runs=2)
        yield row(f"shuf, 10 M lines to {name}", peer, "")
        for window in [2048, 128]:
            ours = best(*shuffle(path, window), output=output)
            yield row(
                f"seqmill, window {window} MiB",
                ours,
                f"{allowed(window)}, {peer.seconds / ours.seconds:.1f}x shuf",
            )


def shards(folder: Path) -> Iterator[Row]:
    path = lines(folder, 10)
    size, window = path.stat().st_size, 95
    command = shuffle(path, window, "--index", folder / "index")
    run(*command)
    for name, option in [
        ("ten windows, with an index", "--shard=0/1"),
        ("shard 3/8", "--shard=3/8"),
        ("shard 3/7", "--shard=3/7"),
        ("resume at 99.9%", "--start=9990000"),
    ]:
        ours = best(*command, option)
        yield row(name, ours, f"reads {ours.bytes_read / size:.3f} of the bytes")
    (folder / "index").unlink()
    yield row("cntk order", best(SEQMILL, "shuffle", path, "--order", "cntk"), "")


def memory(folder: Path) -> Iterator[Row]:
    for millions, shortest, longest in [(100, 1, 1), (100, 1, 5), (7, 1, 3)]:
        ours = run(*shuffle(lines(folder, millions, shortest, longest), 128, "--threads", 8))
        yield row(f"{millions} M lines of {shortest} to {longest} bytes, window 128 MiB", ours, allowed(128))
    yield row("10 M lines, window 2 MiB", run(*shuffle(lines(folder, 10), 2)), allowed(2))


def large(folder: Path) -> Iterator[Row]:
    for window in [128, 1024]:
        yield row(
            f"100 M lines, window {window} MiB", run(*shuffle(lines(folder, 100), window)), allowed(window)
        )


def decode(folder: Path) -> Iterator[Row]:
    random, path, output = np.random.default_rng(0), folder / "table.tsv", folder / "table.parquet"
    for dtype, rows, values in [
        ("bytes", 30_000, 1536),
        ("float32", 30_000, 1536),
        ("float32", 1_000_000, 8),
    ]:
        features = random.standard_normal((rows, values), dtype=np.float32)
        path.write_bytes(
            b"".join(b"%d\t%s\n" % (key, base64.b64encode(row)) for key, row in enumerate(features))
        )
        peer = best(sys.executable, "-c", DECODE_PEER, path, output, dtype, runs=2)
        ours = best(SEQMILL, "decode", path, "--base64", f"2:{dtype}", output=output)
        note = f"{peer.seconds / ours.seconds:.1f}x Python and PyArrow ({peer.peak_mib:.0f} MiB)"
        yield row(f"decode {rows} rows of {4 * values} B as {dtype}", ours, note)


def python(folder: Path) -> Iterator[Row]:
    from torch.utils.data import DataLoader

    import seqmill

    path = lines(folder, 1)

    def in_memory() -> Iterator[bytes]:
        records = path.read_bytes().splitlines()
        return map(records.__getitem__, np.random.default_rng(0).permutation(len(records)).tolist())

    def seconds(epoch: Callable[[], Iterable[Any]]) -> float:
        return best_seconds(lambda: deque(epoch(), maxlen=0))

    dataset = seqmill.torch.RecordDataset(path, 256, seed=0, window="32MiB")
    peer = seconds(in_memory)
    yield "1 M lines, read into a list and shuffled by NumPy", f"{peer:.3f}", "", ""
    for name, ours in [
        ("seqmill.Shuffle, counting included", seconds(lambda: seqmill.Shuffle(path, 0, window="32MiB"))),
        ("RecordDataset, batches of 256", seconds(lambda: dataset)),
        ("the same in a DataLoader", seconds(lambda: DataLoader(dataset, batch_size=None))),
        ("with collate_fn=list", seconds(lambda: DataLoader(dataset, batch_size=None, collate_fn=list))),
    ]:
        yield name, f"{ours:.3f}", "", f"{peer / ours:.1f}x the list"


def main() -> None:
    parts = {part.__name__: part for part in [speed, shards, memory, large, decode, python]}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[name for name in parts if name != "large"])
    parser.add_argument("--folder", type=Path, help="keep the inputs here for later runs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        for name in arguments.parts:
            print_table([name, "seconds", "peak MiB", ""], parts[name](arguments.folder or Path(temporary)))


if __name__ == "__main__":
    main()
