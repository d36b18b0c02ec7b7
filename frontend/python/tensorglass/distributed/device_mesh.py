"""Ranks laid out on a grid, with a process group for each line of it."""

import math
import os
from collections.abc import Sequence
from typing import Any

import tensorglass as torch
from tensorglass import _C
from tensorglass import distributed as dist

__all__ = ["DeviceMesh", "init_device_mesh"]


def _prepare(device_type: str) -> None:
    """Joins the job if that has not been done, and gives this rank a GPU if it has chosen none."""
    if torch.device(device_type).index is not None:
        raise RuntimeError(f"a mesh takes a type of device, such as 'cuda', not {device_type!r}")
    if device_type == "cuda" and "LOCAL_RANK" in os.environ and not _C._is_gpu_initialized():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    if not dist.is_initialized():
        dist.init_process_group("nccl" if device_type == "cuda" else "gloo")


def _own_group(lines: list[list[int]]) -> Any:
    """Makes a group of each line, as every rank must, and returns the one that has this rank."""
    if lines == [list(range(dist.get_world_size()))]:
        return dist.group.WORLD
    groups = [(line, dist.new_group(line)) for line in lines]
    return next((group for line, group in groups if dist.get_rank() in line), None)


class DeviceMesh:
    """A grid of ranks. Every rank of the job makes it, with the same arguments.

    A DTensor lies on a mesh of one dimension. `mesh["name"]` takes one out of a larger grid.
    """

    def __init__(
        self,
        device_type: str,
        mesh: Any,
        *,
        mesh_dim_names: Sequence[str] | None = None,
        _groups: Sequence[Any] | None = None,
    ) -> None:
        self.device_type = device_type
        self.mesh = torch.as_tensor(mesh, dtype=torch.int32, device="cpu").clone()
        self.mesh_dim_names = None if mesh_dim_names is None else tuple(mesh_dim_names)
        self._ranks: list[int] = self.mesh.flatten().tolist()
        names = self.mesh_dim_names
        if names is not None and not len(names) == len(set(names)) == self.ndim:
            raise RuntimeError(f"a mesh of shape {self.shape} cannot have the dimensions {names}")
        if _groups is None:
            _prepare(device_type)
            world = dist.get_world_size()
            if len(set(self._ranks) & set(range(world))) != len(self._ranks) or not self.ndim:
                raise RuntimeError(
                    f"a mesh holds different ranks out of the job's {world}, not {self._ranks}"
                )
            lines = [
                self.mesh.movedim(dim, -1).reshape(-1, size).tolist()
                for dim, size in enumerate(self.shape)
            ]
            if any(line != sorted(line) for each in lines for line in each):
                raise RuntimeError(f"ranks must rise along a mesh: {self.mesh.tolist()}")
            _groups = [_own_group(each) for each in lines]
        self._groups = list(_groups)
        places = (self.mesh == dist.get_rank()).nonzero().tolist()
        self._coordinate = tuple(places[0]) if places else None

    @staticmethod
    def from_group(
        group: Any, device_type: str, mesh: Any = None, *, mesh_dim_names: Any = None
    ) -> "DeviceMesh":
        """The mesh of one dimension over a group that exists."""
        ranks = dist.get_process_group_ranks(group)
        if mesh is not None and torch.as_tensor(mesh).tolist() != ranks:
            raise ValueError(f"the group has the ranks {ranks}, and the mesh has {mesh}")
        return DeviceMesh(device_type, ranks, mesh_dim_names=mesh_dim_names, _groups=[group])

    @property
    def ndim(self) -> int:
        """How many dimensions it has."""
        return len(self.shape)

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each."""
        return tuple(self.mesh.shape)

    def size(self, mesh_dim: int | None = None) -> int:
        """How many ranks it has, or has along one dimension."""
        return len(self._ranks) if mesh_dim is None else self.shape[mesh_dim]

    def _dim(self, mesh_dim: int | str | None) -> int:
        if self._coordinate is None:
            raise RuntimeError(f"rank {dist.get_rank()} is not in the mesh {self.mesh.tolist()}")
        if mesh_dim is None and self.ndim > 1:
            raise RuntimeError(f"say which dimension of {self} is meant")
        if not isinstance(mesh_dim, str):
            return mesh_dim or 0
        if self.mesh_dim_names is None or mesh_dim not in self.mesh_dim_names:
            raise KeyError(f"{self} has no dimension {mesh_dim!r}")
        return self.mesh_dim_names.index(mesh_dim)

    def get_group(self, mesh_dim: int | str | None = None) -> Any:
        """The group of the line that runs through this rank along a dimension."""
        return self._groups[self._dim(mesh_dim)]

    def get_all_groups(self) -> list[Any]:
        """That group for each dimension."""
        return list(self._groups)

    def get_rank(self) -> int:
        """This rank's number in the job."""
        return int(dist.get_rank())

    def get_local_rank(self, mesh_dim: int | str | None = None) -> int:
        """This rank's place along a dimension."""
        dim = self._dim(mesh_dim)
        return int((self._coordinate or ())[dim])

    def get_coordinate(self) -> tuple[int, ...] | None:
        """This rank's place in the grid, if it has one."""
        return self._coordinate

    def __getitem__(self, names: str | Sequence[str]) -> "DeviceMesh":
        """The part through this rank that has the named dimensions."""
        names = (names,) if isinstance(names, str) else tuple(names)
        dims = [self._dim(name) for name in names]
        if dims != sorted(set(dims)):
            raise KeyError(f"{names} are not in the order of {self}")
        places = enumerate(self._coordinate or ())
        part = self.mesh[tuple(slice(None) if dim in dims else at for dim, at in places)]
        groups = [self._groups[dim] for dim in dims]
        return DeviceMesh(self.device_type, part, mesh_dim_names=names, _groups=groups)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, DeviceMesh) and self.__key() == other.__key())

    def __hash__(self) -> int:
        return hash(self.__key())

    def __key(self) -> tuple[Any, ...]:
        return self.device_type, self.shape, tuple(self._ranks), self.mesh_dim_names

    def __deepcopy__(self, memo: dict[Any, Any]) -> "DeviceMesh":
        return self

    def __repr__(self) -> str:
        shape = str(self.shape)
        if self.mesh_dim_names:
            named = zip(self.mesh_dim_names, self.shape, strict=True)
            shape = f"({', '.join(f'{name}={size}' for name, size in named)})"
        return f"DeviceMesh({shape}, {self.device_type!r}, stride={self.mesh.stride()})"


def init_device_mesh(
    device_type: str, mesh_shape: Sequence[int], *, mesh_dim_names: Sequence[str] | None = None
) -> DeviceMesh:
    """The job's ranks, in order, on a grid of this shape."""
    ranks = torch.arange(math.prod(mesh_shape), device="cpu").view(tuple(mesh_shape))
    return DeviceMesh(device_type, ranks, mesh_dim_names=mesh_dim_names)


def _default_mesh(device_type: str) -> DeviceMesh:
    _prepare(device_type)
    return DeviceMesh.from_group(dist.group.WORLD, device_type)
