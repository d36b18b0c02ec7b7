"""One parameter in its two forms: the shard that the optimizer has, and the whole that computes."""

from typing import Any

import tensorglass as torch
from tensorglass import _C
from tensorglass._tensor import Tensor, attributes_of
from tensorglass.distributed.fsdp._policies import (
    CPUOffloadPolicy,
    MixedPrecisionPolicy,
    OffloadPolicy,
)
from tensorglass.distributed.tensor._api import DTensor
from tensorglass.distributed.tensor._spec import Spec, part_of
from tensorglass.nn.parameter import Parameter


def shard(parameter: Tensor, spec: Spec, device: torch.device, offload: OffloadPolicy) -> DTensor:
    """The parameter's sharded form. One that several modules share gets the same one each time."""
    if isinstance(parameter, DTensor):
        return parameter
    if (known := vars(parameter).get("_sharded_as")) is not None:
        return known  # type: ignore[no-any-return]
    is_offloaded = isinstance(offload, CPUOffloadPolicy)
    place = "meta" if parameter.is_meta else "cpu" if is_offloaded else device
    part = part_of(parameter.detach(), spec)
    local = part.to(place, memory_format=torch.contiguous_format, copy=True)
    if getattr(offload, "pin_memory", False) and device.type != "cpu" and not local.is_meta:
        local = local.pin_memory()
    sharded: Any = Parameter(DTensor(local, spec), parameter.requires_grad)
    vars(sharded).update(attributes_of(parameter))
    vars(parameter)["_sharded_as"] = sharded
    return sharded  # type: ignore[no-any-return]


class ShardedParameter:
    """Its module's table holds `sharded`, or while the module is unsharded, `gathered`.

    Messages carry each rank's run padded to the longest, flat, with the sharded dimension first.
    """

    def __init__(
        self,
        name: str,
        sharded: DTensor,
        places: list[tuple[Any, str]],
        policy: MixedPrecisionPolicy,
    ) -> None:
        self.name, self.sharded, self._places, self._policy = name, sharded, places, policy
        #: The same object at each step, since graphs hold it. Between uses it has no bytes.
        self.gathered: Tensor | None = None
        #: This rank's own gradient of the whole, until that is reduced.
        self.unreduced: Tensor | None = None
        self._show(sharded)

    def _show(self, form: Tensor) -> None:
        for module, attribute in self._places:
            module._parameters[attribute] = form

    def adopt(self) -> None:
        """Follows a program that has put another parameter in the module, as loading may."""
        module, attribute = self._places[0]
        found = module._parameters.get(attribute)
        if found is self.sharded or found is self.gathered:
            return
        if not isinstance(found, DTensor) or not found._spec.placement.is_shard():
            raise RuntimeError(
                f"fully_shard: {self.name} has been replaced by something that is not sharded; "
                "assign it a Parameter of what distribute_tensor() gives"
            )
        self.sharded = found

    @property
    def dtype(self) -> torch.dtype:
        """Of the gathered form."""
        return (self.sharded.is_floating_point() and self._policy.param_dtype) or self.sharded.dtype

    @property
    def reduce_dtype(self) -> torch.dtype:
        """Of the gradient as it is sent."""
        return (self.sharded.is_floating_point() and self._policy.reduce_dtype) or self.dtype

    def padded_shape(self) -> tuple[int, ...]:
        """The shape of one rank's run in a message."""
        dim, _, longest = self.sharded._spec.run(0)
        shape = self.sharded._spec.shape
        return (longest, *shape[:dim], *shape[dim + 1 :])

    @property
    def _dim(self) -> int:
        return self.sharded._spec.run(0)[0]

    def _rows(self, tensor: Tensor) -> Tensor:
        return tensor.movedim(self._dim, 0)  # type: ignore[no-any-return]

    def _from_rows(self, rows: Tensor) -> Tensor:
        return rows.movedim(0, self._dim)  # type: ignore[no-any-return]

    def write_shard(self, slot: Tensor) -> None:
        """Puts this rank's run into its part of an all-gather's message."""
        if self.sharded.is_meta:
            raise RuntimeError(
                f"fully_shard: {self.name} is still on the meta device; call to_empty() on the "
                "model, and then initialise or load it"
            )
        rows, target = self._rows(self.sharded._local_tensor), slot.view(self.padded_shape())
        target[: len(rows)].copy_(rows)
        if len(rows) < len(target):
            target[len(rows) :].zero_()

    # [forms]
    def unshard(self, runs: Tensor) -> None:
        """Takes every rank's run, one in each row of `runs`, and shows the module the whole."""
        longest, *rest = self.padded_shape()
        rows = runs.contiguous().view(len(runs) * longest, *rest)
        whole = self._from_rows(rows[: self.sharded.shape[self._dim]]).contiguous()
        if self.gathered is None or _form(self.gathered) != _form(whole):
            with torch.inference_mode(False):
                self.gathered = Parameter(_C._without_bytes(whole), requires_grad=False)
        _C._give_bytes(self.gathered, whole)
        self.gathered.requires_grad = self.sharded.requires_grad
        self._show(self.gathered)

    def reshard(self) -> None:
        """Frees the whole, although graphs have saved it, and shows the module the shard."""
        if self.gathered is not None:
            _C._take_bytes(self.gathered)
        self._show(self.sharded)

    # [forms]

    def collect_gradient(self) -> None:
        """Moves what backward has left on the gathered form to `unreduced`."""
        if self.gathered is None or (grad := self.gathered.grad) is None:
            return
        self.gathered.grad = None
        grad = grad.to_dense() if grad.is_sparse else grad
        grad = grad.detach().to(self.reduce_dtype)
        self.unreduced = grad if self.unreduced is None else self.unreduced.add_(grad)

    def write_gradient(self, slots: Tensor, divisor: float) -> None:
        """Puts a run of the gradient into each row of `slots`, and lets go of it."""
        longest, *rest = self.padded_shape()
        runs = slots.view(len(slots), longest, *rest)
        if self.unreduced is None or not longest:
            runs.zero_()
        else:
            rows = self._rows(self.unreduced)
            full, left = divmod(len(rows), longest)
            torch.div(
                rows[: full * longest].unflatten(0, (full, longest)), divisor, out=runs[:full]
            )
            runs[full:].zero_()
            if left:
                torch.div(rows[full * longest :], divisor, out=runs[full, :left])
        self.unreduced = None

    def add_gradient(self, slot: Tensor) -> None:
        """Adds this rank's run of the reduced gradient to that of the shard."""
        sharded, local = self.sharded, self.sharded._local_tensor
        rows = slot.view(self.padded_shape())[: len(self._rows(local))]
        if sharded.grad is None:
            grad = torch.empty_like(local).copy_(self._from_rows(rows))
            sharded.grad = DTensor(grad, sharded._spec)
        else:
            sharded.grad._local_tensor.add_(self._from_rows(rows).to(local.device))
        for hook in list((sharded._post_accumulate_grad_hooks or {}).values()):
            hook(sharded)


def _form(tensor: Tensor) -> tuple[Any, ...]:
    return tensor.shape, tensor.dtype, tensor.device
