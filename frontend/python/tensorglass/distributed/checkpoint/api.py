"""Makes a step of a save or a load succeed on every rank, or fail on every rank."""

from collections.abc import Callable
from typing import Any

from tensorglass import distributed as dist

__all__ = ["CheckpointException"]


class CheckpointException(BaseException):
    """A save or a load failed. As in PyTorch, `except Exception` does not catch it."""

    def __init__(self, msg: str, failures: dict[int, tuple[BaseException, Any]]) -> None:
        super().__init__(msg, failures)
        #: For each rank that failed, its error and None, where PyTorch has a traceback.
        self.failures = failures

    def __str__(self) -> str:
        ranks_by_cause: dict[str, list[int]] = {}
        for rank, (error, _) in self.failures.items():
            ranks_by_cause.setdefault(f"{type(error).__name__}: {error}", []).append(rank)
        causes = (f"\n  on the ranks {ranks}: {cause}" for cause, ranks in ranks_by_cause.items())
        return f"{self.args[0]}{''.join(causes)}"


def _attempt(step: Callable[[], Any]) -> tuple[Any, BaseException | None]:
    try:
        return step(), None
    except Exception as error:
        # Any rank must be able to unpickle it.
        is_plain = type(error).__module__ == "builtins"
        return None, error if is_plain else RuntimeError(f"{type(error).__name__}: {error}")


class _Ranks:
    """The ranks that share a save or a load. There may be one, with no process group."""

    def __init__(self, group: Any, no_dist: bool, failure: str) -> None:
        self._group, self._failure = group, failure
        self._is_alone = no_dist or not dist.is_initialized()
        self.rank: int = 0 if self._is_alone else dist.get_rank(group)
        self.size: int = 1 if self._is_alone else dist.get_world_size(group)

    def together(
        self, own: Callable[[], Any], decide: Callable[[list[Any]], list[Any]] | None = None
    ) -> Any:
        """Runs `own` on each rank. The first then turns the results into an answer for each."""
        outcomes: list[Any] = [_attempt(own)]
        first = 0 if self._is_alone else dist.get_process_group_ranks(self._group)[0]
        if self.size > 1:
            outcome, outcomes = outcomes[0], [None] * self.size
            dist.gather_object(outcome, outcomes if self.rank == 0 else None, first, self._group)
        replies: list[Any] = [None] * self.size
        if self.rank == 0:
            answers = None
            failures = {rank: (error, None) for rank, (_, error) in enumerate(outcomes) if error}
            if decide is not None and not failures:
                answers, error = _attempt(lambda: decide([result for result, _ in outcomes]))
                failures = {0: (error, None)} if error else {}
            replies = [(answer, failures) for answer in answers or replies]
        if self.size > 1:
            sent, replies = replies if self.rank == 0 else None, [None]
            dist.scatter_object_list(replies, sent, first, self._group)
        answer, failures = replies[0]
        if failures:
            raise CheckpointException(self._failure, failures)
        return answer
