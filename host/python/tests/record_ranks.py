"""Runs under torchrun, and records the batches that this rank gets."""

import json
import sys
from pathlib import Path

import torch.distributed
from accelerate import Accelerator
from torch.utils.data import DataLoader

from seqmill.torch import RecordDataset


def loader(path):
    dataset = RecordDataset(path, 8, seed=3, window="1KiB", transform=int, index=f"{path}.index")
    return DataLoader(dataset, batch_size=None, num_workers=2, collate_fn=torch.tensor)


def main(result, uneven, even):
    torch.distributed.init_process_group("gloo")
    seen = {"plain": []}
    for batch in loader(uneven):
        # This hangs if the ranks have different numbers of batches.
        torch.distributed.all_reduce(batch.sum())
        seen["plain"] += batch.tolist()
    seen["accelerate"] = torch.cat(list(Accelerator(cpu=True).prepare(loader(even)))).tolist()
    Path(f"{result}{torch.distributed.get_rank()}").write_text(json.dumps(seen))
    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    main(*sys.argv[1:])
