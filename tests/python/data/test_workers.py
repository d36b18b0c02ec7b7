"""Worker processes: order, bounds, seeds, and every way for an epoch to end."""

import itertools
import multiprocessing
import os
import random
import signal
import subprocess
import sys
import textwrap
import threading
from pathlib import Path

import numpy as np
import pytest
import tensorglass as torch
from tensorglass.utils import data

FORK = multiprocessing.get_context("fork")
PATIENCE = 120  # Seconds. Only a failing test waits so long.


class Computed(data.Dataset):
    def __init__(self, size, item):
        self.size, self.item = size, item

    def __len__(self):
        return self.size

    def __getitem__(self, index):
        return self.item(index)


def loader_of(size, item, workers=2, **options):
    options = {"batch_size": None, "timeout": PATIENCE, "multiprocessing_context": FORK} | options
    return data.DataLoader(Computed(size, item), num_workers=workers, **options)


@pytest.fixture(autouse=True)
def no_worker_is_left():
    yield
    assert multiprocessing.active_children() == []


def test_workers_are_processes_that_run_side_by_side():
    meeting = FORK.Barrier(3)
    pids = list(loader_of(3, lambda _: (meeting.wait(PATIENCE), os.getpid())[1], workers=3))
    assert len({*pids, os.getpid()}) == 4


def test_order_is_kept_when_a_later_batch_is_ready_first():
    later_is_done = FORK.Event()

    def item(index):
        if index == 0:
            assert later_is_done.wait(PATIENCE)
        elif index == 3:
            later_is_done.set()
        return index

    assert list(loader_of(9, item)) == list(range(9))


def test_without_order_a_slow_batch_holds_up_no_other():
    release = FORK.Event()
    batches = iter(loader_of(6, lambda i: i or release.wait(PATIENCE) * 0, in_order=False))
    first = [next(batches) for _ in range(4)]
    release.set()
    assert (first, list(batches)) == ([1, 3, 4, 5], [0, 2])


def test_prefetch_is_bounded():
    source = itertools.count()
    batches = iter(loader_of(0, int, sampler=source, prefetch_factor=3))
    assert [next(batches), next(batches)] == [0, 1]
    assert next(source) == 2 + 2 * 3


def test_huge_requests_and_a_huge_prefetch_do_not_block():
    loader = loader_of(300_000, int, batch_size=100_000, collate_fn=list)
    assert [batch[-1] for batch in loader] == [99_999, 199_999, 299_999]
    assert list(loader_of(700, int, workers=1, prefetch_factor=10**9)) == list(range(700))


def test_each_worker_is_seeded_as_in_pytorch():
    def item(_):
        draws = int(torch.randint(1000, ())), random.randrange(1000), np.random.randint(1000)
        return *draws, data.get_worker_info().id

    torch.manual_seed(0)
    expected = [[906, 218, 522, 0], [724, 791, 234, 1], [10, 818, 297, 0], [2, 832, 407, 1]]
    assert list(loader_of(4, item)) == expected
    assert data.get_worker_info() is None


def test_streams_of_unequal_length_take_turns():
    class Shares(data.IterableDataset):
        def __iter__(self):
            number = data.get_worker_info().id
            return iter(range(100 * number, 100 * number + [5, 1, 8][number]))

    loader = data.DataLoader(
        Shares(), 2, num_workers=3, persistent_workers=True, multiprocessing_context=FORK
    )
    expected = [[0, 1], [100], [200, 201], [2, 3], [202, 203], [4], [204, 205], [206, 207]]
    next(iter(loader))
    assert [[batch.tolist() for batch in loader] for _ in range(2)] == [expected] * 2


def test_persistent_workers_start_once_and_drop_an_unfinished_epoch():
    started = []
    loader = loader_of(
        5,
        lambda i: (i, os.getpid(), started),
        persistent_workers=True,
        worker_init_fn=started.append,
    )
    first = list(loader)
    next(iter(loader))
    assert list(loader) == first
    assert [(item[0], item[2]) for item in first] == [(i, [i % 2]) for i in range(5)]


def test_tensors_arrive_whole():
    tensors = [
        torch.arange(24.0).view(1, 2, 3, 4).contiguous(memory_format=torch.channels_last),
        torch.arange(12).view(3, 4)[1:, ::2],
        torch.tensor(1.5, dtype=torch.bfloat16),
        torch.empty(0, 3),
        torch.ones(2, requires_grad=True),
        torch.arange(1 << 20) % 3 == 0,
    ]
    for sent, got in zip(tensors, loader_of(6, tensors.__getitem__), strict=True):
        assert (got.dtype, got.requires_grad) == (sent.dtype, sent.requires_grad)
        assert (got.stride(), torch.equal(got, sent)) == (sent.clone().stride(), True)


def test_batches_that_are_kept_hold_no_descriptors():
    before = len(os.listdir("/dev/fd"))
    kept = list(loader_of(50, lambda i: torch.full((3,), i)))
    assert (len(os.listdir("/dev/fd")), kept[49].tolist()) == (before, [49] * 3)


def test_exception_arrives_in_its_turn_and_the_epoch_can_go_on():
    batches = iter(loader_of(4, lambda i: open("/no/such/file").close() if i == 2 else i))
    assert [next(batches), next(batches)] == [0, 1]
    with pytest.raises(FileNotFoundError) as caught:
        next(batches)
    assert caught.value.filename == "/no/such/file"
    assert "worker 0" in str(caught.value.__cause__) and "<lambda>" in str(caught.value.__cause__)
    assert list(batches) == [3]


