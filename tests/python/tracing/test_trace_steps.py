import json
import math

import pytest
import tensorglass as torch


def train(steps, before=lambda step: None):
    weight = torch.ones(2, requires_grad=True)
    optimizer = torch.optim.SGD([weight], lr=0.1)
    for step in range(1, steps + 1):
        before(step)
        with torch.region(str(step)):
            optimizer.zero_grad()
            weight.square().sum().backward()
        optimizer.step()


def evaluate(calls):
    for _ in range(calls):
        torch.ones(1)


def steps_in(trace):
    regions = [e for e in trace.events() if e.kind == "region"]
    assert [e.fields["step"] for e in regions] == [int(e.name) for e in regions]
    return [int(e.name) for e in regions]


@pytest.mark.parametrize(
    ("steps", "kept", "words"),
    [
        (None, [1, 2, 3, 4, 5, 6], "kept steps 1 to 6 of 6"),
        ("3-5", [3, 4, 5], "kept steps 3 to 5 of 6; recorded no other step"),
        (range(3, 5), [3, 4], "steps 3 to 4"),
        (2, [2], "kept step 2 of 6"),
        ("5-", [5, 6], "steps 5 to 6"),
        ("last", [6], "kept step 6 of 6 and what came after; dropped"),
        ("last:2", [5, 6], "steps 5 to 6"),
        ("9", [], "kept nothing, since it was to start at step 9 and the run had 6"),
    ],
)
def test_chosen_steps_are_kept(steps, kept, words):
    with torch.trace(steps=steps) as trace:
        train(6)
    assert steps_in(trace) == kept
    assert words in trace.kept()
    about = json.loads(trace.json())["otherData"]
    assert [row["step"] for row in about["steps"] if row["whole"]] == kept
    assert (about["steps_seen"], about["kept"]) == (6, trace.kept())


@pytest.mark.parametrize("steps", ["0", "5-3", "first", "-2", "last:0", "1-2-3", range(1, 9, 2)])
def test_bad_choice_is_refused(steps):
    with pytest.raises(ValueError, match="steps"):
        torch.trace(steps=steps).start()


def test_nothing_is_recorded_outside_the_chosen_steps():
    recording = []
    with torch.trace(steps="2-3"):
        train(5, lambda step: recording.append(torch._C._trace_enabled()))
    assert recording == [False, True, True, False, False]


@pytest.mark.parametrize("long_steps", [{1}, {1, 20}, {19}, {1, 2, 3, 4}])
@pytest.mark.parametrize("at_the_end", [0, 500])
def test_long_evaluation_does_not_push_out_the_training(long_steps, at_the_end):
    with torch.trace(most_events=1000) as trace:
        train(20, lambda step: evaluate(500 * (step in long_steps)))
        evaluate(at_the_end)
    kept = steps_in(trace)
    assert kept[-1] == (19 if 20 in long_steps else 20)
    assert kept == list(range(kept[0], kept[-1] + 1))
    assert len(trace.events()) <= 1000 < trace.dropped()
    assert f"dropped {trace.dropped():,} events, as it holds at most 1,000" in trace.kept()


def test_last_keeps_the_very_end_of_a_step_that_does_not_fit():
    with torch.trace(steps="last", most_events=200) as trace:
        evaluate(500)
        torch.zeros(1)
    assert [e.name for e in trace.events() if e.kind == "op"][-1] == "aten::zeros"
    assert 100 < len(trace.events()) <= 200
    assert "kept the latest events; no optimizer stepped" in trace.kept()


def test_nan_keeps_its_first_step_and_the_one_before():
    def plant(step):
        torch.full((2,), -math.inf).softmax(0) if step >= 4 else torch.full((2,), -math.inf)

    with torch.trace(steps="nan") as trace:
        train(9, plant)
    assert steps_in(trace) == [3, 4]
    assert "which have the first NaN" in trace.kept()


def test_several_optimizers_and_wrappers_count_one_step():
    class Wrapper(torch.optim.SGD):
        def step(self):
            super().step()

    a, b = (torch.ones(1, requires_grad=True) for _ in range(2))
    second = torch.optim.SGD([b])
    with torch.trace() as trace:
        for _ in range(3):
            Wrapper([a]).step()
            second.step()
        assert "of 3" in trace.kept()
        for _ in range(2):  # Now it takes the lead.
            second.step()
        assert "of 5" in trace.kept()


@pytest.mark.parametrize("updates", [0, 2])
def test_program_may_mark_its_own_steps(updates):
    optimizer = torch.optim.SGD([torch.ones(1, requires_grad=True)])
    with torch.trace(steps="3-4") as trace:
        for step in range(1, 6):
            with torch.region(str(step)):
                for _ in range(min(updates, step)):
                    optimizer.step()
            torch.end_step()
    assert steps_in(trace) == [3, 4]


def test_range_has_the_work_that_a_device_had_queued():
    weight = torch.ones(2, device="sim", requires_grad=True)
    optimizer = torch.optim.SGD([weight])
    with torch.trace(steps=1, layers="stream") as trace:
        weight.sum().backward()
        optimizer.step()
    works = {
        kind: {e.fields["work"] for e in trace.events() if e.kind == kind}
        for kind in ("enqueue", "work")
    }
    assert works["work"] >= works["enqueue"] != set()
