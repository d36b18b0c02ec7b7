import json
import subprocess
import sys
from pathlib import Path

import pytest
import tensorglass.distributed as dist

collect_ignore_glob = [] if dist.is_available() else ["*"]


@pytest.fixture
def on_ranks(tmp_path):
    """Runs `work(rank)`, a function of the test's module, in forked ranks that share a world.

    Returns what each returned, or None for one that died. An exception in any fails the test.
    """

    def run(count, work, *args, timeout=120, joins=True):
        job = [work.__code__.co_filename, work.__name__, count, timeout, joins, args]
        runner = Path(__file__).with_name("fork_ranks.py")
        command = [sys.executable, runner, json.dumps(job)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stdout + done.stderr
        files = [tmp_path / f"result {rank}" for rank in range(count)]
        results = [json.loads(file.read_text()) if file.exists() else None for file in files]
        for file in files:
            file.unlink(missing_ok=True)
        return results

    return run
