import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
import tensorglass as torch

AWKWARD = '</text>"] \\N &lt; <b>\n\udcff'


def copies_of(body):
    with torch.trace() as trace:
        body()
    return trace.copies()


def backward_of_sum():
    torch.ones(2, 3, requires_grad=True).sum().backward()


@pytest.mark.parametrize(
    ("body", "pieces"),
    [
        (lambda: torch.ones(2, 3).t().reshape(6), ["24 bytes in aten::reshape", "strides [1, 3]"]),
        (lambda: torch.ones(2, 3).t().flatten(), ["aten::flatten.using_ints > aten::reshape"]),
        (lambda: torch.ones(2, 3).t().contiguous(), ["aten::contiguous", "are not Contiguous"]),
        (backward_of_sum, ["AccumulateGrad", "must have the strides of the leaf"]),
        (lambda: torch.ones(2, requires_grad=True).clone().sin_(), ["aten::sin_", "replaces"]),
        (lambda: torch.ones(2, 3).reshape(6).contiguous().float(), ["No call copied"]),
        (lambda: torch.ones(2).double(), ["No call copied", "1 conversion by a direct call"]),
    ],
)
def test_copies_name_the_call_and_the_reason(body, pieces):
    answer = copies_of(body)
    assert [piece for piece in pieces if piece not in answer] == [], answer


def test_like_copies_are_told_once_with_their_line():
    x = torch.ones(2, 3).t()
    answer = copies_of(lambda: [x.reshape(6) for _ in range(5)])
    assert re.search(r"120 bytes in 5 calls of aten::reshape at \S*test_trace_answers.py:", answer)


def of(dtype, *sizes):
    return torch.ones(sizes, dtype=dtype)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (lambda: of(torch.int32, 2) * 2.5, "a real number beside integers"),
        (lambda: of(torch.bool, 2) + 1, "a whole number beside truth values"),
        (lambda: of(torch.half, 2) * 2.5, "the Half tensor beat the real number"),
        (lambda: of(torch.half, 2) * of(torch.double), "beat the Double 0-dim tensor"),
        (
            lambda: of(torch.long, 2) * of(torch.half),
            "beat the Long tensor, being of a higher kind",
        ),
        (lambda: of(torch.float, 2) + of(torch.double, 2), "beat the Float tensor, being wider"),
        (lambda: of(torch.uint8, 2) + of(torch.int8, 2), "the smallest that does"),
        (lambda: of(torch.int32, 2) / of(torch.int32, 2), "it computes in reals"),
        (lambda: of(torch.int8, 2).sum(), "accumulates integers"),
        (lambda: torch.ones(2).argmax(), "indices and counts"),
        (lambda: torch.ones(2) > 0, "truth values"),
        (lambda: torch.ones(2).half(), "given that dtype"),
        (lambda: torch.ones(2), "the default one"),
        (lambda: torch.tensor([1.0]).exp(), "by tensor(), from its data"),
        (lambda: torch.addmm(of(torch.half, 2), *[of(torch.half, 2, 2)] * 2), "all its inputs"),
    ],
)
def test_why_dtype_names_the_rule(body, reason):
    with torch.trace() as trace:
        result = body()
    assert reason in trace.why_dtype(result)


def test_why_dtype_follows_the_chain_to_the_tensor_that_spread_it():
    culprit = torch.ones(2, dtype=torch.float64)
    with torch.trace() as trace:
        torch.label(culprit, "culprit")
        y = torch.ones(2) * culprit
        for _ in range(10):
            y = y.sin()
        torch.label(y.sum(), "loss")
    answer = trace.why_dtype("loss")
    assert "8 more calls only passed it on" in answer
    assert '"culprit" Double[2] had it from the start: it is older than the trace' in answer
    with pytest.raises(ValueError, match='labelled "lost"'):
        trace.why_dtype("lost")


def test_small_view_keeps_a_large_storage():
    with torch.trace() as trace:
        corner = torch.label(torch.label(torch.zeros(100, 100), "large")[0, 0], "corner")
    answer = trace.who_holds("large")
    assert "39.1 KiB" in answer
    assert "it is the base of the view tensor" in answer
    assert answer == trace.who_holds(corner)


