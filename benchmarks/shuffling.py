"""Shuffling beside GNU `shuf` and a list in memory, and the text utilities beside loops and libraries."""

import base64
import binascii
import os
import subprocess
import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import seqmill
from timing import ROOT, SEQMILL, Row, best_seconds, compared, file_seconds, fill_seconds, rewrite_seconds


def rust_seconds(*job: object) -> float:
    return float(subprocess.check_output([ROOT / "target/release/examples/streams", *map(str, job)]))


def write_lines(path: Path, count: int, shortest: int = 50, longest: int = 150) -> Path:
    """Random lines, which repeat after the first million."""
    random = np.random.default_rng(0)
    ends = np.cumsum(random.integers(shortest, longest + 1, min(count, 1_000_000)))
    text = random.integers(ord("a"), ord("z") + 1, ends[-1], dtype=np.uint8)
    text[ends - 1] = ord("\n")
    with path.open("wb") as file:
        file.writelines([text.data] * (count // len(ends)))
        # Otherwise the disk would be written while something is timed.
        os.fsync(file)
    return path


def shuffled_list(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        records = file.readlines()
    return map(records.__getitem__, np.random.default_rng(0).permutation(len(records)).tolist())


def shell_seconds(script: str, output: Path, tries: int) -> float:
    def run(path: Path) -> None:
        subprocess.run(f"{script} -o {path.name}", shell=True, check=True, cwd=path.parent)

    return file_seconds(run, output, tries)


def beside_shuf(folder: Path, peer: str, jobs: dict[str, str], tries: int = 3) -> Iterator[Row]:
    """In a job's script, `{}` stands for the seeded command."""
    output = folder / "output"
    peer_seconds, bytes_seconds = shell_seconds(peer, output, tries), rewrite_seconds(output)
    for job, script in jobs.items():
        seconds = shell_seconds(script.format(f"{SEQMILL} shuffle --seed 1"), output, tries)
        yield compared(job, "command", seconds, ("`shuf`", peer_seconds), bytes_seconds)


def beside_lists(job: str, path: Path) -> Iterator[Row]:
    bytes_seconds = fill_seconds(path.stat().st_size)
    ours, peer = (rust_seconds("records", way, path) for way in ["seqmill", "vector"])
    yield compared(job, "Rust", ours, ("a shuffled `Vec`", peer), bytes_seconds)
    ours = best_seconds(lambda: deque(seqmill.Shuffle(path, 0), maxlen=0))
    peer = best_seconds(lambda: deque(shuffled_list(path), maxlen=0))
    yield compared(job, "Python", ours, ("a list, shuffled by NumPy", peer), bytes_seconds)


def lines() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        path, cntk = folder / "input", "{} input --order cntk"
        for job, shape, tries in [
            ("1,000 lines", (1000, 50, 150), 30),
            ("1 M lines", (1_000_000, 50, 150), 3),
            ("1 M lines of 1 to 5 bytes", (1_000_000, 1, 5), 5),
            ("One line of 100 MB", (1, 10**8, 10**8), 3),
        ]:
            write_lines(path, *shape)
            jobs = {job: "{} input"} | ({f"{job}, CNTK's order": cntk} if shape[0] > 1000 else {})
            yield from beside_shuf(folder, "shuf input", jobs, tries)
            yield from beside_lists(job, path)

        records = write_lines(path, 1_000_000).read_bytes().splitlines(keepends=True)
        yield from beside_shuf(folder, "cat input | shuf", {"1 M lines from a pipe": "cat input | {}"})
        for part in range(5000):
            (folder / f"{part}.txt").write_bytes(b"".join(records[20 * part : 20 * (part + 1)]))
        yield from beside_shuf(folder, "cat *.txt | shuf", {"5,000 files of 20 lines": "{} *.txt"})

        write_lines(path, 10_000_000)
        jobs = {
            "10 M lines": "{} input --window 2GiB",
            "10 M lines, window of 128 MiB": "{} input --window 128MiB",
            "10 M lines, CNTK's order": cntk,
        }
        yield from beside_shuf(folder, "shuf input", jobs, 2)


def usage(job: str, path: Path, window_mib: int, *options: object) -> Row:
    # Started from here, a command would inherit this process's peak memory; `time` is small.
    script = '/usr/bin/time -f %M "$@" >/dev/null && grep rchar /proc/$$/io >&2'
    command = [SEQMILL, "shuffle", path, "--seed=1", f"--window={window_mib}MiB", *options]
    done = subprocess.run(["sh", "-c", script, "sh", *map(str, command)], stderr=subprocess.PIPE, check=True)
    peak_kib, _, read = done.stderr.split()[-3:]
    return {
        "Job": job,
        "Window": f"{window_mib} MiB",
        "Peak memory": f"{int(peak_kib) / 1024:.0f} MiB",
        "Input read": f"{int(read) / path.stat().st_size:.2f}×",
    }


def memory() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        path, index = write_lines(Path(name, "input"), 10_000_000), f"--index={name}/index"
        yield usage("10 M lines (1 GB)", path, 2)
        yield usage("10 M lines (1 GB)", path, 128, index)
        yield usage("Again, with the index", path, 128, index)
        yield usage("Shard 3/8, with the index", path, 128, index, "--shard=3/8")
        yield usage("Shard 3/7, with the index", path, 128, index, "--shard=3/7")
        yield usage("A resume at 99.9%, with the index", path, 128, index, "--start=9990000")
        yield usage("100 M empty lines, 8 threads", write_lines(path, 100_000_000, 1, 1), 128, "--threads=8")


def decode_all(decode: Callable[[bytes], bytes], fields: list[bytes]) -> None:
    deque(map(decode, fields), maxlen=0)


def text() -> Iterator[Row]:
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as name:
        path = Path(name, "input")
        for length in [32, 256, 8192]:
            fields = [base64.b64encode(random.bytes(length * 3 // 4)) for _ in range(2**20 // length)]
            table = b"\t".join(fields)
            path.write_bytes(table)

            job, bytes_seconds = f"Split, fields of {length:,} B", fill_seconds(16 * len(fields))
            for title, delimiters, peer in [
                (job, "\t", "memchr"),
                (f"{job}, 5 delimiters", "\t ,;|", "loop"),
            ]:
                ours, theirs = (rust_seconds("split", way, path, delimiters) for way in ["seqmill", peer])
                named = "`memchr`" if peer == "memchr" else "a byte loop"
                yield compared(title, "Rust", ours, (named, theirs), bytes_seconds)
            ours = best_seconds(partial(seqmill.split_fields, table, b"\t"), 0.1)
            theirs = best_seconds(partial(table.split, b"\t"), 0.1)
            yield compared(job, "Python", ours, ("`bytes.split`", theirs), fill_seconds(len(table)))

            job, bytes_seconds = f"Base64, fields of {length:,} B", fill_seconds(len(table) * 3 // 4)
            ours, loop, crate = (rust_seconds("base64", way, path) for way in ["seqmill", "loop", "crate"])
            faster = ("a byte loop", loop) if loop < crate else ("the `base64` crate", crate)
            yield compared(job, "Rust", ours, faster, bytes_seconds)
            ours = best_seconds(partial(decode_all, seqmill.decode_base64, fields), 0.1)
            theirs = best_seconds(partial(decode_all, binascii.a2b_base64, fields), 0.1)
            yield compared(job, "Python", ours, ("`binascii`", theirs), bytes_seconds)
