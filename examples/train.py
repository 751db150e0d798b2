"""Trains a small recurrent model and a small Transformer on short sequences, and tests them on long ones.

    python examples/train.py --plot accuracy.png
    torchrun --standalone --nproc-per-node 2 examples/train.py --plot accuracy.png

It needs torch and matplotlib, and about two minutes on a CPU.
"""

import argparse
import gc
import os
from pathlib import Path
from typing import Any

import torch
from matplotlib.figure import Figure
from torch import Tensor, distributed, nn
from torch.utils.data import DataLoader

import seqmill
from seqmill.torch import TaskDataset

WIDTH = 64
BATCH_SIZE = 64


class Recurrent(nn.Module):
    def __init__(self, task: seqmill.Task) -> None:
        super().__init__()
        self.embed = nn.Embedding(task.n_tokens + 1, WIDTH)
        self.gru = nn.GRU(WIDTH, WIDTH, batch_first=True)
        self.read = nn.Linear(WIDTH, task.n_labels)

    def forward(self, tokens: Tensor) -> Any:
        return self.read(self.gru(self.embed(tokens))[0])


class Transformer(nn.Module):
    """The causal mask and the begin token are its only sense of position, so it can read any length."""

    def __init__(self, task: seqmill.Task) -> None:
        super().__init__()
        self.embed = nn.Embedding(task.n_tokens + 1, WIDTH)
        layer = nn.TransformerEncoderLayer(
            WIDTH, 4, 2 * WIDTH, 0.0, "gelu", batch_first=True, norm_first=True
        )
        self.layers = nn.TransformerEncoder(layer, 3, nn.LayerNorm(WIDTH), enable_nested_tensor=False)
        self.read = nn.Linear(WIDTH, task.n_labels)

    def forward(self, tokens: Tensor) -> Any:
        mask = nn.Transformer.generate_square_subsequent_mask(tokens.shape[1])
        return self.read(self.layers(self.embed(tokens), mask, is_causal=True))


def train(model: nn.Module, task: seqmill.Task, steps: int) -> None:
    ranks = distributed.get_world_size() if distributed.is_initialized() else 1
    if ranks > 1:
        model = nn.parallel.DistributedDataParallel(model)
    # The dataset finds its rank, and gives each its own share of every step.
    dataset = TaskDataset(task, BATCH_SIZE // ranks, steps * BATCH_SIZE, begin_token=task.n_tokens)
    optimizer = torch.optim.AdamW(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 4e-3, total_steps=len(dataset))
    for batch in DataLoader(dataset, batch_size=None):
        loss = nn.functional.cross_entropy(
            model(batch["input_ids"]).flatten(0, 1), batch["label_ids"].flatten()
        )
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()


@torch.no_grad()
def test(model: nn.Module, task: seqmill.Task, length: int) -> dict[str, Any]:
    tokens = task.batch(2000, length=length, begin_token=task.n_tokens)["input_ids"]
    predictions = model.eval()(torch.from_numpy(tokens)).argmax(-1)
    return seqmill.score(task, predictions[:, 1:].numpy(), tokens[:, 1:])


def plot(scores: dict[str, dict[str, Any]], title: str, trained_length: int, path: Path) -> None:
    figure = Figure(figsize=(7, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.axvspan(0, trained_length - 1, color="#eeeeee", label="Training positions")
    for (name, score), colour in zip(scores.items(), ["#0072B2", "#D55E00"], strict=True):
        axes.plot(score["by_position"], color=colour, linewidth=2, label=name)
    axes.plot(score["baseline_by_position"], "--", color="#777777", label="Commonest label")
    axes.set(
        title=title,
        xlabel="Position",
        ylabel="Accuracy",
        ylim=(0, 1.03),
        xlim=(0, len(score["by_position"]) - 1),
    )
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="center right")
    figure.savefig(path, dpi=130)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--task", default="cyclic", help="any task that needs no options")
    parser.add_argument("--length", type=int, default=24, help="for training; the test is four times as long")
    parser.add_argument("--steps", type=int, default=4000)
    parser.add_argument("--plot", type=Path, default=Path("accuracy.png"))
    options = parser.parse_args()
    if "RANK" in os.environ:
        distributed.init_process_group("gloo")

    torch.manual_seed(0)
    task = seqmill.Task(options.task, length=options.length, seed=0)
    models = {"GRU": Recurrent(task), "Transformer": Transformer(task)}
    for model in models.values():
        train(model, task, options.steps)

    if int(os.environ.get("RANK", "0")) == 0:
        scores = {name: test(model, task, 4 * options.length) for name, model in models.items()}
        for name, score in scores.items():
            print(f"{name}: {score['token_accuracy']:.1%} at length {4 * options.length}")
        plot(scores, f"{options.task}, trained at length {options.length}", options.length, options.plot)
    if distributed.is_initialized():
        # A rank can abort if it exits while Gloo's threads live, as they do until DDP is collected.
        distributed.barrier()
        gc.collect()
        distributed.destroy_process_group()


if __name__ == "__main__":
    main()
