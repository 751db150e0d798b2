"""Times the C interface on this machine, beside the plain loops of c.c."""

import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import ROOT, SEQMILL, Row, compared, fill_seconds

CAPI = ROOT / "core/capi"
TABLES = ["gridworld --n 11 --name grid", "cyclic --n 300 --n-actions 7 --name ring", "symmetric --name s5"]


def output(*command: str | Path) -> str:
    return subprocess.run(command, cwd=CAPI, check=True, stdout=subprocess.PIPE, text=True).stdout


def calls() -> Iterator[Row]:
    output("cargo", "build", "--quiet", "--release", "--target-dir", "target")
    tables = [output(SEQMILL, "export", *table.split(), "--language=c") for table in TABLES]
    with TemporaryDirectory() as folder:
        Path(folder, "tables.h").write_text("".join(tables))
        program, sources = Path(folder, "c"), [ROOT / "benchmarks/c.c", CAPI / "target/release/libseqmill.a"]
        output("gcc", "-O2", "-Iinclude", f"-I{folder}", "-Wl,--gc-sections", *sources, "-o", program)
        lines = output(program).splitlines()
    for job, seconds, peer, peer_seconds, size in (line.split("|") for line in lines):
        yield compared(job, "C", float(seconds), (peer, float(peer_seconds)), fill_seconds(int(size)))
