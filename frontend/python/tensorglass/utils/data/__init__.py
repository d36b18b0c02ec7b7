"""Data sets, samplers and the DataLoader.

A data set gives the item for an index, a sampler chooses the indices, a collate function joins
items into a batch, and the DataLoader drives the three, in worker processes if asked.
"""

from typing import Any

from tensorglass import _missing
from tensorglass.utils.data._utils.collate import default_collate, default_convert
from tensorglass.utils.data._utils.worker import get_worker_info
from tensorglass.utils.data.dataloader import DataLoader
from tensorglass.utils.data.dataset import (
    ChainDataset,
    ConcatDataset,
    Dataset,
    IterableDataset,
    StackDataset,
    Subset,
    TensorDataset,
    random_split,
)
from tensorglass.utils.data.distributed import DistributedSampler
from tensorglass.utils.data.sampler import (
    BatchSampler,
    RandomSampler,
    Sampler,
    SequentialSampler,
    SubsetRandomSampler,
    WeightedRandomSampler,
)

__all__ = [
    "BatchSampler",
    "ChainDataset",
    "ConcatDataset",
    "DataLoader",
    "Dataset",
    "DistributedSampler",
    "IterableDataset",
    "RandomSampler",
    "Sampler",
    "SequentialSampler",
    "StackDataset",
    "Subset",
    "SubsetRandomSampler",
    "TensorDataset",
    "WeightedRandomSampler",
    "default_collate",
    "default_convert",
    "get_worker_info",
    "random_split",
]


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)
