"""Optimizers, schedules, autocast and loss scaling give what PyTorch 2.14 gave."""

import copy
import json

import optim_scenarios as scenarios
import pytest
import tensorglass as torch

PYTORCH = json.loads(scenarios.RESULTS.read_text())


def assert_agree(ours, theirs, tolerance, path=""):
    if isinstance(theirs, dict):
        assert sorted(ours) == sorted(theirs), path
        for key in theirs:
            assert_agree(ours[key], theirs[key], tolerance, f"{path}/{key}")
    elif isinstance(theirs, list):
        assert len(ours) == len(theirs), path
        for index, pair in enumerate(zip(ours, theirs, strict=True)):
            assert_agree(*pair, tolerance, f"{path}/{index}")
    elif isinstance(theirs, float):
        assert ours == pytest.approx(theirs, rel=tolerance, abs=tolerance / 10), path
    else:
        assert ours == theirs, path


@pytest.mark.parametrize("text", scenarios.OPTIMIZERS)
def test_optimizer_reaches_the_same_parameters_and_state(text):
    assert_agree(scenarios.descend(torch, text), PYTORCH[text], 1e-6 if "tensor" in text else 1e-9)


@pytest.mark.parametrize("text", scenarios.SCHEDULES)
def test_schedule_gives_the_same_rates_and_state(text):
    assert_agree(scenarios.follow(torch, text), PYTORCH[text], 1e-9)


@pytest.mark.parametrize("text", scenarios.SCHEDULES)
def test_schedule_resumes_from_its_saved_state(text):
    first = scenarios.schedule_of(torch, text, scenarios.two_groups(torch))
    scenarios.advance(first, range(5))
    second = scenarios.schedule_of(torch, text, scenarios.two_groups(torch))
    second.optimizer.load_state_dict(first.optimizer.state_dict())
    second.load_state_dict(copy.deepcopy(first.state_dict()))
    assert scenarios.advance(second, range(5, 11)) == scenarios.advance(first, range(5, 11))


@pytest.mark.parametrize("text", scenarios.CALLS)
def test_autocast_gives_the_same_dtypes(text):
    assert_agree(scenarios.cast(torch, text), PYTORCH[text], 0.03)


def test_scaler_skips_and_grows_at_the_same_steps():
    assert_agree(scenarios.scale_losses(torch), PYTORCH["scaler"], 0.01)