def test_what_cannot_be_pickled_is_still_reported():
    class Local(KeyError):
        def __init__(self, first, second):
            super().__init__(first + second)

    def fail(_):
        raise Local("aw", "kward")

    with pytest.raises(KeyError, match="Local in DataLoader worker 0.*awkward"):
        list(loader_of(1, fail))
    with pytest.raises(KeyError, match="awkward"):
        list(loader_of(1, int, worker_init_fn=fail))
    with pytest.raises(TypeError, match="pickle"):
        list(loader_of(1, lambda _: threading.Lock()))
    with pytest.raises(RuntimeError, match="detach"):
        list(loader_of(1, lambda _: torch.ones(1, requires_grad=True) * 2))


@pytest.mark.parametrize(
    ("die", "text"),
    [
        (lambda: os.kill(os.getpid(), signal.SIGKILL), "killed by signal 9"),
        (lambda: os._exit(3), "status 3"),
        (lambda: sys.exit(0), "status 0"),
    ],
)
def test_death_is_reported_even_while_waiting_for_another_worker(die, text):
    batches = iter(loader_of(4, lambda i: die() if i else signal.pause()))
    with pytest.raises(RuntimeError, match=f"worker 1 .* {text}"):
        next(batches)
    assert multiprocessing.active_children() == []
    with pytest.raises(RuntimeError, match="stopped"):
        next(batches)


def test_persistent_loader_replaces_dead_workers():
    loader = loader_of(2, lambda _: os.getpid(), persistent_workers=True)
    os.kill(list(loader)[0], signal.SIGKILL)
    with pytest.raises(RuntimeError, match="signal 9"):
        list(loader)
    assert len(list(loader)) == 2


def test_timeout_stops_even_a_worker_that_ignores_sigterm():
    def stuck(_):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        signal.pause()

    with pytest.raises(RuntimeError, match="timed out after 0.3 seconds"):
        list(loader_of(1, stuck, timeout=0.3))


def test_leaving_the_loop_stops_idle_and_busy_workers():
    for _ in loader_of(100, lambda i: i % 2 and signal.pause()):
        assert len(multiprocessing.active_children()) == 2
        break
    assert multiprocessing.active_children() == []


def test_trace_shows_each_batch_on_its_workers_thread():
    with torch.trace() as trace:
        list(loader_of(3, int))
        list(data.DataLoader(range(1)))
    loads = [event for event in trace.events() if event.kind == "batch"]
    assert [(event.fields["batch"], event.fields.get("worker")) for event in loads] == [
        *((0, 0), (1, 1), (2, 0)),
        (0, None),
    ]
    assert loads[1].thread_name == "loader worker 1"
    assert sum(event.kind == "batch_wait" for event in trace.events()) == 3


def test_two_loaders_that_run_together_have_lanes_of_their_own():
    with torch.trace(layers="data") as trace:
        list(zip(loader_of(2, int), loader_of(2, int), strict=True))
        list(loader_of(2, int))
    lanes = [event.thread_name for event in trace.events() if event.kind == "batch"]
    assert lanes == [
        *("loader worker 0", "loader 2 worker 0", "loader worker 1", "loader 2 worker 1"),
        *("loader worker 0", "loader worker 1"),
    ]


def start_script(tmp_path, source):
    (tmp_path / "script.py").write_text(textwrap.dedent(source))
    return subprocess.Popen(
        [sys.executable, "-m", "tensorglass", "script.py"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(Path(torch.__file__).parent.parent.absolute())},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


# Workers inherit the script's pipes, so communicate() returns only once they have all ended.
def test_ctrl_c_ends_the_script_and_its_workers_with_one_traceback(tmp_path):
    script = start_script(
        tmp_path,
        """
        import signal, torch
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def collate(items):
            return items if items[0] < 2 else signal.pause()
        for (item,) in torch.utils.data.DataLoader(
            range(9), num_workers=2, collate_fn=collate, multiprocessing_context="fork"
        ):
            if item == 1:
                print("both are running", flush=True)
        """,
    )
    script.stdout.readline()
    os.killpg(script.pid, signal.SIGINT)
    errors = script.communicate(timeout=PATIENCE)[1]
    assert (errors.count("Traceback"), errors.splitlines()[-1]) == (1, "KeyboardInterrupt")


@pytest.mark.parametrize("ending", ["pass", "os.kill(os.getpid(), 9)"])
def test_workers_end_with_their_parent(tmp_path, ending):
    script = start_script(
        tmp_path,
        f"""
        import os
        from torch.utils.data import DataLoader
        loader = DataLoader(range(99), num_workers=2, multiprocessing_context="fork")
        first, second = iter(loader), iter(loader)
        print(next(first), next(second), flush=True)
        {ending}
        """,
    )
    assert script.communicate(timeout=PATIENCE) == ("tensor([0]) tensor([0])\n", "")


@pytest.mark.parametrize("method", [None, "spawn", "forkserver"])  # 3.14's default is the last.
def test_spawned_workers_import_torch_as_we_do(tmp_path, method):
    script = start_script(
        tmp_path,
        f"""
        import torch
        torch.ones(300, 300).exp().sum()  # A fork server runs this too, and so starts its threads.
        class Squares(torch.utils.data.TensorDataset):
            def __getitem__(self, index):
                assert torch.utils.data.get_worker_info().dataset is self
                return self.tensors[0][index] ** 2
        if __name__ == "__main__":
            print(*torch.utils.data.DataLoader(
                Squares(torch.arange(3)), 2, num_workers=1, multiprocessing_context={method!r}
            ))
        """,
    )
    assert script.communicate(timeout=PATIENCE) == ("tensor([0, 1]) tensor([4])\n", "")
