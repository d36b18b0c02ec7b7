"""The default generator. With the same seed, it gives PyTorch's values."""

from tensorglass import _C
from tensorglass._tensor import Tensor

default_generator: _C.Generator = _C._default_generator()


def manual_seed(seed: int) -> _C.Generator:
    """Starts the default generator again from `seed`, and returns it. It seeds the GPUs too."""
    default_generator.manual_seed(int(seed))
    _C._seed_all_gpus((initial_seed() + 2**63) % 2**64 - 2**63)
    return default_generator


def seed() -> int:
    """Starts it again from a seed that the system picks, and returns that."""
    return manual_seed(default_generator.seed()).initial_seed()


def initial_seed() -> int:
    """The seed that it last started from."""
    return default_generator.initial_seed()


def get_rng_state() -> Tensor:
    """Its whole state, as a tensor of bytes."""
    return default_generator.get_state()


def set_rng_state(new_state: Tensor) -> None:
    """Continues from a state that `get_rng_state` gave."""
    default_generator.set_state(new_state)
