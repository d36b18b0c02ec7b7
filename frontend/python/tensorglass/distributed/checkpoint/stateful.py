"""What a checkpoint's dict may hold in place of a `state_dict`."""

from typing import Any, Protocol, runtime_checkable

__all__ = ["Stateful"]


@runtime_checkable
class Stateful(Protocol):
    """Anything with these two methods. Saving calls the first, and loading calls both."""

    def state_dict(self) -> dict[str, Any]:
        """What is saved, and what is loaded into."""

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Takes that back, once it is loaded."""
