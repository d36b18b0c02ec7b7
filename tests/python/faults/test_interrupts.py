"""Ctrl-C raises KeyboardInterrupt, leaves no mode switched, and leaves the library working."""

import itertools
import multiprocessing
import os
import signal
import sys
import threading

import pytest
import tensorglass as torch
from tensorglass import nn


@pytest.fixture(autouse=True)
def ctrl_c_raises():
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


def press_ctrl_c():
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)


def modes():
    nesting = torch.autocast_increment_nesting()
    torch.autocast_decrement_nesting()
    return (
        torch.is_grad_enabled(),
        torch.is_inference_mode_enabled(),
        torch.is_autocast_enabled("cpu"),
        torch.get_autocast_dtype("cpu"),
        nesting,
    )


def interrupted_at(place, work):
    """Python acts on a signal as a function starts, or as one written in C returns."""
    places = itertools.count()

    def profile(frame, event, argument):
        if event in ("call", "c_return") and next(places) == place:
            raise KeyboardInterrupt

    try:
        sys.setprofile(profile)
        work()
        sys.setprofile(None)
    except KeyboardInterrupt:
        return True
    return False


# One that is raised as a generator is being closed is dropped, as a real one would be.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_at_each_point_of_a_training_step():
    model = nn.Sequential(nn.Linear(2, 2, bias=False))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.25)
    model[0].weight.register_hook(lambda gradient: gradient * 2)
    x = torch.ones(1, 2)

    @torch.autocast("cpu", torch.float16)
    def evaluate():
        with torch.inference_mode():
            return model(x)

    @torch.no_grad()
    def rewind():
        model[0].weight.fill_(1)

    def step():
        rewind()
        optimizer.zero_grad()
        with torch.autocast("cpu"):
            loss = model(x).sum()
        loss.backward()
        optimizer.step()
        return evaluate().tolist()

    before = modes()
    assert step() == [[1, 1]]
    interrupts = 0
    for place in range(1000):
        interrupts += interrupted_at(place, step)
        assert modes() == before, place
        assert step() == [[1, 1]], place
    assert 50 < interrupts < 1000


def test_in_a_long_backward_pass():
    early, late = (torch.ones((), requires_grad=True) for _ in range(2))
    y = torch.ones(1 << 20) * early
    for _ in range(2000):  # Seconds of work, none of it in Python.
        y = y.flip(0)
    loss = (y * late).sum()

    def watch():
        while late.grad is None:
            pass
        press_ctrl_c()

    watcher = threading.Thread(target=watch)
    watcher.start()
    with pytest.raises(KeyboardInterrupt):
        loss.backward()
    watcher.join()
    assert early.grad is None
    assert torch.is_grad_enabled()
    (early * 3).backward()
    assert early.grad.item() == 3


def test_in_a_save_that_waits_for_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    stopped = threading.Event()

    def stall():
        with open(tmp_path / "pipe", "rb", buffering=0) as pipe:
            pipe.read(1)
            press_ctrl_c()
            stalled.append(stopped.wait(60))

    stalled = []
    reader = threading.Thread(target=stall)
    reader.start()
    with pytest.raises(KeyboardInterrupt):
        torch.save(torch.ones(1 << 20), tmp_path / "pipe")
    stopped.set()
    reader.join()
    assert stalled == [True]


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_at_each_point_of_a_save(tmp_path):
    path = tmp_path / "a.pt"
    found = set()
    for place in range(200):
        torch.save(torch.zeros(2), path)
        interrupted_at(place, lambda: torch.save(torch.ones(2), path))
        assert os.listdir(tmp_path) == ["a.pt"]
        found.add(tuple(torch.load(path).tolist()))
    assert found == {(0, 0), (1, 1)}


class StuckOnce:
    """The first worker to be asked for the second item presses Ctrl-C, and never answers."""

    def __init__(self, folder):
        self._mark = folder / "pressed"

    def __len__(self):
        return 3

    def __getitem__(self, index):
        if index == 1 and not self._mark.exists():
            self._mark.touch()
            threading.Timer(0.2, os.kill, (os.getppid(), signal.SIGINT)).start()
            threading.Event().wait()
        return index


@pytest.mark.parametrize("persistent", [False, True])
def test_in_a_wait_for_a_worker(tmp_path, persistent):
    loader = torch.utils.data.DataLoader(
        StuckOnce(tmp_path),
        num_workers=2,
        persistent_workers=persistent,
        multiprocessing_context="fork",
    )
    others = set(multiprocessing.active_children())
    with pytest.raises(KeyboardInterrupt):
        list(loader)
    assert set(multiprocessing.active_children()) <= others
    assert [batch.item() for batch in loader] == [0, 1, 2]
