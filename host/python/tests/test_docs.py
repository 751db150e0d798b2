"""Runs the commands and the Python code that the manual shows, in order, in a folder for each page."""

import gzip
import json
import os
import re
import subprocess
import sys
from base64 import b64encode
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from torch.utils.data import DataLoader

import seqmill

ROOT = Path(__file__).parents[3]
# Building, installing and the firmware are checked where they are done.
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
OWN_COMMANDS = re.compile(r"^(echo|seqmill|zcat) ")

pytestmark = pytest.mark.filterwarnings("ignore:This DataLoader will create")


def write_users_files():
    """The files that the pages take for granted."""
    codes = np.arange(2 * 200 * 3).reshape(2, 200, 3)
    np.save("codes.npy", codes)
    np.save("lengths.npy", [200, 120])
    pq.write_table(pa.table({"id": ["utt1", "utt2"], "codes": codes.tolist()}), "codes.parquet")
    manifest = [{"label": row % 40, "speaker": row % 50, "lang": "ab"[row % 2]} for row in range(400)]
    pq.write_table(pa.Table.from_pylist(manifest), "train.parquet")
    table = "label,speaker\n" + "".join(f"{row['label']},{row['speaker']}\n" for row in manifest)
    Path("table.csv.gz").write_bytes(gzip.compress(table.encode()))
    lines = "".join(json.dumps(row) + "\n" for row in manifest * 3)
    payload = b64encode(bytes(8)).decode()
    for name, text in {
        "codes.jsonl": json.dumps({"codes": codes[0].ravel().tolist()}),
        "phones.txt": "SIL 0\nA_B 1\nA_E 2\n",
        "ali.txt": "utt1 1 1 2 0\nutt2 0 1 2 2\n",
        "train.csv": table,
        "images.tsv": f"a\t3\t{payload}\n",
        "features.tsv": f"007\t{payload}\n",
    }.items():
        Path(name).write_text(text)
    for name in ["train", "a", "b", "part-0", "part-1"]:
        Path(f"{name}.jsonl").write_text(lines)
    names = {"codes": codes, "units": codes[..., 0], "lengths": [200, 120], "indices": [7, 9], "epoch": 0}
    names |= {"keys": ["utt1", "utt2"], "files": ["train.jsonl"], "dataset": manifest}
    names |= {"labels": [row["label"] for row in manifest], "speakers": [row["speaker"] for row in manifest]}
    return names | {"seqmill": seqmill, "json": json, "DataLoader": DataLoader}


def blocks(page):
    found = re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    return [(language, code) for language, code in found if language == "python" or OWN_COMMANDS.match(code)]


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = write_users_files()
    for language, code in blocks(page):
        if language == "python":
            exec(code, names)  # noqa: S102
        else:
            script = f'seqmill() {{ "$PYTHON" -m seqmill "$@"; }}\n{code}'
            subprocess.run(
                ["bash", "-eo", "pipefail", "-c", script],
                env=os.environ | {"PYTHON": sys.executable},
                check=True,
            )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_the_training_example_learns_under_torchrun(launch_ranks, tmp_path):
    arguments = ["--task=flipflop", "--length=6", "--steps=60", f"--plot={tmp_path / 'accuracy.png'}"]
    printed = launch_ranks(ROOT / "examples/train.py", *arguments)
    assert float(re.fullmatch(r"GRU: ([\d.]+)%.*\nTransformer: .*\n", printed)[1]) > 95
    assert (tmp_path / "accuracy.png").read_bytes().startswith(b"\x89PNG")