def test_kept_loss_keeps_activations_until_backward():
    x = torch.ones(50, requires_grad=True)
    with torch.trace() as trace:
        loss = torch.label(torch.label(x.exp(), "hidden").sum(), "loss")
        assert 'saved it as `result`, in the graph of tensor #4 "loss"' in trace.who_holds("hidden")
        assert "Still alive: 204 bytes in 2 storages" in trace.who_holds()
        loss.backward()
        assert "has been freed" in trace.who_holds("hidden")
        assert "made it the gradient of tensor #1" in trace.who_holds(x.grad)
    with pytest.raises(ValueError, match="no storage #99"):
        trace.who_holds(99)


def test_saved_memory_counts_a_storage_once_and_at_the_peak():
    x = torch.ones(100, requires_grad=True)
    with torch.trace() as trace:
        for _ in range(3):
            y = x.exp()
            (y.sin().sum() + y[:10].tanh().sum()).backward()
    lines = trace.saved_memory().splitlines()
    assert lines[0] == "At their peak, saved tensors held 440 bytes in 2 storages:"
    assert "400 bytes" in lines[1]
    assert "made by aten::exp" in lines[1]
    assert "`result` of ExpBackward0" in lines[2]
    assert "`self` of SinBackward0" in lines[3]


def test_filtered_trace_says_that_it_may_be_wrong():
    with torch.trace(layers="operator") as trace:
        torch.ones(2, 3).t().reshape(6)
    assert "The layer tensor was not recorded" in trace.copies()


def test_explain_counts_no_handle_of_its_own():
    x = torch.zeros(2, 3)
    assert "owned by 1 handle\n" in torch.explain(x)
    row = x[1].add_(1)
    assert "owned by 2 handles" in torch.explain(x)
    assert "last written by aten::add_" in torch.explain(x)
    assert "elements 3 to 5 of 6" in torch.explain(row)
    with pytest.raises(TypeError, match="expected a Tensor"):
        torch.explain([1])


def test_explain_serves_odd_tensors():
    with torch.inference_mode():
        assert "inference mode" in torch.explain(torch.ones(2))
    assert "no memory behind them" in torch.explain(torch.ones(2, device="meta"))
    assert "no element" in torch.explain(torch.ones(0, 3))
    assert "elements repeat" in torch.explain(torch.ones(1).expand(3))
    base = torch.ones(2, requires_grad=True).clone()
    part = base.unbind()[0]
    base.add_(1)
    assert "History: lost" in torch.explain(part)


def awkward_graph():
    x = torch.ones(2, requires_grad=True)
    return torch.graph((x.exp().sin() + x).sum(), {AWKWARD: x})


def texts_in(svg):
    return [each.text for each in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_names_stay_text_in_svg():
    assert '</text>"] \\N &lt; <b> ?' in texts_in(awkward_graph().svg())


@pytest.mark.skipif(shutil.which("dot") is None, reason="needs Graphviz")
def test_graphviz_reads_the_same_texts_from_the_dot():
    graph = awkward_graph()
    drawn = subprocess.run(["dot", "-Tsvg"], input=graph.dot().encode(), capture_output=True)
    assert sorted(texts_in(drawn.stdout)) == sorted(texts_in(graph.svg()))


def test_boxes_of_a_graph_do_not_overlap():
    weights = [torch.ones(2, 2, requires_grad=True) for _ in range(4)]
    x = torch.ones(2, 2)
    for w in weights * 2:
        x = x + torch.cat([(x @ w).tanh(), w.exp()]).mean()
    picture = ElementTree.fromstring(torch.graph(x).svg())
    boxes = [
        [int(box.get(key)) for key in ("x", "y", "width", "height")]
        for box in picture.findall("{*}rect[@rx]")
    ]
    assert len(boxes) == 1 + 4 + 8 * 6
    for i, (left, top, width, height) in enumerate(boxes):
        assert 0 <= left < left + width <= int(picture.get("width"))
        for x, y, w, h in boxes[:i]:
            assert x + w <= left or left + width <= x or y + h <= top or top + height <= y


def test_graph_is_saved_by_its_ending(tmp_path):
    graph = awkward_graph()
    graph.save(tmp_path / "g.dot")
    assert (tmp_path / "g.dot").read_text() == graph.dot()
    with pytest.raises(ValueError, match=r"should end in \.svg"):
        graph.save(tmp_path / "g.png")


def test_changed_saved_tensor_names_the_last_of_several_writers():
    x = torch.ones(2, requires_grad=True).clone()
    y = x.sin()
    x.add_(1).detach().zero_()
    with pytest.raises(
        RuntimeError, match=r"aten::sin saved for SinBackward0 .* last by aten::zero_"
    ):
        y.sum().backward()
