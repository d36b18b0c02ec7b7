"""The book's figures are models in JavaScript. Each is played here beside the real library."""

import contextlib
import itertools
import json
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
import tensorglass as torch
from tensorglass.utils._python_dispatch import TorchDispatchMode

FIGURES = Path(__file__).resolve().parents[2] / "docs/book/figures"
# What a reader can do, and see.
HANDS = """
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const texts = (selector, within) => all(selector, within).map((each) => each.textContent);
const button = (text) => all(".row button").find((each) => each.textContent === text);
const type = (field, value) => Object.assign(field, { value }).dispatchEvent(new Event("input"));
"""


@pytest.fixture
def play(show, tmp_path):
    def run(figure, script, cases):
        """What `script` returns for each of the cases, in turn, on one page."""
        page = tmp_path / "figure.html"
        source = (FIGURES / figure).read_text()
        page.write_text(f'<meta charset="utf-8"><body data-ready>.<script>{source}</script>')
        return show(page).evaluate(f"(cases) => {{ {HANDS} return cases.map({script}); }}", cases)

    return run


def test_broadcasting_pairs_the_elements_that_the_library_does(play):
    shapes = [list(s) for dims in range(4) for s in itertools.product((1, 2, 3), repeat=dims)]
    cases = random.Random(0).sample(list(itertools.product(shapes, shapes)), 200)
    script = """(shapes) => {
      all("input").forEach((field, i) => type(field, shapes[i].join(", ")));
      return [all("tr").map((row) => texts("td", row)), texts(".tensor:last-child span")];
    }"""
    refused = 0
    for shapes, (rows, cells) in zip(cases, play("broadcasting.js", script, cases), strict=True):
        a, b = (torch.arange(torch.Size(shape).numel()).view(shape) for shape in shapes)
        try:
            a, b = torch.broadcast_tensors(a, b)
        except RuntimeError:
            refused += 1
            assert "?" in rows[2] and cells == []
            continue
        assert rows[2] == [str(size) for size in a.shape]
        pairs = zip(a.flatten().tolist(), b.flatten().tolist(), strict=True)
        assert cells == [f"a{i} b{j}" for i, j in pairs]
        for row, expanded in zip(rows[3:], (a, b), strict=True):
            used = [d for d, size in enumerate(a.shape) if size > 1]
            assert [int(row[d]) for d in used] == [expanded.stride(d) for d in used]
    assert 20 < refused < 180


class Passing(TorchDispatchMode):
    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        return function(*args, **(kwargs or {}))


def traced_call(call, device, *switches):
    """The fields of the call's event, and the key whose kernel ran first."""
    with torch.inference_mode("made in inference mode" in switches):
        x = torch.ones(2, 2, device=device, dtype=torch.cfloat if "conj()" in switches else None)
        x = (x.conj() if "conj()" in switches else x).requires_grad_("requires_grad" in switches)
    modes = {
        "no_grad": torch.no_grad,
        "inference_mode": torch.inference_mode,
        "autocast": lambda: torch.autocast(device),
        "a dispatch mode": Passing,
    }
    with contextlib.ExitStack() as stack:
        for switch in switches:
            stack.enter_context(modes.get(switch, contextlib.nullcontext)())
        # Some of the writes are refused, but only after their keys have been worked out.
        with torch.trace() as trace, contextlib.suppress(RuntimeError):
            eval(call, {"x": x, "ones": lambda size: torch.ones(size, device=device)})
    op, key = (next(e for e in trace.events() if e.kind == kind) for kind in ("op", "key"))
    return op.fields, key.name


def test_key_sets_are_those_of_the_dispatcher(play):
    calls = ["x.mul(x)", "x.mm(x)", "x.mul_(x)", "x.t()", "ones(2)"]
    switches = ["requires_grad", "conj()", "made in inference mode"]
    switches += ["no_grad", "inference_mode", "autocast", "a dispatch mode"]
    mixes = [mix for count in (0, 1, 2, 7) for mix in itertools.combinations(switches, count)]
    cases = [[call, device, *mix] for call in calls for device in ("cpu", "sim") for mix in mixes]
    script = """(wanted) => {
      for (const each of all("button")) {
        if ((each.ariaPressed === "true") !== wanted.includes(each.textContent)) each.click();
      }
      const [head, ...rows] = all("tr"), names = texts("span", head).slice(1);
      return [...rows.map((row) => names.filter((_, i) => texts("td", row)[i])), texts("li code")];
    }"""
    for case, seen in zip(cases, play("keys.js", script, cases), strict=True):
        fields, first = traced_call(*case)
        carried, included, excluded, _, left, kernels = seen
        backend, other = ("CPU", "PrivateUse1") if case[1] == "cpu" else ("PrivateUse1", "CPU")
        real = {
            name: [
                key.replace("Functionality", backend)
                for key in reversed(re.findall(r"\w+", fields[name]))
                if key not in ("AutocastCUDA", f"Autocast{other}")  # The figure has one backend.
            ]
            for name in ("from_tensors", "included", "excluded", "keys")
        }
        assert [carried, included, excluded, left] == list(real.values()), case
        assert kernels == left and kernels[0] == first, case


