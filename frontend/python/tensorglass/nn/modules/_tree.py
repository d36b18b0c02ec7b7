"""The half of `Module` that keeps its members, and walks the tree that they make.

An assignment to an attribute is sorted into one of three dictionaries by the type of the value, and
`__getattr__`, which Python asks only after the ordinary look-up has failed, finds it there again.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from tensorglass._tensor import Tensor
from tensorglass.nn.parameter import Buffer, Parameter

if TYPE_CHECKING:
    from tensorglass.nn.modules.module import Module

_TABLES = ("_parameters", "_buffers", "_modules")


def joined(prefix: str, name: str) -> str:
    """The path of the member `name` of the module at `prefix`."""
    return f"{prefix}.{name}" if prefix else name


def printed(module: Any, children: list[str]) -> str:
    """How a module prints, given a line for each child."""
    settings = module.extra_repr()
    body = "\n".join([settings, *children] if settings else children)
    if children or "\n" in body:
        body = f"\n{body}".replace("\n", "\n  ") + "\n"
    return f"{module._get_name()}({body})"


def _check_constructed(module: Tree, name: str) -> None:
    if "_modules" not in module.__dict__:
        raise AttributeError(
            f"{type(module).__name__}.__init__ must call super().__init__() before it sets {name}"
        )


def _vacate(module: Tree, name: str, except_in: str | None) -> None:
    """Drops whatever has this name. A member that stays in its table keeps its place."""
    _check_constructed(module, name)
    module.__dict__.pop(name, None)
    module._non_persistent_buffers_set.discard(name)
    for table in _TABLES:
        if table != except_in:
            module.__dict__[table].pop(name, None)


def _check_name(module: Tree, name: str, table: str) -> None:
    _check_constructed(module, name)
    if not isinstance(name, str):
        raise TypeError(f"a member's name must be a string, not {type(name).__name__}")
    if not name or "." in name:
        raise KeyError(f"{name!r} cannot name a member: paths need it non-empty, with no dot")
    if name not in module.__dict__[table] and hasattr(module, name):
        raise KeyError(f"{type(module).__name__} has another attribute called {name!r}")


def _find(module: Tree, target: str, kind: type, noun: str) -> Any:
    path, _, name = target.rpartition(".")
    found = getattr(module.get_submodule(path), name)
    if not isinstance(found, kind):
        raise AttributeError(f"{target} is a {type(found).__name__}, not a {noun}")
    return found


class Tree:
    """Parameters, buffers and children, each by name and in the order of registration."""

    _parameters: dict[str, Any]
    _buffers: dict[str, Any]
    _modules: dict[str, Any]
    _non_persistent_buffers_set: set[str]

    def __getattr__(self, name: str) -> Any:
        own = self.__dict__
        for table in _TABLES:
            if name in own.get(table, ()):
                return own[table][name]
        raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")

    def __setattr__(self, name: str, value: Any) -> None:
        own = self.__dict__
        if isinstance(value, Parameter):
            _vacate(self, name, "_parameters")
            self.register_parameter(name, value)
        elif name in own.get("_parameters", ()):
            self.register_parameter(name, value)  # It takes None, and refuses the rest.
        elif isinstance(value, Tree) or name in own.get("_modules", ()):
            _check_type(name, value, Tree, "module")
            _vacate(self, name, "_modules")
            self._modules[name] = value
        elif isinstance(value, Buffer):
            _vacate(self, name, "_buffers")
            self.register_buffer(name, value, value.persistent)
        elif name in own.get("_buffers", ()):
            self.register_buffer(name, value, name not in self._non_persistent_buffers_set)
        else:
            super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        if any(name in self.__dict__.get(table, ()) for table in _TABLES):
            _vacate(self, name, None)
        else:
            super().__delattr__(name)

    def __dir__(self) -> list[str]:
        members = (name for table in _TABLES for name in self.__dict__.get(table, ()))
        return sorted({*super().__dir__(), *(name for name in members if name.isidentifier())})

    def register_parameter(self, name: str, param: Parameter | None) -> None:
        """Adds a parameter. None reserves the name, and is left out of every list."""
        _check_name(self, name, "_parameters")
        _check_type(name, param, Parameter, "parameter")
        if param is not None and not param.is_leaf:
            raise ValueError(f"the parameter {name!r} must be a leaf, but it has a history")
        self._parameters[name] = param

    def register_buffer(self, name: str, tensor: Tensor | None, persistent: bool = True) -> None:
        """Adds a tensor that moves with the module but is not trained, such as a running mean.

        It is in the `state_dict` if it is `persistent`.
        """
        _check_name(self, name, "_buffers")
        _check_type(name, tensor, Tensor, "buffer")
        self._buffers[name] = tensor
        transient = self._non_persistent_buffers_set
        (transient.discard if persistent else transient.add)(name)

    def add_module(self, name: str, module: Module | None) -> None:
        """Adds a child."""
        _check_name(self, name, "_modules")
        _check_type(name, module, Tree, "module")
        self._modules[name] = module

    def register_module(self, name: str, module: Module | None) -> None:
        """The same as `add_module`."""
        self.add_module(name, module)

    def get_submodule(self, target: str) -> Any:
        """The module at a path such as "layers.0.attention". The empty path gives this one."""
        return _find(self, target, Tree, "module") if target else self

    def get_parameter(self, target: str) -> Any:
        """The parameter at a path such as "layers.0.weight"."""
        return _find(self, target, Parameter, "parameter")

    def get_buffer(self, target: str) -> Any:
        """The buffer at a path such as "norm.running_mean"."""
        path, _, name = target.rpartition(".")
        buffers = self.get_submodule(path)._buffers
        if name not in buffers:
            raise AttributeError(f"{type(self).__name__} has no buffer at {target}")
        return buffers[name]

    def set_submodule(self, target: str, module: Module, strict: bool = False) -> None:
        """Puts `module` at a path. With `strict`, a module must be there already."""
        if not target or not isinstance(module, Tree):
            raise ValueError(f"set_submodule: cannot put a {type(module).__name__} at {target!r}")
        path, _, name = target.rpartition(".")
        parent = self.get_submodule(path)
        if strict or hasattr(parent, name):
            self.get_submodule(target)
        setattr(parent, name, module)

    def named_modules(
        self, memo: set[Any] | None = None, prefix: str = "", remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Any]]:
        """This module and all below it, parents first, with their paths. It skips `memo`."""
        seen = set() if memo is None else memo
        pending: list[tuple[str, Tree]] = [(prefix, self)]
        while pending:
            path, module = pending.pop()
            if module is None or module in seen:
                continue
            if remove_duplicate:
                seen.add(module)
            yield path, module
            children = reversed(module._modules.items())
            pending += [(joined(path, name), child) for name, child in children]

    def modules(self, remove_duplicate: bool = True) -> Iterator[Any]:
        """This module and all below it, parents first."""
        return (module for _, module in self.named_modules(remove_duplicate=remove_duplicate))

    def named_children(self) -> Iterator[tuple[str, Any]]:
        """The modules directly below it, once each, with their names."""
        return _distinct(iter(self._modules.items()))

    def children(self) -> Iterator[Any]:
        """The modules directly below it, once each."""
        return (child for _, child in self.named_children())

    def _named_members(
        self,
        get_members_fn: Callable[[Any], Iterable[tuple[str, Any]]],
        prefix: str = "",
        recurse: bool = True,
        remove_duplicate: bool = True,
    ) -> Iterator[tuple[str, Any]]:
        owners = self.named_modules(None, prefix, remove_duplicate) if recurse else [(prefix, self)]
        found = (
            (joined(path, name), member)
            for path, owner in owners
            for name, member in get_members_fn(owner)
            if member is not None
        )
        return _distinct(found) if remove_duplicate else found

    def named_parameters(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Parameter]]:
        """The parameters with their paths. One that is shared appears under its first path."""
        return self._named_members(
            lambda m: m._parameters.items(), prefix, recurse, remove_duplicate
        )

    def parameters(self, recurse: bool = True) -> Iterator[Parameter]:
        """The parameters, once each: what an optimizer is given."""
        return (parameter for _, parameter in self.named_parameters(recurse=recurse))

    def named_buffers(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Tensor]]:
        """The buffers with their paths."""
        return self._named_members(lambda m: m._buffers.items(), prefix, recurse, remove_duplicate)

    def buffers(self, recurse: bool = True) -> Iterator[Tensor]:
        """The buffers, once each."""
        return (buffer for _, buffer in self.named_buffers(recurse=recurse))


def _check_type(name: str, value: object, kind: type, noun: str) -> None:
    if value is not None and not isinstance(value, kind):
        wanted = "Module" if kind is Tree else kind.__name__
        raise TypeError(
            f"the {noun} {name!r} must be a {wanted} or None, not a {type(value).__name__}"
        )


def _distinct(members: Iterator[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    seen: dict[int, object] = {}  # Holding each object keeps its id from being used again.
    for name, member in members:
        if member is not None and id(member) not in seen:
            seen[id(member)] = member
            yield name, member
