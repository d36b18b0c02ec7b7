"""When a group of parameters is gathered, freed and reduced: four hooks around each call.

    forward:   gather, run, free            backward:   gather, run, free, reduce-scatter

Each gather also starts the next one, so that it runs beside this module's arithmetic.
"""

import dataclasses
import functools
from collections.abc import Iterator, Mapping
from typing import Any

import tensorglass as torch
from tensorglass import _C
from tensorglass._tensor import Tensor
from tensorglass.autograd.function import Function
from tensorglass.distributed.fsdp._group import ParameterGroup
from tensorglass.distributed.fsdp._policies import MixedPrecisionPolicy
from tensorglass.utils._pytree import tree_flatten, tree_map_only, tree_unflatten


def _tensors_in(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _tensors_in(item)
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        yield from _tensors_in([getattr(value, each.name) for each in dataclasses.fields(value)])


def _converted(tree: Any, dtype: torch.dtype | None) -> Any:
    if dtype is None:
        return tree
    return tree_map_only(Tensor, lambda x: x.to(dtype) if x.is_floating_point() else x, tree)


class _Schedule:
    """What the states of one model share."""

    def __init__(self, states: list["State"]) -> None:
        self.states = states
        self.depth = 0  # How many of their calls are under way.
        self.last_begun: State | None = None
        self.last_ended: State | None = None
        self.reducing: ParameterGroup | None = None

    def await_end_of_pass(self) -> None:
        notes = _C._pass_notes()
        if self not in notes:
            notes[self] = True
            _C._after_backward(self._pass_ended)

    def _pass_ended(self) -> None:
        # A module none of whose inputs needs a gradient has had no other sign that it is done.
        for state in reversed(self.states):
            if state.is_in_backward:
                state.after_backward()
            state.group.cancel_gathering()
        self.finish_reducing()

    def finish_reducing(self) -> None:
        group, self.reducing = self.reducing, None
        if group is not None:
            group.finish_reducing()


class _AfterBackward(Function):
    """The identity on a module's inputs. The engine reaches its node after all of the module's."""

    @staticmethod
    def forward(ctx: Any, state: "State", *inputs: Tensor) -> Any:
        ctx.state = state
        ctx.set_materialize_grads(False)
        return inputs

    @staticmethod
    def backward(ctx: Any, *grads: Any) -> Any:
        if ctx.state.is_in_backward:
            ctx.state.after_backward()
        return None, *grads


class State:
    """What `fully_shard` attaches to a module."""

    def __init__(
        self, group: ParameterGroup, policy: MixedPrecisionPolicy, inner: list["State"]
    ) -> None:
        self.group, self._policy = group, policy
        #: None frees all but the outermost module's, which backward would gather again at once.
        self.reshard_after_forward: bool | None = None
        self.reshard_after_backward = self.reduces = self.unshards_in_backward = True
        self.forward_prefetch: list[State] | None = None
        self.backward_prefetch: list[State] | None = None
        self.is_in_backward, self.is_root = False, True
        self._follower: State | None = None  # The state that began next, the last time.
        self._depth = 0
        self._schedule = _Schedule([*inner, self])
        for state in inner:
            state._schedule, state.is_root = self._schedule, False

    # [forward]
    def before_forward(self, module: Any, args: Any, kwargs: Any) -> tuple[Any, Any]:
        """Gathers the parameters, and marks where backward will leave the module."""
        self._depth += 1
        self._schedule.depth += 1
        if not _C._is_in_backward():  # In backward, this is a checkpoint's second run.
            self._begin()
        self.group.unshard()
        if self._policy.cast_forward_inputs:
            args, kwargs = _converted((args, kwargs), self._policy.param_dtype)
        if self.is_in_backward or not torch.is_grad_enabled():
            return args, kwargs
        leaves, structure = tree_flatten((args, kwargs))
        places = [i for i, leaf in enumerate(leaves) if getattr(leaf, "requires_grad", 0) is True]
        if not places:
            return args, kwargs
        marked = _AfterBackward.apply(self, *(leaves[place] for place in places))
        for place, tensor in zip(places, marked, strict=True):
            leaves[place] = tensor
        return tree_unflatten(leaves, structure)  # type: ignore[no-any-return]

    def after_forward(self, module: Any, args: Any, output: Any) -> Any:
        """Frees the parameters, and marks where backward will enter the module."""
        if self._depth == 0:  # An earlier hook failed, and `before_forward` never ran.
            return output
        self._depth -= 1
        self._schedule.depth -= 1
        if not self.is_in_backward:
            frees = self.reshard_after_forward
            if self._depth == 0 and (not self.is_root if frees is None else frees):
                self.group.reshard()
            self._end(output)
        return _converted(output, self._policy.output_dtype)

    # [forward]

    def _begin(self) -> None:
        schedule = self._schedule
        if schedule.depth == 1:
            schedule.last_begun = schedule.last_ended = None
            schedule.finish_reducing()
            for state in schedule.states:
                state.is_in_backward = False  # The last pass may have failed.
                state.group.drop_if_stale()
        if schedule.last_begun is not None:
            schedule.last_begun._follower = self
        schedule.last_begun = self
        self.group.start_gathering()
        follower, self._follower = self._follower, None
        for ahead in [follower] if self.forward_prefetch is None else self.forward_prefetch:
            if ahead is not None:
                ahead.group.start_gathering()

    def _end(self, output: Any) -> None:
        schedule = self._schedule
        results = [each for each in _tensors_in(output) if each.requires_grad]
        if results and torch.is_grad_enabled():
            hook = functools.partial(self.before_backward, schedule.last_ended)
            for result in results:
                # A write to a view replaces the view's node, and leaves that of its base.
                for each in (result, result._base):
                    if each is not None and each.grad_fn is not None:
                        each.register_hook(hook)
            schedule.last_ended = None if _C._is_in_backward() else self
        if schedule.depth == 0 and self.is_root:
            for state in schedule.states:
                state.group.cancel_gathering()

    # [backward]
    def before_backward(self, ended_before: "State | None", grad: Tensor) -> None:
        """Gathers the parameters again, and starts on those of the module that comes next."""
        if self.is_in_backward:
            return
        self.is_in_backward = True
        self._schedule.await_end_of_pass()
        if self.unshards_in_backward:
            self.group.unshard()
        for state in [ended_before] if self.backward_prefetch is None else self.backward_prefetch:
            if state is not None and state.unshards_in_backward:
                state.group.start_gathering()

    def after_backward(self) -> None:
        """Frees the parameters, and sends each rank its part of their gradients."""
        self.is_in_backward = False
        for member in self.group.members:
            member.collect_gradient()
        if self.reshard_after_backward:
            self.group.reshard()
        if self.reduces:
            self._schedule.finish_reducing()  # One at a time, since each holds whole gradients.
            self.group.start_reducing()
            self._schedule.reducing = self.group

    # [backward]