def random_program(seed):
    pick = random.Random(seed).choice
    names = ["x", "w", "b"]
    lines = [f"{name} = {value}" for name, value in zip(names, (0.5, -0.25, 1), strict=True)]
    for number in range(7):
        a, b = pick(names[-4:]), pick(names)
        forms = [f"{a} + {b}", f"{b} - {a}", f"{a} * {b}", f"{a}.sin()", f"{pick('xwb')}.exp()"]
        lines.append(f"v{number} = {pick(forms)}")
        names.append(f"v{number}")
    return "\n".join(lines)


def test_queue_runs_nodes_in_the_engines_order_with_its_gradients(play):
    programs = [random_program(seed) for seed in range(60)]
    script = """(program) => {
      type(all("textarea")[0], program);
      const ran = [];
      while (!button("Run a node").disabled) {
        const label = texts(".ready")[0].match(/: (\\w+)/)[1];
        const boxes = all("g").map((box) => texts("text", box));
        const lines = boxes.find((box) => box[1].match(/for (\\w+)/)[1] === label);
        ran.push([label, lines[0], Number(lines[2].split(" ")[1])]);
        button("Run a node").click();
      }
      return ran;
    }"""
    for program, shown in zip(programs, play("queue.js", script, programs), strict=True):
        tensors, ran = {}, []
        leaves = re.sub(r"= ([-.\d]+)$", r"= leaf(\1)", program, flags=re.M)
        exec(leaves, {"leaf": lambda x: torch.tensor(float(x)).double().requires_grad_()}, tensors)
        for label, tensor in tensors.items():
            name = tensor.grad_fn.name() if tensor.grad_fn else "AccumulateGrad"
            tensor.register_hook(
                lambda grad, seen=[label, name], ran=ran: ran.append([*seen, grad])
            )
        tensors["v6"].backward()
        assert shown == [[*seen, pytest.approx(grad.item(), 1e-3)] for *seen, grad in ran], program


def test_allocator_takes_a_size_from_the_keyboard(show, tmp_path):
    path = tmp_path / "figure.html"
    source = (FIGURES / "allocator.js").read_text()
    path.write_text(f'<meta charset="utf-8"><body data-ready>.<script>{source}</script>')
    page = show(path)
    page.get_by_role("button", name="Start again").click()
    page.click("input")
    page.keyboard.type("14\n")
    assert page.inner_text(".totals").startswith("allocated 14,")


# It has a process to itself, since it needs an empty device.
ALLOCATE = """
import json, sys
import tensorglass as torch

MIB, held, states = 2**20, [], []
torch.sim.set_per_process_memory_fraction(64 * MIB / torch.sim.mem_get_info()[1])
for action, number in json.loads(sys.argv[1]):
    failed = False
    if action == "allocate":
        try:
            held.append(torch.empty(int(number * MIB), dtype=torch.uint8, device="sim"))
        except torch.OutOfMemoryError:
            failed = True
    elif action == "empty":
        torch.sim.empty_cache()
    elif held:
        blocks = [b for s in torch.sim.memory_snapshot() for b in s["blocks"]]
        used = [b["address"] for b in blocks if b["state"] != "inactive"]
        held = [x for x in held if x.data_ptr() != used[number % len(used)]]
    states.append([failed, [[[b["size"] / MIB, b["state"] == "inactive"] for b in s["blocks"]]
                            for s in torch.sim.memory_snapshot()]])
print(json.dumps(states))
"""


def test_allocator_keeps_the_segments_and_blocks_that_the_real_one_does(play):
    pick = random.Random(0).choice
    sizes = (0.25, 0.5, 1, 1.25, 2, 6, 9.5, 10, 11, 19.5, 30, 60, 70)
    actions = [["allocate", 60], ["free", 0], ["allocate", 2], ["allocate", 60]]  # The caption's.
    for _ in range(400):
        allocate, free = ["allocate", pick(sizes)], ["free", pick(range(12))]
        actions.append(pick([allocate] * 6 + [free] * 5 + [["empty", 0]]))
    script = """([action, number], turn) => {
      if (turn === 0) button("Start again").click();
      const used = all(".segment button:enabled"), field = all("input")[0];
      if (action === "free") used[number % used.length]?.click();
      if (action === "empty") button("empty_cache()").click();
      if (action === "allocate") {
        field.value = number;
        field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
      }
      const blocks = (bar) => all("button", bar).map((b) => [Number(b.textContent), b.disabled]);
      const failed = action === "allocate" && texts(".verdict")[0].startsWith("Out of memory");
      return [failed, all(".segment").map(blocks)];
    }"""
    real = json.loads(
        subprocess.check_output([sys.executable, "-c", ALLOCATE, json.dumps(actions)])
    )
    for turn, shown in enumerate(play("allocator.js", script, actions)):
        assert shown == real[turn], (turn, actions[turn])
    assert [failed for failed, _ in real[:4]] == [False, False, False, True]
