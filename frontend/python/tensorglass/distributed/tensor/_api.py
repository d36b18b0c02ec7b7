"""`DTensor`: a wrapper that has the shape of the whole tensor, and holds this rank's part."""

from collections.abc import Sequence
from typing import Any

import tensorglass as torch
from tensorglass import _C
from tensorglass import distributed as dist
from tensorglass._tensor import Tensor
from tensorglass.autograd.function import Function
from tensorglass.distributed.device_mesh import DeviceMesh, _default_mesh
from tensorglass.distributed.tensor import _reductions, _rules
from tensorglass.distributed.tensor._spec import (
    REPLICATE,
    Spec,
    only_placement,
    part_of,
    placed,
)
from tensorglass.distributed.tensor.placement_types import Partial, Placement, Shard

_Placements = Sequence[Placement] | None
_DATA: Any = vars(_C.TensorBase)["data"]


class DTensor(Tensor):
    """One tensor over a mesh. Every rank must make the same calls on it, in the same order."""

    _local_tensor: Tensor
    _spec: Spec
    #: For a view of a gathered copy, what it must be kept equal to. See `_rules.Origin`.
    _origin: Any = None

    def __new__(cls, local: Tensor, spec: Spec, strides: Sequence[int] | None = None) -> Any:
        if spec.placement == REPLICATE:
            strides = local.stride()
        made = Tensor._make_wrapper_subclass(
            cls, spec.shape, strides, dtype=local.dtype, device=local.device
        )
        made._local_tensor, made._spec = local, spec
        return made

    @classmethod
    def __torch_dispatch__(cls, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return _rules.dispatch(func, args, kwargs or {})

    @classmethod
    def __torch_function__(cls, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        # It is a composite, which would reach the dispatcher as a collective for each tensor.
        if func is _C._functions._foreach_norm:
            norms = _reductions.norms_together(*args, **kwargs or {})
            if norms is not NotImplemented:
                return norms
        return _C._disabled_torch_function_impl(func, types, args, kwargs)

    @property
    def device_mesh(self) -> DeviceMesh:
        """The ranks that it is spread over."""
        return self._spec.mesh

    @property
    def placements(self) -> tuple[Placement, ...]:
        """How it is spread over them."""
        return (self._spec.placement,)

    @property
    def data(self) -> Tensor:
        """The same elements, hidden from autograd. `Module.to` converts by setting it."""
        alias: Tensor = DTensor(self._local_tensor.data, self._spec, self.stride())
        return alias

    @data.setter
    def data(self, other: Tensor) -> None:
        if not isinstance(other, DTensor):
            raise RuntimeError("data: a DTensor takes only a DTensor; see distribute_tensor")
        _DATA.__set__(self, other)
        self._local_tensor, self._spec = other._local_tensor, other._spec

    @staticmethod
    def from_local(
        local_tensor: Tensor,
        device_mesh: DeviceMesh | None = None,
        placements: _Placements = None,
        *,
        run_check: bool = False,
        shape: Sequence[int] | None = None,
        stride: Sequence[int] | None = None,
    ) -> "DTensor":
        """The tensor of which each rank has given its part. Uneven shards need `shape`.

        With `run_check`, a replicated tensor takes the first rank's elements, and the ranks'
        shapes and dtypes are compared.
        """
        mesh = device_mesh or _default_mesh(local_tensor.device.type)
        placement = only_placement(mesh, placements, local_tensor.dim())
        sizes = list(local_tensor.shape if shape is None else shape)
        if shape is None and isinstance(placement, Shard):
            sizes[placement.dim] *= mesh.size()
        spec = Spec(mesh, placement, tuple(sizes))
        if spec.local_shape() != tuple(local_tensor.shape):
            raise ValueError(
                f"from_local: this rank's part of {sizes} as {placement!r} has the shape "
                f"{list(spec.local_shape())}, not {list(local_tensor.shape)}"
            )
        local = _on_mesh(local_tensor, mesh)
        if run_check:
            _check_and_agree(local, spec)
        result: DTensor = _FromLocal.apply(local, spec, stride)
        return result

    def to_local(self, *, grad_placements: _Placements = None) -> Tensor:
        """This rank's part, over the same memory."""
        if not (self.requires_grad and torch.is_grad_enabled()):
            return self._local_tensor
        placement = only_placement(self.device_mesh, grad_placements or self.placements, self.ndim)
        local: Tensor = _ToLocal.apply(self, placement)
        return local

    def redistribute(
        self, device_mesh: DeviceMesh | None = None, placements: _Placements = None
    ) -> "DTensor":
        """The same tensor under another placement. This is a collective."""
        if device_mesh not in (None, self.device_mesh):
            raise NotImplementedError("redistribute: a DTensor stays on its mesh")
        if placements is None:
            raise RuntimeError("redistribute: give the placements")
        placement = only_placement(self.device_mesh, placements, self.ndim)
        result: DTensor = _Redistribute.apply(self, placement)
        return result

    def full_tensor(self, *, grad_placements: _Placements = None) -> Tensor:
        """The whole, as a plain tensor on every rank. This is a collective."""
        return self.redistribute(placements=[REPLICATE]).to_local(grad_placements=grad_placements)

    def __repr__(self) -> str:  # type: ignore[override]
        placed = f"device_mesh={self.device_mesh}, placements={self.placements}"
        return f"DTensor(local_tensor={self._local_tensor}, {placed})"

    def __format__(self, spec: str) -> str:
        return format(self.item(), spec) if spec and self.dim() == 0 else repr(self)

    def __deepcopy__(self, memo: dict[Any, Any]) -> Tensor:
        twin: Tensor = DTensor(self._local_tensor.clone(), self._spec, self.stride())
        if hasattr(self, "_is_param"):
            vars(twin)["_is_param"] = True
        return twin.requires_grad_(self.requires_grad)

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        raise RuntimeError(
            "a DTensor holds only this rank's part, and cannot be pickled; save it with "
            "torch.distributed.checkpoint, or save what full_tensor() gives"
        )


def _for_gradient(placement: Placement) -> Placement:
    """Each term of a sum has the gradient of the sum."""
    return REPLICATE if isinstance(placement, Partial) else placement


class _FromLocal(Function):
    @staticmethod
    def forward(ctx: Any, local: Tensor, spec: Spec, strides: Any) -> Any:
        ctx.placement = _for_gradient(spec.placement)
        return DTensor(local.detach(), spec, strides)

    @staticmethod
    def backward(ctx: Any, grad: DTensor) -> Any:
        return grad.redistribute(placements=[ctx.placement]).to_local(), None, None


class _ToLocal(Function):
    @staticmethod
    def forward(ctx: Any, tensor: DTensor, placement: Placement) -> Any:
        is_own = placement == tensor._spec.placement
        ctx.spec = tensor._spec._replace(
            placement=_for_gradient(placement) if is_own else placement
        )
        return tensor._local_tensor.detach()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Any:
        return _FromLocal.apply(grad, ctx.spec, None), None


class _Redistribute(Function):
    @staticmethod
    def forward(ctx: Any, tensor: DTensor, placement: Placement) -> Any:
        ctx.placement = _for_gradient(tensor._spec.placement)
        local = placed(tensor._local_tensor, tensor._spec, placement)
        if isinstance(placement, Shard) and local is not tensor._local_tensor:
            local = local.clone()  # A view would keep the whole alive.
        return DTensor(local.detach(), tensor._spec._replace(placement=placement))

    @staticmethod
    def backward(ctx: Any, grad: DTensor) -> Any:
        return grad.redistribute(placements=[ctx.placement]), None


def _on_mesh(tensor: Tensor, mesh: DeviceMesh) -> Tensor:
    is_there = tensor.is_meta or tensor.device.type == mesh.device_type
    return tensor if is_there else tensor.to(mesh.device_type)


def _check_and_agree(local: Tensor, spec: Spec) -> None:
    group = spec.mesh.get_group()
    forms: list[Any] = [None] * spec.mesh.size()
    dist.all_gather_object(forms, f"{local.dtype}{list(spec.shape)}", group)
    if len(set(forms)) > 1:
        raise ValueError(f"from_local: the ranks describe different tensors: {', '.join(forms)}")
    if spec.placement == REPLICATE:
        dist.broadcast(local.detach(), spec.mesh._ranks[0], group)


def distribute_tensor(
    tensor: Tensor,
    device_mesh: DeviceMesh | None = None,
    placements: _Placements = None,
    *,
    src_data_rank: int | None = 0,
) -> DTensor:
    """Spreads the tensor that one rank of the mesh has. The others give one of the same shape.

    If `src_data_rank` is None, each rank takes its part from its own tensor, and nothing is sent.
    """
    mesh = device_mesh or _default_mesh(tensor.device.type)
    spec = Spec(mesh, only_placement(mesh, placements, tensor.dim()), tuple(tensor.shape))
    if isinstance(tensor, DTensor):
        if tensor._spec != spec:
            raise ValueError("distribute_tensor: that is a DTensor already; redistribute() it")
        return tensor
    if not tensor.is_leaf:
        raise RuntimeError("distribute_tensor: it takes a leaf; for others see DTensor.from_local")
    whole = _on_mesh(tensor.detach(), mesh)
    if src_data_rank is not None and not whole.is_meta:
        if mesh.get_local_rank() != src_data_rank:
            whole = torch.empty_like(whole)
        dist.broadcast(whole, mesh._ranks[src_data_rank], mesh.get_group())
    made: DTensor = DTensor(part_of(whole, spec).clone(memory_format=torch.contiguous_format), spec)
    made.requires_grad = tensor.requires_grad
    return made
