"""A sampler that gives each of several processes its own share of a data set."""

from collections.abc import Iterator
from typing import Any, TypeVar

import tensorglass as torch
from tensorglass._C import Generator
from tensorglass.utils.data.sampler import Sampler, _batch_count, _numbers

_Index = TypeVar("_Index", covariant=True)


class DistributedSampler(Sampler[_Index]):
    """Every `num_replicas`-th index of an order that all the processes work out alike.

    The shares are equally long: the order wraps round, or with `drop_last` is cut short. Call
    `set_epoch` before each epoch, or each is shuffled in the same way. `num_replicas` and `rank`
    are by default those of the default process group.
    """

    def __init__(
        self,
        dataset: Any,
        num_replicas: int | None = None,
        rank: int | None = None,
        shuffle: bool = True,
        seed: int = 0,
        drop_last: bool = False,
    ) -> None:
        if num_replicas is None or rank is None:
            from tensorglass import distributed

            num_replicas = distributed.get_world_size() if num_replicas is None else num_replicas
            rank = distributed.get_rank() if rank is None else rank
        if not 0 <= rank < num_replicas:
            raise ValueError(f"DistributedSampler: there is no rank {rank} among {num_replicas}")
        self.dataset = dataset
        self.num_replicas = num_replicas
        self.rank = rank
        self.shuffle = shuffle
        self.seed = seed
        self.drop_last = drop_last
        self.epoch = 0
        self.num_samples = _batch_count(len(dataset), num_replicas, drop_last)
        self.total_size = self.num_samples * num_replicas

    def set_epoch(self, epoch: int) -> None:
        """Picks the shuffle."""
        self.epoch = epoch

    def __iter__(self) -> Iterator[Any]:
        size = len(self.dataset)
        share = (
            torch.arange(self.num_samples, device="cpu") * self.num_replicas + self.rank
        ) % max(size, 1)
        if self.shuffle:
            generator = Generator().manual_seed(self.seed + self.epoch)
            share = torch.randperm(size, generator=generator, device="cpu")[share]
        return _numbers(share)

    def __len__(self) -> int:
        return self.num_samples
