"""Holds the book's model of step time against real runs, on a network of known speed.

sudo python tests/bench/scaling.py

Each rank gets a network namespace, and a link to a bridge that `tc` limits to 20 Mbit/s. Layers
sleep where they would compute, so eight ranks fit on two cores. The model's latency and bandwidth
come from all-reduces between two ranks, and everything else is predicted. It needs `unshare`,
`nsenter`, `ip` and `tc`, and changes nothing outside the namespaces that it makes.
"""

import json
import os
import runpy
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tensorglass as torch
import tensorglass.distributed as dist
from tensorglass.distributed.fsdp import fully_shard

BLOCKS, BYTES = 6, 1 << 19
FORWARD, BACKWARD = 0.15, 0.3  # The seconds of one block.


class Sleep(torch.autograd.Function):
    """Stands for a block's arithmetic. The weight's gradient is ready when backward ends."""

    @staticmethod
    def forward(ctx: Any, x: Any, weight: Any) -> Any:
        time.sleep(FORWARD)
        return x.clone()

    @staticmethod
    def backward(ctx: Any, grad: Any) -> Any:
        time.sleep(BACKWARD)
        return grad, torch.zeros(BYTES // 4)


class Block(torch.nn.Module):
    """One weight."""

    def __init__(self) -> None:
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(BYTES // 4))

    def forward(self, x: Any) -> Any:
        return Sleep.apply(x, self.weight)


def timed(work: Callable[[], object], repeats: int = 2) -> float:
    """The least seconds of `work`, after a first call."""
    times = []
    for _ in range(1 + repeats):
        dist.barrier()
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times[1:])


def run_rank(rank: int, ranks: int, store: str) -> None:
    """Rank 0 prints the seconds that each thing took."""
    torch.set_num_threads(1)
    dist.init_process_group("gloo", f"file://{store}", world_size=ranks, rank=rank)
    plain = [torch.nn.Sequential(*(Block() for _ in range(BLOCKS))) for _ in range(3)]
    models = {
        "DDP, 1 bucket": torch.nn.parallel.DistributedDataParallel(plain[0], bucket_cap_mb=99),
        "DDP, 6 buckets": torch.nn.parallel.DistributedDataParallel(plain[1], bucket_cap_mb=0),
        "sharded": [fully_shard(part) for part in (*plain[2], plain[2])][-1],
    }
    x, small, large = torch.ones((), requires_grad=True), torch.zeros(64), torch.zeros(BYTES)
    times = {name: timed(lambda m=model: m(x).backward()) for name, model in models.items()}
    if ranks == 2:
        times["small"] = timed(lambda: dist.all_reduce(small), 21)
        times["large"] = timed(lambda: dist.all_reduce(large))
    if rank == 0:
        print(json.dumps(times))
    dist.barrier()
    dist.destroy_process_group()


def run_job(ranks: int) -> dict[str, float]:
    """Starts each rank in a namespace, and plugs it into the bridge before it goes on."""
    wait = 'echo; read plugged; exec "$@"'
    with tempfile.TemporaryDirectory() as folder:
        processes = []
        for rank in range(ranks):
            command = [sys.executable, __file__, str(rank), str(ranks), f"{folder}/store"]
            process = subprocess.Popen(
                ["unshare", "--net", "sh", "-c", wait, "sh", *command],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"GLOO_SOCKET_IFNAME": "eth0"},
            )
            assert process.stdin and process.stdout
            process.stdout.readline()
            port, inside = f"port{ranks}-{rank}", f"nsenter --net --target {process.pid}"
            for line in (
                f"ip link add name {port} type veth peer name eth0 netns {process.pid}",
                f"ip link set {port} master hub up",
                f"{inside} ip address add 10.0.{ranks}.{rank + 1}/24 dev eth0",
                f"{inside} ip link set eth0 up",
                f"{inside} ip link set lo up",
                f"{inside} tc qdisc add dev eth0 root tbf rate 20mbit burst 8k limit 8m",
            ):
                subprocess.run(line.split(), check=True)
            process.stdin.write(b"\n")
            process.stdin.flush()
            processes.append(process)
        outputs = [process.communicate()[0] for process in processes]
    return dict(json.loads(outputs[0]))


def main() -> None:
    """Prints what was predicted and what was measured."""
    subprocess.run(["ip", "link", "add", "name", "hub", "up", "type", "bridge"], check=True)
    model = runpy.run_path(str(Path(__file__).parents[2] / "docs/book/programs/step_time.py"))
    runs = {ranks: run_job(ranks) for ranks in (2, 4, 8)}
    small, large = runs[2]["small"], runs[2]["large"]
    link = model["Link"](small / 2, 4 * BYTES / (large - small))
    print(f"latency {link.latency * 1e6:.0f} us, bandwidth {link.bandwidth / 1e6:.1f} MB/s")
    for ranks, measured in runs.items():
        forward = BLOCKS * FORWARD
        for name, predicted in {
            "DDP, 1 bucket": model["ddp_step"](
                link, ranks, forward, [(BLOCKS * BACKWARD, BLOCKS * BYTES)]
            ),
            "DDP, 6 buckets": model["ddp_step"](link, ranks, forward, [(BACKWARD, BYTES)] * BLOCKS),
            "sharded": model["sharded_step"](link, ranks, BLOCKS, FORWARD, BACKWARD, BYTES),
        }.items():
            times = f"predicted {predicted * 1e3:5.0f} ms, measured {measured[name] * 1e3:5.0f} ms"
            print(f"{ranks} ranks, {name:15} {times}")
        halved = link._replace(bandwidth=link.bandwidth / 2)
        slowest = model["sharded_step"](halved, ranks, BLOCKS, FORWARD, BACKWARD, BYTES)
        print(f"{ranks} ranks, sharded, if the two directions take turns: {slowest * 1e3:.0f} ms")


if __name__ == "__main__":
    if len(sys.argv) == 1:
        os.execvp("unshare", ["unshare", "--net", sys.executable, __file__, "inside"])
    elif len(sys.argv) == 2:
        main()
    else:
        run_rank(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3])
