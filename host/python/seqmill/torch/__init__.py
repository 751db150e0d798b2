"""Datasets and samplers for PyTorch that are right under any number of workers and ranks."""

from .records import *  # noqa: F403
from .samplers import *  # noqa: F403
from .tasks import TaskDataset as TaskDataset
