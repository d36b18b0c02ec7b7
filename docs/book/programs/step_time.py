"""A model of how long a data-parallel step takes, for the chapters on DDP and on sharding.

tests/bench/scaling.py holds it against real runs.
"""

from collections.abc import Sequence
from typing import NamedTuple


# [link]
class Link(NamedTuple):
    latency: float  # The seconds that one message takes, however small.
    bandwidth: float  # The bytes that a rank can send in a second.

    def half_ring(self, ranks: int, size: float) -> float:
        """A reduce-scatter or an all-gather of `size` bytes in all. An all-reduce is both."""
        return (ranks - 1) * (self.latency + size / ranks / self.bandwidth)


# [link]


# [ddp]
def ddp_step(
    link: Link, ranks: int, forward: float, buckets: Sequence[tuple[float, float]]
) -> float:
    """Each bucket is the seconds of backward that fill it, and its bytes."""
    computed = sent = forward
    for seconds, size in buckets:
        computed += seconds
        sent = max(sent, computed) + 2 * link.half_ring(ranks, size)
    return sent


# [ddp]


# [sharded]
def sharded_step(
    link: Link, ranks: int, blocks: int, forward: float, backward: float, size: float
) -> float:
    """`forward`, `backward` and `size` are those of one block."""
    message = link.half_ring(ranks, size)
    computed = sent = 0.0

    def send() -> float:
        """Queues a collective behind the others, and returns when it will be done."""
        nonlocal sent
        sent = max(sent, computed) + message
        return sent

    for seconds, reduces in ((forward, False), (backward, True)):
        gathered, reduced = send(), 0.0
        for later in reversed(range(blocks)):
            computed = max(computed, gathered)
            gathered = send() if later else 0.0  # The next block's, while this one computes.
            computed += seconds
            if reduces:
                computed = max(computed, reduced)
                reduced = send()
    return sent


# [sharded]


def main() -> None:
    # [cluster]
    fast, slow = Link(5e-6, 25e9), Link(30e-6, 1.25e9)  # 200 and 10 Gbit/s.
    counts = (1, 2, 8, 64, 256, 1024)
    # [cluster]

    print("== ddp")
    # [ddp_table]
    print(f"{'ranks':24}", *(f"{count:6}" for count in counts))
    for name, link in (("fast", fast), ("slow", slow)):
        for count in (1, 20, 200):  # 500 MB of gradients, 50 ms forward and 100 ms backward.
            buckets = [(0.1 / count, 500e6 / count)] * count
            times = (ddp_step(link, ranks, 0.05, buckets) for ranks in counts)
            print(f"{name}, {count:3} buckets, in ms", *(f"{time * 1e3:6.0f}" for time in times))
    # [ddp_table]

    print("== sharded")
    # [sharded_table]
    print(f"{'ranks':22}", *(f"{count:6}" for count in counts))
    print(f"{'GB for each rank':22}", *(f"{32 * 0.2 * 16 / n + 2 * 0.4:6.1f}" for n in counts))
    for name, link in (("fast", fast), ("slow", slow)):  # 32 blocks of 200 million parameters.
        times = (sharded_step(link, ranks, 32, 0.02, 0.04, 0.4e9) for ranks in counts)
        print(f"{name} network, seconds ", *(f"{time:6.2f}" for time in times))
    # [sharded_table]


if __name__ == "__main__":
    main()
