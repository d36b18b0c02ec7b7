"""The launcher. Several machines are several launchers on this one."""

import os
import signal
import socket
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest
import tensorglass as torch
from tensorglass.distributed import run

START = """
import os, sys, time, torch, torch.distributed as dist
dist.init_process_group("gloo")
rank = dist.get_rank()
"""


@pytest.fixture
def launch(tmp_path):
    started = []

    def start(script, *flags, launcher=("tensorglass.distributed.run",), arguments=()):
        path = tmp_path / f"script{len(started)}.py"
        path.write_text(START + textwrap.dedent(script))
        command = [sys.executable, "-m", *launcher, *flags, path, *arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen(command, cwd=tmp_path, text=True, **pipes))
        return started[-1]

    yield start
    for launcher in started:
        launcher.kill()
        launcher.wait()


def ending(launcher):
    out, errors = launcher.communicate(timeout=600)
    return launcher.returncode, out, errors.rpartition("torchrun: ")[2]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def test_the_failed_ranks_traceback_is_shown_and_the_others_are_stopped(launch):
    script = """
    def train():
        raise KeyError("the cause")
    dist.barrier()
    train() if rank == 1 else dist.barrier() if rank == 0 else time.sleep(3000)
    """
    status, _, report = ending(launch(script, "--nproc-per-node=3"))
    assert status == 1 and report.startswith("the job was stopped, because rank 1 ")
    assert "in train" in report and report.endswith("KeyError: 'the cause'\n")


def test_a_job_starts_again_after_a_crash_and_logs_its_output(launch, tmp_path):
    script = """
    if rank == 1 and os.environ["TORCHELASTIC_RESTART_COUNT"] == "0":
        os.kill(os.getpid(), 9)
    dist.barrier()
    print(sys.argv[1:], os.environ["MASTER_ADDR"], dist.is_torchelastic_launched())
    """
    flags = "--nproc_per_node", "2", "--max-restarts=1", "--tee=0:1", "-r3", "--log-dir=logs"
    under_the_alias = "tensorglass", "-m", "torch.distributed.launch"
    status, out, report = ending(launch(script, *flags, launcher=under_the_alias, arguments=["-m"]))
    assert status == 0 and "starting again, because rank 1 " in report and "signal 9" in report
    assert out == "[default0]:['--local-rank=0', '-m'] 127.0.0.1 True\n"
    (log,) = tmp_path.glob("logs/*/attempt_1/1/stdout.log")
    assert log.read_text().startswith("['--local-rank=1', '-m']")


def test_machines_number_their_ranks_and_share_a_failure(launch):
    script = """
    names = "GROUP_RANK LOCAL_RANK LOCAL_WORLD_SIZE RANK WORLD_SIZE".split()
    dist.all_gather_object(seen := [0] * 3, "".join(os.environ[name] for name in names))
    rank or print(*seen)
    dist.barrier()
    sys.exit(7) if rank == 2 else time.sleep(3000)
    """
    common = "--nnodes=2", f"--master-port={free_port()}"
    second = launch(script, *common, "--node-rank=1", "--nproc-per-node=2")
    first = launch(script, *common)
    (status, out, report), (other_status, _, other_report) = ending(first), ending(second)
    assert out == "00103 10213 11223\n" and status == other_status == 1
    assert report == other_report and "rank 2 " in report and "exited with status 7" in report


def test_machines_may_be_numbered_as_they_come(launch):
    flags = "--nnodes=2:2", "--rdzv-backend=c10d", f"--rdzv-endpoint=localhost:{free_port()}"
    launchers = [launch("print(rank)", *flags) for _ in range(2)]
    assert sorted(ending(one)[:2] for one in launchers) == [(0, "0\n"), (0, "1\n")]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_no_rank_outlives_its_launcher(launch, number):
    script = """
    import signal
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    print(os.getpid())
    time.sleep(3000)
    """
    launcher = launch(script, "--shutdown-timeout=0.1")
    status = Path("/proc", launcher.stdout.readline().strip(), "stat")
    launcher.send_signal(number)
    assert ending(launcher)[0] == (128 + number if number == signal.SIGTERM else -number)
    with pytest.raises((FileNotFoundError, ProcessLookupError, EOFError)):
        for _ in range(6000):
            if status.read_text().split()[2] == "Z":
                raise EOFError
            time.sleep(0.01)


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("--nproc-per-node=0", "cannot be 0"),
        ("--nnodes=1:4", "change in size"),
        ("--nnodes=2 --node-rank=2", "no --node-rank=2"),
        ("--nnodes=2 --standalone", "one machine"),
        ("--rdzv-backend=etcd", "lacks etcd"),
        ("--rdzv-conf=colour=red", "not colour"),
        ("--tee=4", "expected 0, 1"),
        ("--no-python", "Permission denied"),
        ("--nnodes=2 --master-port=PORT --rdzv-conf=join_timeout=0.3", r"\[1\] did not come"),
    ],
)
def test_a_bad_command_line_is_explained(flags, complaint):
    with pytest.raises(SystemExit, match=complaint):
        run.main([*flags.replace("PORT", str(free_port())).split(), __file__])


def test_spawn_can_return_before_its_processes_end():
    def work(number):
        os._exit(5) if number else time.sleep(3000)

    context = torch.multiprocessing.spawn(work, nprocs=2, join=False, start_method="fork")
    with pytest.raises(torch.multiprocessing.ProcessExitedException) as caught:
        while not context.join():
            pass
    assert (caught.value.error_index, caught.value.exit_code) == (1, 5)
    assert not any(process.is_alive() for process in context.processes)
