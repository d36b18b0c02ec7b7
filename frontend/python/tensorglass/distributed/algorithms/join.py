"""Lets ranks with different numbers of batches train together.

A rank that has left its loop has *joined*. It stays in the `with`, and answers each collective of
the others with one of its own, until they have all joined.
"""

import abc
from collections.abc import Sequence
from typing import Any

import tensorglass as torch
from tensorglass import distributed as dist

__all__ = ["Join", "JoinHook", "Joinable"]


class JoinHook:
    """What a rank that has joined does for one Joinable."""

    def main_hook(self) -> None:
        """Makes the collectives that the other ranks make in one step."""

    def post_hook(self, is_last_joiner: bool) -> None:
        """Runs once, when all have joined."""


class Joinable(abc.ABC):
    """Something that communicates in each step. It calls `Join.notify_join_context` first."""

    @abc.abstractmethod
    def join_hook(self, **kwargs: Any) -> JoinHook:
        """Its hook, given the keywords of `Join`."""

    @property
    @abc.abstractmethod
    def join_device(self) -> torch.device:
        """The device of its collectives."""

    @property
    @abc.abstractmethod
    def join_process_group(self) -> Any:
        """Their group."""


class Join:
    """A `with` around a training loop. `joinables` are in the order in which they communicate.

    With `throw_on_early_termination`, every rank raises as soon as one has joined. That serves a
    model with collectives that no hook makes, such as SyncBatchNorm's.
    """

    def __init__(
        self,
        joinables: Sequence[Any],
        enable: bool = True,
        throw_on_early_termination: bool = False,
        **kwargs: Any,
    ) -> None:
        if not joinables:
            raise ValueError("Join: there is nothing to join")
        self._group, self._device = joinables[0].join_process_group, joinables[0].join_device
        if any(each.join_process_group is not self._group for each in joinables):
            raise ValueError("Join: the joinables have different process groups")
        self._joinables = list(joinables) if enable else []
        self._hooks = [each.join_hook(**kwargs) for each in self._joinables]
        self._throws = throw_on_early_termination
        self._working = dist.get_world_size(self._group)

    def __enter__(self) -> None:
        for joinable, hook in zip(self._joinables, self._hooks, strict=True):
            joinable._join_config = _Membership(self, joinable, hook)

    def __exit__(self, error_type: object, *rest: object) -> None:
        for joinable in self._joinables:
            joinable._join_config = None
        if error_type is not None or not self._joinables:
            return
        is_last = True
        while self._count_working(is_working=False)[0]:
            is_last = False
            for hook in self._hooks:
                hook.main_hook()
        for hook in self._hooks:
            hook.post_hook(is_last)

    def _count_working(self, is_working: bool) -> tuple[int, Any]:
        count = torch.full((1,), float(is_working), device=self._device)
        with dist.record_comm("who has batches left"):
            work: Any = dist.all_reduce(count, group=self._group, async_op=True)
        work.wait()
        self._working = int(count)
        if self._throws and 0 < self._working < dist.get_world_size(self._group):
            raise RuntimeError(
                f"Join: only {self._working} of the {dist.get_world_size(self._group)} ranks have "
                "another batch, and throw_on_early_termination is set"
            )
        return self._working, work

    @staticmethod
    def notify_join_context(joinable: Any) -> Any:
        """Tells the ranks that have joined that this one takes another step.

        For the first joinable, it returns the Work whose result counts the ranks that do.
        """
        member = getattr(joinable, "_join_config", None)
        if member is None or joinable is not member.join._joinables[0]:
            return None
        return member.join._count_working(is_working=True)[1]


class _Membership:
    """What a joinable knows of the `with` that it is in."""

    def __init__(self, join: Join, joinable: Any, hook: Any) -> None:
        self.join, self._joinable, self._hook = join, joinable, hook

    def announce(self, averages: bool) -> int:
        """For DistributedDataParallel's forward. Returns the rank whose buffers count."""
        Join.notify_join_context(self._joinable)
        source: int = self._hook.announce(averages, self.join._working)
        return source
