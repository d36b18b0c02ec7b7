"""The operators below autograd are PyTorch's, apart from the differences in docs/differences.md."""

import json

import pytest
import tensorglass as torch
from snippets import FIXTURE, SNIPPETS, inputs, seen_by_mode

# Where two gradients meet, both libraries add in place unless a mode is watching.
UNWATCHED = {
    "shared_input_backward": [
        ("mul.Tensor, add.Tensor, detach", "mul.Tensor, add_.Tensor, detach")
    ],
    "batched_product_backward": [("add.Tensor", "add_.Tensor")],
    "attention_backward": [("mul.Tensor, add.Tensor", "mul.Tensor, add_.Tensor")],
    "literals": [("add.Tensor", "empty.memory_format, add.Tensor")],
}

# For each snippet that differs: a run of PyTorch's list, and what we have in its place.
DIFFERENCES = {
    "literals": [("lift_fresh, ", "")],
    "matmul_by_rank": [("expand, view, bmm", "expand, _reshape_alias, bmm")],
    "convolution_backward": [("expand, view", "expand, _reshape_alias")],
    "attention_backward": [("new_empty_strided, copy_", "detach")],
    "gathering_backward": [("scatter_add", "scatter_add_"), ("index_put", "index_put_")],
    "maximum_backward": [("scatter.src", "scatter_.src")],
    "power_backward": [("expand, pow.Tensor_Scalar", "expand")],
    "batch_norm_backward": [("empty.memory_format, ", "")],
    "joining_backward": [
        ("select.int, select.int", "unbind.int"),
        ("detach, detach", "new_empty_strided, copy_, detach"),
    ],
}


def expected(name, is_watched):
    listed = json.loads(FIXTURE.read_text())[name]
    listed = listed.replace(", detach (for the mode)", ", detach" if is_watched else "")
    for theirs, ours in DIFFERENCES.get(name, []) + ([] if is_watched else UNWATCHED.get(name, [])):
        assert theirs in listed
        listed = listed.replace(theirs, ours)
    return listed.split(", ")


@pytest.mark.parametrize("name", SNIPPETS)
def test_a_mode_sees_what_pytorchs_does(name):
    assert seen_by_mode(torch, SNIPPETS[name]) == expected(name, is_watched=True)


def below_autograd(events):
    """The outermost operators that reached the backend."""
    found = []
    inside = set()  # The events that are part of one of those.
    for event in events:
        if event.parent in inside:
            inside.add(event.id)
        elif event.kind == "key" and event.name == "CPU":
            inside.add(event.id)
            call = event
            while call.kind != "op":
                call = events[call.parent]
            found.append(call.name.removeprefix("aten::"))
    return found


@pytest.mark.parametrize("name", SNIPPETS)
def test_the_trace_shows_what_pytorchs_mode_sees(name):
    tensors = inputs(torch)
    with torch.trace(layers=["operator", "dispatch"]) as trace:
        SNIPPETS[name](torch, tensors)
    assert below_autograd(trace.events()) == expected(name, is_watched=False)
