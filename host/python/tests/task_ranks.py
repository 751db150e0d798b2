"""Runs under torchrun, and records the batches that this rank gets."""

import json
import sys
from itertools import islice
from pathlib import Path

import torch
import torch.distributed
from accelerate import Accelerator, DataLoaderConfiguration
from torch.utils.data import DataLoader

from seqmill import Task
from seqmill.torch import TaskDataset

TASK = Task("cyclic", n_actions=2**31, length=1, seed=0)


def train(loader):
    seen = []
    for batch in loader:
        # This hangs if the ranks have different numbers of batches.
        torch.distributed.all_reduce(torch.ones(1))
        seen.append(batch["input_ids"].ravel().tolist())
    return seen


def batched(size, workers):
    return DataLoader(TaskDataset(TASK, 8, size), batch_size=None, num_workers=workers)


def main():
    torch.distributed.init_process_group("gloo")
    accelerator = Accelerator(cpu=True)
    # An accelerator exists, but has not prepared these loaders.
    seen = {"plain": train(batched(65, 2))}
    first, second = batched(65, 2), batched(65, 3)
    before = train(islice(first.dataset.track(first), 2))
    second.dataset.load_state_dict(first.dataset.state_dict())
    seen["resumed"] = before + train(second)

    prepared = accelerator.prepare(batched(64, 2))
    seen["accelerate_length"] = len(prepared)
    seen["accelerate"] = train(prepared)
    rows = DataLoader(TaskDataset(TASK, size=64), batch_size=8, num_workers=2)
    seen["accelerate_rows"] = train(accelerator.prepare(rows))
    sharding = Accelerator(cpu=True, dataloader_config=DataLoaderConfiguration(dispatch_batches=False))
    seen["accelerate_sharded"] = train(sharding.prepare(rows))

    loader = batched(64, 0)
    loader.dataset.load_state_dict(loader.dataset.state_dict() | {"epoch": 5, "position": 16})
    prepared = accelerator.prepare(loader)
    seen["accelerate_resumed"] = train(prepared) + train(prepared)
    Path(f"{sys.argv[1]}{torch.distributed.get_rank()}").write_text(json.dumps(seen))
    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    main()
