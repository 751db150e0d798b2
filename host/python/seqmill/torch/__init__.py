"""Datasets and samplers for PyTorch that are right under any number of workers and ranks."""

from .records import *
from .samplers import *
from .tasks import TaskDataset as TaskDataset
