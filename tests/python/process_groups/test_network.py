"""Four ranks on a network of their own: a namespace each, joined by a bridge.

The test runs this file as a script inside a new namespace, which holds the bridge and has no way
out. So it changes nothing of the machine's, and all of it goes when the processes do.
"""

import ctypes
import json
import os
import signal
import subprocess
import sys
import time
from datetime import timedelta
from pathlib import Path

import pytest
import tensorglass as torch
import tensorglass.distributed as dist

UNSHARE = ["unshare", "--map-root-user", "--net"]
CLONE_NEWNET = 0x40000000
RANKS, STEPS, TIMEOUT = 4, 10, timedelta(seconds=2)


def train(share, wrap=lambda model: model):
    """The loss on the whole batch, after steps on a share of it."""
    torch.manual_seed(0)
    x, y = torch.randn(32, 6), torch.randn(32, 1)
    model = torch.nn.Sequential(torch.nn.Linear(6, 16), torch.nn.Tanh(), torch.nn.Linear(16, 1))
    wrapped, optimizer = wrap(model), torch.optim.SGD(model.parameters(), 0.1)
    for _ in range(STEPS):
        optimizer.zero_grad()
        torch.nn.functional.mse_loss(wrapped(x[share]), y[share]).backward()
        optimizer.step()
    return torch.nn.functional.mse_loss(model(x), y).item()


def ip(*commands):
    subprocess.run(["ip", "-batch", "-"], input="\n".join(commands), text=True, check=True)


def await_file(name):
    while not Path(name).exists():
        time.sleep(0.01)


def be_rank(rank, url):
    assert ctypes.CDLL(None).unshare(CLONE_NEWNET) == 0
    Path(f"alone {rank}").touch()
    await_file("wired")
    ip("link set lo up", f"address add 10.0.0.{rank + 1}/24 dev eth0", "link set eth0 up")
    torch.set_num_threads(1)
    dist.init_process_group("gloo", url, timedelta(minutes=5), RANKS, rank)
    loss = train(slice(rank, None, RANKS), torch.nn.parallel.DistributedDataParallel)
    dist.barrier()
    Path(f"trained {rank}").touch()
    await_file("fault")
    with pytest.raises(dist.DistBackendError) as caught:
        for _ in range(2):
            dist.group.WORLD.allreduce(
                [torch.ones(9)], dist.AllreduceOptions(timeout=TIMEOUT)
            ).wait()
    result = {"loss": loss, "error": str(caught.value)}
    Path(f"result {rank}").write_text(json.dumps(result))


def be_network(url, fault, victim):
    os.environ.pop("GLOO_SOCKET_IFNAME", None)
    ip("link add name hub type bridge", "link set hub up")
    children = []
    for rank in range(RANKS):
        if (child := os.fork()) == 0:
            return be_rank(rank, url)
        children.append(child)

    def await_ranks(state):
        while not all(Path(f"{state} {rank}").exists() for rank in range(RANKS)):
            assert os.waitpid(-1, os.WNOHANG)[0] == 0, "a rank has ended early"
            time.sleep(0.01)

    await_ranks("alone")
    for rank, child in enumerate(children):
        ip(
            f"link add name port{rank} type veth peer name eth0 netns {child}",
            f"link set port{rank} master hub up",
        )
    Path("wired").touch()
    await_ranks("trained")
    if fault == "kill":
        os.kill(children[victim], signal.SIGKILL)
    else:
        ip(f"link set port{victim} down")
    Path("fault").touch()
    for child in children:
        os.waitpid(child, 0)


@pytest.fixture(scope="module")
def environment():
    settings = {**os.environ, "PATH": f"{os.environ['PATH']}:/usr/sbin:/sbin"}
    trial = "ip link add name hub type bridge && ip link add name one type veth peer name two"
    try:
        done = subprocess.run([*UNSHARE, "sh", "-c", trial], env=settings, capture_output=True)
    except FileNotFoundError:
        pytest.skip("there is no unshare, which makes network namespaces")
    if done.returncode != 0:
        pytest.skip(
            f"this machine allows no network namespace with a bridge: {done.stderr.decode()}"
        )
    return settings


@pytest.mark.parametrize(
    ("store", "fault", "victim", "cause"),
    [
        ("tcp", "kill", 2, "rank 2 has died"),
        ("tcp", "cut", 2, "rank 2 does not answer"),
        ("tcp", "cut", 0, "(served by rank 0)"),
        ("file", "cut", 1, "rank 1 is cut off from all others"),
    ],
)
def test_ranks_train_as_one_and_then_name_the_one_that_fails(
    environment, tmp_path, store, fault, victim, cause
):
    url = "tcp://10.0.0.1:29500" if store == "tcp" else f"file://{tmp_path}/store"
    command = [*UNSHARE, sys.executable, __file__, url, fault, str(victim)]
    network = subprocess.Popen(command, cwd=tmp_path, env=environment, start_new_session=True)
    try:
        assert network.wait(600) == 0
    except BaseException:
        os.killpg(network.pid, signal.SIGKILL)
        raise

    expected = train(slice(None))
    for rank in set(range(RANKS)) - ({victim} if fault == "kill" else set()):
        result = json.loads((tmp_path / f"result {rank}").read_text())
        assert result["loss"] == pytest.approx(expected, rel=1e-5)
        assert (cause if rank != victim else "cut off") in result["error"]


if __name__ == "__main__":
    be_network(sys.argv[1], sys.argv[2], int(sys.argv[3]))
