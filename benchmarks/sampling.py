"""Times building a sampler and drawing from it, on one thread, beside PyTorch and NumPy.

python benchmarks/sampling.py
"""

import numpy as np
import torch
from numpy.typing import NDArray

import seqmill
from timing import best_seconds, print_table


def row(title: str, weights: NDArray[np.float64]) -> list[str]:
    size, rng = len(weights), np.random.default_rng(0)
    shares, tensor = weights / weights.sum(), torch.from_numpy(weights)
    ours = best_seconds(lambda: seqmill.WeightedSampler(weights, seed=0).draw(size))
    peers = [
        best_seconds(lambda: torch.multinomial(tensor, size, replacement=True)),
        best_seconds(lambda: rng.choice(size, size, p=shares)),
    ]
    return [f"{size:,} {title}", f"{ours * 1e3:.2f}", *(f"{peer / ours:.1f}×" for peer in peers)]


if __name__ == "__main__":
    torch.set_num_threads(1)
    random = np.random.default_rng(0)
    cases = [
        ("uniform", random.random(1_000_000)),
        ("log-normal", random.lognormal(0, 2, 1_000_000)),
        ("of balanced classes", seqmill.balanced_weights(random.zipf(1.5, 1_000_000) % 1000)),
        ("uniform", random.random(10_000)),
    ]
    header = ["Weights, and as many draws", "ms", "speed over torch.multinomial", "over NumPy's choice"]
    print_table(header, (row(*case) for case in cases))
