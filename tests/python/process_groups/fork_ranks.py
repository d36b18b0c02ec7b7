"""The process behind the fixture `on_ranks`. Importing once and forking keeps a test short."""

import json
import os
import runpy
import sys
from datetime import timedelta
from pathlib import Path

import tensorglass as torch
import tensorglass.distributed as dist

file, name, count, timeout, joins, args = json.loads(sys.argv[1])
work = runpy.run_path(file)[name]
children = []
for rank in range(count):
    if child := os.fork():
        children.append(child)
        continue
    torch.set_num_threads(1)
    if joins:
        place = f"file://{os.getcwd()}/store"
        dist.init_process_group("gloo", place, timedelta(seconds=timeout), count, rank)
    Path(f"result {rank}").write_text(json.dumps(work(rank, *args)))
    sys.exit()

# A rank that a test kills ends by SIGKILL. Anything else but success is a failure.
statuses = [os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) for child in children]
sys.exit(0 if set(statuses) <= {0, -9} else f"the ranks ended with {statuses}")
