"""Measures the tables of docs/benchmarks.md."""

import argparse
import importlib
import re
import subprocess
from collections.abc import Iterable, Iterator

import numpy as np

import chart
from timing import ROOT, Row

PAGE = ROOT / "docs/benchmarks.md"
# A table stands below a comment that names the function which measures it.
TABLE = re.compile(r"<!-- (\w+\.\w+) -->\n\n((?:\|.*\n)+)")


def markdown(rows: Iterable[Row]) -> Iterator[str]:
    for number, row in enumerate(rows):
        if number == 0:
            yield f"| {' | '.join(row)} |\n{'|---' * len(row)}|\n"
        yield "| " + " | ".join(cell.replace("|", "\\|") for cell in row.values()) + " |\n"


def measure(name: str) -> str:
    module, function = name.split(".")
    print(f"\n{name}\n")
    table = f"<!-- {name} -->\n\n"
    for line in markdown(getattr(importlib.import_module(module), function)()):
        print(line, end="", flush=True)
        table += line
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help="such as generating.files; all of them by default")
    parser.add_argument("--write", action="store_true", help="put the new figures in the page and the chart")
    parser.add_argument("--no-build", action="store_true", help="time the programs as they were last built")
    options = parser.parse_args()
    if not options.no_build:
        subprocess.run(["cargo", "build", "--release", "--bins", "--examples"], cwd=ROOT, check=True)
    # Once it has freed a large block, glibc keeps smaller ones, which spares the peers their page faults.
    np.empty(30 << 20, np.uint8)
    standing = {match[1]: match[0] for match in TABLE.finditer(PAGE.read_text())}
    for name in options.tables or standing:
        table = measure(name)
        if options.write:
            PAGE.write_text(PAGE.read_text().replace(standing[name], table))
    if options.write:
        chart.draw(dict(TABLE.findall(PAGE.read_text())))


if __name__ == "__main__":
    main()
