"""A save that cannot finish. A limit on the size of files stands in for a full disk."""

import contextlib
import os
import resource

import pytest
import tensorglass as torch
from tensorglass import serialization


def write_trace(tensor, path):
    with torch.trace(path):
        for _ in range(tensor.numel() // 100 + 1):
            tensor.neg()


WRITERS = {
    "a.pt": torch.save,
    "legacy.pt": lambda t, path: torch.save(t, path, _use_new_zipfile_serialization=False),
    "a.safetensors": lambda t, path: serialization.save_safetensors({"t": t}, path),
    "a.npy": serialization.save_npy,
    "trace.txt": write_trace,
    "trace.json": write_trace,
    "trace.html": write_trace,
}


@contextlib.contextmanager
def room_for(size):
    """Python ignores SIGXFSZ, so a write past the limit fails as one to a full disk does."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("name", WRITERS)
def test_error_names_the_file_and_the_old_one_stays(tmp_path, name):
    path, write, large = tmp_path / name, WRITERS[name], torch.ones(5000)
    write(large, path)
    needed = path.stat().st_size
    write(torch.zeros(1), path)
    old = path.read_bytes()
    descriptors = len(os.listdir("/dev/fd"))

    # The length of a trace varies a little with its times.
    for room in (0, 1, needed // 2, needed * 9 // 10 if "trace" in name else needed - 1):
        with pytest.raises(RuntimeError, match=f"{name}.*too large"), room_for(room):
            write(large, path)
        assert path.read_bytes() == old
        assert os.listdir(tmp_path) == [name]
    assert len(os.listdir("/dev/fd")) == descriptors

    write(large, path)
    assert path.stat().st_size > len(old)


@pytest.mark.parametrize("name", WRITERS)
def test_first_save_that_fails_leaves_no_file(tmp_path, name):
    with pytest.raises(RuntimeError, match="too large"), room_for(100):
        WRITERS[name](torch.ones(5000), tmp_path / name)
    assert os.listdir(tmp_path) == []
