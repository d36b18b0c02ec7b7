"""The default generators of the GPUs. The state of each is a seed and a position."""

import os
import struct
from collections.abc import Iterable

from tensorglass import _C, _constants
from tensorglass._backend import Where
from tensorglass._tensor import Tensor
from tensorglass.cuda._gpus import backend

__all__ = [
    "get_rng_state",
    "get_rng_state_all",
    "initial_seed",
    "manual_seed",
    "manual_seed_all",
    "seed",
    "seed_all",
    "set_rng_state",
    "set_rng_state_all",
]

_STATE = struct.Struct("<qq")


def _signed(seed: int) -> int:
    if not -(2**63) <= seed < 2**64:
        raise ValueError("manual_seed: the seed does not fit in 64 bits")
    return seed - 2**64 if seed >= 2**63 else seed


def manual_seed(seed: int) -> None:
    """Seeds the current GPU. As in PyTorch, it does nothing where there is none."""
    if _C._gpu_count() > 0:
        _C._set_gpu_random_state(backend.resolve(None), _signed(int(seed)), 0)


def manual_seed_all(seed: int) -> None:
    """Seeds every GPU, without starting any."""
    _C._seed_all_gpus(_signed(int(seed)))


def seed() -> None:
    """Gives the current GPU a seed that the system picks."""
    manual_seed(int.from_bytes(os.urandom(8), "little"))


def seed_all() -> None:
    """Gives every GPU one seed that the system picks."""
    manual_seed_all(int.from_bytes(os.urandom(8), "little"))


def initial_seed() -> int:
    """The seed that the current GPU last started from."""
    return _C._gpu_random_state(backend.resolve(None))[0] % 2**64


def get_rng_state(device: Where = "cuda") -> Tensor:
    """The state of a GPU's generator, as 16 bytes on the CPU."""
    packed = _STATE.pack(*_C._gpu_random_state(backend.resolve(device)))
    return _C._tensor_from_data(list(packed), _constants.uint8)


def set_rng_state(new_state: Tensor, device: Where = "cuda") -> None:
    """Continues from a state that `get_rng_state` gave."""
    if str(new_state.dtype) != "torch.uint8" or tuple(new_state.shape) != (_STATE.size,):
        raise RuntimeError(
            f"a GPU generator's state is {_STATE.size} bytes, not a tensor of {new_state.dtype} "
            f"with sizes {list(new_state.shape)}"
        )
    _C._set_gpu_random_state(backend.resolve(device), *_STATE.unpack(bytes(new_state.tolist())))


def get_rng_state_all() -> list[Tensor]:
    """The state of each GPU's generator."""
    return [get_rng_state(index) for index in range(_C._gpu_count())]


def set_rng_state_all(new_states: Iterable[Tensor]) -> None:
    """Continues from states that `get_rng_state_all` gave. Those of absent GPUs are passed over."""
    for index, state in zip(range(_C._gpu_count()), new_states, strict=False):
        set_rng_state(state, index)
