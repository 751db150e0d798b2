"""Fast, reproducible training data for sequence models.

>>> import seqmill
>>> task = seqmill.Task("symmetric", n=5, length=512, seed=0)
>>> task.batch(1024)["label_ids"].shape
(1024, 512)

`seqmill.torch` has the datasets and samplers for PyTorch.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from ._native import Task as Task
from ._native import __version__ as __version__
from ._native import inspect as inspect
from ._native import score as score
from ._native import tasks as tasks
from .decoding import *
from .firmware import *
from .huggingface import load_dataset as load_dataset
from .masking import *
from .sampling import *
from .shuffling import *

if TYPE_CHECKING:
    from . import torch as torch
else:

    def __getattr__(name: str) -> ModuleType:
        # PyTorch is optional, and slow to import.
        if name == "torch":
            return import_module(".torch", __name__)
        raise AttributeError(f"module 'seqmill' has no attribute {name!r}")
