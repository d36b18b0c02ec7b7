import math
import zlib

import numpy as np
import pytest
import tensorglass as torch


def measured(tensor):
    with torch.trace(values=True) as trace:
        torch.note("here", tensor)
    return trace.events()[-1].fields["target"]


def output_of(trace, name):
    return next(e for e in trace.events() if e.name == name).fields["outputs"][0]


@pytest.mark.parametrize("device", ["cpu", "sim"])
@pytest.mark.parametrize("dtype", ["float32", "float16", "int64", "bool", "complex64"])
def test_statistics_follow_the_row_major_order_whatever_the_strides(device, dtype):
    if (device, dtype) == ("sim", "complex64"):
        device = "cpu"
    array = (np.random.default_rng(0).normal(size=(70, 90)) * 9).astype(dtype)
    for view in (lambda a: a, lambda a: a.T[3:, ::2]):
        found = measured(view(torch.from_numpy(array).to(device)))
        dense = np.ascontiguousarray(view(array))
        x = (dense.view("float32") if dtype == "complex64" else dense).astype("float64").ravel()
        signs = 1 - 2 * (np.arange(x.size) * 2654435761 >> 31 & 1)
        expected = {"min": x.min(), "max": x.max(), "mean": x.mean(), "norm": np.linalg.norm(x)}
        assert found["stats"].pop("crc") == zlib.crc32(dense.tobytes())
        assert found["stats"] == pytest.approx(expected | {"probe": x @ signs})
        assert "values" not in found


def test_numbers_that_are_not_finite_are_counted_apart():
    found = measured(torch.tensor([1, math.nan, math.inf, -math.inf, -math.inf, 3]))
    assert found["values"] == [1, "nan", "inf", "-inf", "-inf", 3]
    stats = found["stats"]
    assert [stats[key] for key in ("nan", "inf", "neg_inf", "min", "max", "mean")] == [
        1,
        1,
        2,
        1,
        3,
        2,
    ]


def test_a_class_can_watch_a_gradient_flow():
    x = torch.tensor([1.0, 2.0], requires_grad=True)
    with torch.trace(values=True) as trace:
        x.square().sum().backward()
    assert output_of(trace, "aten::square")["values"] == [1, 4]  # A composite has its part's.
    runs = [e.fields["grads"][0]["values"] for e in trace.events() if e.kind == "node_run"]
    assert runs == [[1], [1, 1], [2, 4]]
    assert "run node torch::autograd::AccumulateGrad = [2, 4]" in trace.text()


def test_weight_is_measured_as_it_goes_in_and_as_it_is_updated():
    weight = torch.ones(100, requires_grad=True)
    optimizer = torch.optim.AdamW([weight])
    with torch.trace(values=True) as trace:
        (weight * 2).sum().backward()
        weight.grad.data[7] = math.inf  # This changes no version.
        optimizer.step()
    update = next(e for e in trace.events() if e.name.startswith("aten::_fused_adam")).fields
    assert update["inputs"]["grads"][0]["stats"]["inf"] == 1
    assert update["written"][0]["stats"]["nan"] == 1


def test_memory_that_was_never_written_is_not_measured():
    with torch.trace(values=True) as trace:
        torch.empty(100).t()
    assert "stats" not in trace.json()


def test_values_are_only_for_the_trace_that_asks():
    with torch.trace(values=True), torch.trace() as plain:
        torch._foreach_add_([torch.ones(2)], 1)
    assert not any(word in plain.json() for word in ('"stats"', '"values"', '"written"'))


def test_tensors_without_plain_elements_are_left_alone():
    for tensor in (torch.ones(2, device="meta"), torch.eye(2).to_sparse(), torch.ones(0)):
        assert "stats" not in measured(tensor)
    with torch.trace(values=True) as trace:
        torch.vmap(torch.neg)(torch.ones(2))
    assert [
        e.fields["outputs"][0]["values"]
        for e in trace.events()
        if e.name == "aten::neg" and "primitive" in e.fields
    ] == [[-1, -1]]


def test_compiled_code_is_fused_as_ever_and_its_results_are_measured():
    function = torch.compile(lambda x: (x + 1).neg() * 2)

    def record(**options):
        with torch.trace(**options) as trace:
            result = function(torch.ones(1 << 17))
        assert result.eq(-4).all()
        return trace, [e.fields["operators"] for e in trace.events() if e.kind == "segment"]

    trace, segments = record(values=True)
    assert segments == record()[1] and len(segments[0]) == 3
    assert output_of(trace, "aten::mul.Tensor")["stats"]["mean"] == -4
    assert output_of(trace, "aten::neg").keys().isdisjoint({"stats", "ticket"})


@pytest.mark.parametrize("device", ["cpu", "sim"])
def test_measuring_changes_no_result_and_adds_no_event(device):
    def train(**options):
        torch.manual_seed(0)
        net = torch.nn.Sequential(torch.nn.Linear(9, 9), torch.nn.Dropout()).to(device)
        optimizer = torch.optim.Adam(net.parameters())
        with torch.trace(layers=["operator", "stream", "module"], **options) as trace:
            for _ in range(2):
                net(torch.randn(9, 9, device=device)).sum().backward()
                optimizer.step()
            weights = net[0].weight.tolist()
        return weights, sorted((e.kind, e.name) for e in trace.events())

    assert train(values=True) == train()


def test_notes_make_a_tour():
    with torch.trace() as trace:
        torch.note("First, a tensor.")
        torch.note("Here it is.", torch.ones(2), panel="Elements")
    first, second = (e for e in trace.events() if e.kind == "note")
    assert (first.name, first.fields, first.site.text[:11]) == (
        "First, a tensor.",
        {},
        "torch.note(",
    )
    assert (second.fields["panel"], second.fields["target"]["sizes"]) == ("Elements", [2])
    with pytest.raises(TypeError, match="expected a Tensor"):
        torch.note("What?", 3)
