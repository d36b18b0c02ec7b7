"""Writes a random program of views, in-place writes and backward passes for each seed.

It runs each statement as it goes, to learn the sizes. It avoids only what has no defined result:
writes whose outcome depends on the order in which elements are visited. It also steps round
a few of PyTorch's accidents, each of which is named where it does so.
"""

import itertools
import math
import random

from program_runner import LOOK, Machine, is_backward

DTYPES = ["float64"] * 8 + ["float32"] * 4 + ["float16", "bfloat16", "int64", "int8", "bool"]
MOST_ELEMENTS = 200


def _offsets(tensor):
    axes = [
        [i * step for i in range(n)] for n, step in zip(tensor.shape, tensor.stride(), strict=True)
    ]
    return [tensor.storage_offset() + sum(place) for place in itertools.product(*axes)]


def _is_dense(tensor):
    offsets = sorted(_offsets(tensor))
    return all(after == before + 1 for before, after in itertools.pairwise(offsets))


class _Writer:
    def __init__(self, torch, seed):
        self.random = random.Random(seed)
        self.machine = Machine(torch)
        self.numbers = itertools.count()
        self.began_without_history = set()
        self.dtype = self.one_of(*DTYPES[:14])

    def one_of(self, *choices):
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def between(self, low, high):
        return self.random.randint(low, max(low, high))

    def fresh(self):
        return f"t{next(self.numbers)}"

    def pick(self, suits=lambda tensor: True):
        """The name and value of a tensor, more often a recent one, that suits if any does."""
        every = list(self.machine.tensors().items())
        suitable = [item for item in every if suits(item[1])] or every
        return self.one_of(*suitable, *suitable[-3:], suitable[-1])

    def subject(self, name):
        """PyTorch takes a view for a leaf, if its base gained a history, until somebody looks."""
        return f"{name}.grad_fn; {name}" if name in self.began_without_history else name

    def axis(self, t):
        """An axis, perhaps counted from the end, and its size."""
        dim = self.between(-max(t.dim(), 1), t.dim() - 1)
        return dim, t.shape[dim] if t.dim() else 1

    def sizes(self):
        return [
            self.one_of(*[1, 2, 2, 3, 3, 4] * 4, 0) for _ in range(self.one_of(0, 1, 1, 2, 2, 2, 3))
        ]

    def factors(self, count):
        first = self.one_of(*[n for n in range(1, count + 1) if count % n == 0] or [2])
        return self.one_of([count], [-1], [first, count // first], [first, -1], [1, -1, first])

    def constant(self, sizes, dtype=None):
        return f"make({list(sizes)}, {str(dtype or self.dtype).removeprefix('torch.')!r})"

    def create(self):
        dtype = self.dtype if self.chance(0.8) else self.one_of(*DTYPES)
        made = self.constant(self.sizes(), dtype)
        if "float" in dtype:
            made += self.one_of("", ".requires_grad_()", ".requires_grad_()")
        return f"{self.fresh()} = {made}"

    def subscript(self, t):
        def part(size):
            start, stop = sorted(self.between(0, size) for _ in range(2))
            return self.one_of(
                ":", f"{start}:", f"{start}:{stop + 1}", "::2", str(self.between(-size, size - 1))
            )

        parts = [part(size) for size in t.shape[: self.between(1, t.dim())]]
        if not parts or self.chance(0.2):
            parts.insert(self.between(0, len(parts)), self.one_of("None", "..."))
        return f"[{', '.join(parts)}]"

    def geometry(self, t):
        """Arguments for as_strided, nearly always within the storage."""
        room = t.untyped_storage().nbytes() // t.element_size()
        for _ in range(5):
            sizes = self.sizes()
            strides = [self.between(0, 4) for _ in sizes]
            reach = sum((n - 1) * step for n, step in zip(sizes, strides, strict=True) if n)
            if reach < room:
                break
        return f"{sizes}, {strides}" + self.one_of("", f", {self.between(0, room - reach - 1)}")

    def view(self):
        name, t = self.pick()
        (dim, size), (other, _) = self.axis(t), self.axis(t)
        start = self.between(0, size - 1)
        wider = [self.between(2, 3) if n == 1 else n for n in [*self.one_of([], [1]), *t.shape]]
        how = self.one_of(
            *[self.subscript(t)] * 5,
            *[f".as_strided({self.geometry(t)})"] * 2,
            f".view({self.factors(t.numel())})",
            f".reshape({self.factors(t.numel())})",
            f".unflatten({dim}, {self.factors(size)})",
            f".{self.one_of('view_as', 'reshape_as', 'expand_as')}({name})",
            f".{self.one_of('expand', 'broadcast_to')}({wider})",
            f".permute({self.random.sample(range(t.dim()), t.dim())})",
            f".{self.one_of('transpose', 'swapaxes', 'swapdims', 'movedim')}({dim}, {other})",
            f".select({dim}, {start})",
            f".narrow({dim}, {start}, {self.between(0, size - start)})",
            f".diagonal({self.between(-1, 1)}, {dim}, {other})",
            f".unfold({dim}, {self.between(1, size)}, {self.between(1, 2)})",
            self.one_of(".squeeze()", f".squeeze({dim})", f".squeeze([{dim}])"),
            f".unsqueeze({dim})",
            self.one_of(".t()", ".T", ".mT"),
            self.one_of(".flatten()", ".ravel()", ".contiguous()", ".positive()"),
            self.one_of(".detach()", ".data"),
            self.one_of(f".view({t.dtype})", f".to(torch.{self.one_of(*DTYPES[:14])})"),
        )
        return f"{self.fresh()} = {name}{how}"

    def several_views(self):
        name, t = self.pick(lambda t: t.dim() > 0)
        dim, size = self.axis(t)
        cut = self.between(0, size)
        how = self.one_of(
            f"split({self.between(1, 2)}, {dim})",
            f"split([{cut}, {size - cut}], {dim})",
            f"chunk(2, {dim})",
            f"tensor_split({self.one_of(2, [cut])}, {dim})",
            f"unbind({dim})",
        )
        return f"{self.fresh()}, {self.fresh()} = [*{name}.{how}, None, None][:2]"

    def operand(self, t, is_written=False):
        """Something that broadcasts to `t`."""

        def fits(u):
            pairs = zip(reversed(u.shape), reversed(t.shape), strict=False)
            return u.dim() <= t.dim() and all(m in (1, n) for m, n in pairs)

        name, u = self.pick(fits)
        if not fits(u) or self.chance(0.15):
            return self.constant(t.shape, t.dtype)
        # Only between dense tensors is an overlap sure to be noticed.
        shares = u.untyped_storage()._cdata == t.untyped_storage()._cdata
        if is_written and shares and u is not t and set(_offsets(u)) & set(_offsets(t)):
            return name if _is_dense(u) and _is_dense(t) else f"{name}.clone()"
        return name

    def compute(self):
        name, t = self.pick()
        dim, size = self.axis(t)
        how = self.one_of(
            *[f"{name}.clone()", f"{name} * 2", f"{name} * {self.operand(t)}"] * 3,
            f"{name} + {self.operand(t)}",
            f"{name}.relu()",
            f"{name}.sum({dim})",
            f"torch.cat([{name}, {name}], {dim})",
            f"{name}[[0, -1, 0]]",
            f"{name}.index_select({dim}, torch.tensor([{size - 1}, 0]))" if size else f"-{name}",
            f"plain({name}.grad)",
        )
        return f"{self.fresh()} = {how}"

    def write(self):
        is_careful = self.chance(0.85)
        name, t = self.pick(
            lambda t: (
                not (is_careful and t.requires_grad)
                or (t._base if t._is_view() else t).grad_fn is not None
            )
        )
        (dim, size), other = self.axis(t), self.operand(t, is_written=True)
        mask = f"{self.constant(t.shape)} > 0"
        picked = [size - 1, 0, 0][: 3 * min(size, 1) if t.dim() else 1]
        rows = f"torch.tensor({picked}, dtype=torch.int64)"
        sizes = [len(picked) if i == dim % t.dim() else n for i, n in enumerate(t.shape)]
        source = self.constant(sizes, t.dtype) + ".requires_grad_()" * t.is_floating_point()
        # PyTorch lets an integer tensor that is filled with a real one require a gradient.
        copy = ".clone()" if t.is_floating_point() else ".detach().clone()"
        number, u = self.pick(lambda u: u.dim() == 0)
        number = number + copy if u.dim() == 0 else self.constant([], t.dtype)
        how = self.one_of(".zero_()", ".fill_(2)", f"{self.subscript(t)} = 3")
        if len(set(_offsets(t))) == t.numel() or (0 in t.stride() and self.chance(0.3)):
            how = self.one_of(
                how,
                *[f".{verb}_({other})" for verb in ("add", "mul", "mul", "sub", "copy", "copy")],
                self.one_of(".mul_(2)", ".add_(1)", ".neg_()", ".relu_()", ".clamp_(0, 2)"),
                f".addcmul_({other}, {other})",
                f".fill_({number})",
                f"[...] = {other}",
                f"{self.subscript(t)} = {number}",
                f"{self.subscript(t)} *= 2",
                f"[{mask}] = {self.one_of(1, number)}",
                f"[[-1]] = {self.one_of(1, number)}",
                f".masked_fill_({mask}, {self.one_of(1, number)})",
                f".index_put_((torch.tensor([0, 0]),), {number}, accumulate=True)",
                f".index_add_({dim}, {rows}, {source})",
                f".index_fill_({dim}, {rows}, 2)",
                f".scatter_({dim}, torch.zeros({list(t.shape)}, dtype=torch.int64), 1)",
            )
        if self.chance(0.03):
            return f"torch.add({self.constant(t.shape, t.dtype)}, 1, out={name})"
        return self.subject(name) + self.one_of(*[""] * 12, ".data", ".detach()") + how

    def change_geometry(self):
        name, t = self.pick()
        if t.retains_grad:  # PyTorch would go on keeping the gradient of the old shape.
            return LOOK
        (dim, _), (other, _) = self.axis(t), self.axis(t)
        return self.subject(name) + self.one_of(
            ".t_()",
            f".transpose_({dim}, {other})",
            f".unsqueeze_({dim})",
            self.one_of(".squeeze_()", f".squeeze_({dim})"),
            f".data = {self.constant(t.shape, t.dtype)}",
        )

    def change_autograd(self):
        name, t = self.pick(lambda t: t.requires_grad or self.chance(0.3))
        return f"{name}.grad_fn; " * t._is_view() + self.one_of(
            f"{name}.requires_grad_()",
            f"{name}.requires_grad_({self.chance(0.5)})",
            *[f"{name}.retain_grad()"] * 2,
            f"{name}.register_hook(hook({self.fresh()!r}))",
            f"{name}.register_hook(hook({self.fresh()!r}, 2))",
            self.one_of(f"{name}.detach_()", f"{name}.grad = None", f"{name}.grad.mul_(2)"),
            f"del {name}" if len(self.machine.tensors()) > 2 else LOOK,
        )

    def backward(self):
        name, t = self.pick(lambda t: t.requires_grad)
        source = self.pick(lambda t: t.requires_grad)[0]
        weights = self.constant(t.shape, t.dtype)
        keep = self.one_of("", "retain_graph=True", "retain_graph=True", "create_graph=True")
        return self.one_of(
            *[f"{name}.backward({weights}, {keep})"] * 3,
            f"({name} * {name}).sum().backward({keep})",
            f"{name}.backward({weights}, inputs=[{source}], {keep})",
            f"{self.fresh()} = plain(*torch.autograd.grad({name}, {source}, {weights}, "
            f"allow_unused=True, {keep}))",
        ).replace(", )", ")")

    def statement(self):
        if not self.machine.tensors():
            return self.create()
        self.began_without_history.update(
            name
            for name, t in self.machine.tensors().items()
            if t._is_view() and not t.requires_grad
        )
        kind = self.one_of(
            self.create,
            *[self.view] * 6,
            self.several_views,
            *[self.compute] * 4,
            *[self.write] * 6,
            self.change_geometry,
            *[self.change_autograd] * 2,
            *[self.backward] * 2,
        )
        return "with torch.no_grad(): " * self.chance(0.06) + kind()


def generate(torch, seed):
    """The statements of one program. `torch` is only asked for sizes, strides and the like."""
    writer = _Writer(torch, seed)
    looks_often = writer.chance(0.5)
    length = writer.between(6, 24)
    program = []
    for step in range(length):
        is_last = step == length - 1 and writer.machine.tensors()
        statement = writer.backward() if is_last else writer.statement()
        error = writer.machine.execute(statement)
        if error and not is_last and writer.chance(0.9 if is_backward(statement) else 0.3):
            continue
        program += [statement, LOOK] if looks_often else [statement]
        if any(math.prod(t.shape) > MOST_ELEMENTS for t in writer.machine.tensors().values()):
            break
    # The last pass may fail, and then nothing after it is seen.
    return (
        program if looks_often else [*program[:-1], *[LOOK] * writer.chance(0.3), program[-1], LOOK]
    )
