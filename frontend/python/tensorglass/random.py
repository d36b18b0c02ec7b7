"""The default generator. With the same seed, it gives PyTorch's values."""

import contextlib
from collections.abc import Iterable, Iterator

from tensorglass import _C, _types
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


class _States:
    """Where the default generators of all devices stand now. Taking it starts no GPU."""

    def __init__(self) -> None:
        self.cpu = get_rng_state()  # The simulated devices draw from this one too.
        self.gpus = _C._save_gpu_generators()

    def restore(self) -> None:
        set_rng_state(self.cpu)
        _C._restore_gpu_generators(self.gpus)


@contextlib.contextmanager
def fork_rng(
    devices: Iterable[_types.DeviceLike] | None = None,
    enabled: bool = True,
    _caller: str = "fork_rng",
    _devices_kw: str = "devices",
    device_type: str | None = None,
) -> Iterator[None]:
    """Puts the generators back as they were when the block ends.

    Those are the CPU's, and the ones of `devices`, which by default are all of `device_type`.
    """
    kind = _types.device(device_type or "cuda").type
    with contextlib.ExitStack() as restore:
        if enabled and kind != "meta":
            restore.callback(set_rng_state, get_rng_state())
        if enabled and kind == "cuda" and devices is None:
            restore.callback(_C._restore_gpu_generators, _C._save_gpu_generators())
        elif enabled and kind == "cuda":
            for each in devices or ():
                device = _types.device(kind, each) if isinstance(each, int) else _types.device(each)
                if device.type == "cuda":
                    state = _C._gpu_random_state(device)
                    restore.callback(_C._set_gpu_random_state, device, *state)
        yield
