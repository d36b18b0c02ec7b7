"""Turns a chapter's program into two processes, as `torchrun --nproc-per-node=2` would."""

import os
import sys
import tempfile
from collections.abc import Callable

import torch  # type: ignore[import-not-found, unused-ignore]
import torch.distributed as dist  # type: ignore[import-not-found, unused-ignore]


def run(*parts: Callable[[int], None]) -> None:
    """Calls each part with the rank, in both processes. Only rank 0 prints."""
    with tempfile.TemporaryDirectory() as folder:
        rank = int(os.fork() == 0)
        if rank == 1:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        torch.set_num_threads(1)
        dist.init_process_group("gloo", f"file://{folder}/store", world_size=2, rank=rank)
        for part in parts:
            print("==", part.__name__)
            part(rank)
        dist.barrier()
        dist.destroy_process_group()
        if rank == 1:
            os._exit(0)
        os.wait()
