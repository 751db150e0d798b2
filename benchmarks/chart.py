"""Draws the README's chart from the tables of the benchmarks page."""

import matplotlib
from matplotlib.figure import Figure

from timing import ROOT

# A bar's title and peer, and the table, the start of the row and the column that hold its figure.
BARS = [
    ("Batches of parity", "NumPy", "generating.defaults", "parity |", "Python, narrow"),
    ("Batches of S5", "numba", "generating.defaults", "symmetric |", "Python, narrow"),
    ("Batches of S5, all 120 tokens", "numba", "generating.defaults", "group |", "Python, narrow"),
    ("Batches of S12, all tokens", "numba", "generating.options", "group group=S12 |", "Python, narrow"),
    ("S5 to Parquet", "numba + PyArrow", "generating.files", "100000 × 512 as parquet", "Speed"),
    ("S5 to JSON Lines", "numba + orjson", "generating.files", "100000 × 512 as jsonl", "Speed"),
    ("Codec masks", "NumPy", "masking.arrays", "`spec_augment`, 256", "Speed"),
    (
        "A million weighted draws",
        "torch.multinomial",
        "sampling.draws",
        "1,000,000 uniform weights, and as many draws | Python",
        "Speed",
    ),
    ("Shuffling 1 GB in 128 MiB", "GNU shuf", "shuffling.lines", "10 M lines, window", "Speed"),
]


def speed(table: str, start: str, column: str) -> float:
    header, *rows = (line.removeprefix("| ") for line in table.splitlines())
    row = next(row for row in rows if row.startswith(start))
    return float(row.split(" | ")[header.split(" | ").index(column)].rstrip("× |"))


def draw(tables: dict[str, str]) -> None:
    speeds = [speed(tables[table], start, column) for _, _, table, start, column in BARS]
    # A fixed salt and no date, so that the same figures give the same file.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "seqmill", "font.size": 10})
    figure = Figure(figsize=(8, 0.8 + 0.3 * len(BARS)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh([bar[0] for bar in BARS], speeds, 0.65, color="#2a6fb0")
    axes.bar_label(
        bars, [f"{ratio:g}×  {bar[1]}" for ratio, bar in zip(speeds, BARS, strict=True)], padding=4
    )
    axes.axvline(1, color="white", linewidth=1)
    axes.set(xlim=(0, 1.45 * max(speeds)), xticks=[1], xticklabels=["1× (the peer)"])
    axes.set_title("Speed as a multiple of the peer's", loc="left", fontweight="bold")
    axes.invert_yaxis()
    axes.tick_params(left=False)
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(ROOT / "docs/images/speed.svg", metadata={"Date": None, "Creator": None})
