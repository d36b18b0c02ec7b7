"""A save reaches the file that the user named, and one that is killed leaves a file that loads."""

import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import pytest
import tensorglass as torch
from tensorglass import serialization

FORMATS = {
    "pt": (torch.save, torch.load),
    "legacy": (lambda t, f: torch.save(t, f, _use_new_zipfile_serialization=False), torch.load),
    "safetensors": (
        lambda t, f: serialization.save_safetensors({"t": t}, f),
        lambda f, **options: serialization.load_safetensors(f, **options)["t"],
    ),
    "npy": (serialization.save_npy, serialization.load_npy),
}
OLD, NEW = torch.zeros(5000), torch.ones(3)
NOBODY = 65534
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")


class Saved:
    """A file that holds OLD, alone in its folder."""

    def __init__(self, path, save, load):
        self.path, self.save, self.load = path, save, load
        save(OLD, path)

    def holds(self, tensor, file=None):
        return torch.equal(self.load(file or self.path), tensor)

    def is_alone(self):
        return os.listdir(self.path.parent) == [self.path.name]


@pytest.fixture(params=FORMATS)
def saved(request, tmp_path):
    return Saved(tmp_path / "file", *FORMATS[request.param])


def python(code, *arguments, **options):
    environment = os.environ | {"PYTHONPATH": str(Path(torch.__file__).parents[1])}
    command = [sys.executable, "-c", "import os, sys, tensorglass as torch\n" + code, *arguments]
    return subprocess.run(command, env=environment, timeout=120, check=False, **options).returncode


def test_file_that_nobody_holds_is_replaced_at_once(saved):
    before = saved.path.stat().st_ino
    saved.save(NEW, saved.path)
    assert saved.path.stat().st_ino != before
    assert saved.holds(NEW)
    assert saved.is_alone()


@pytest.mark.parametrize("mode", ["rb", "r+b", "a+b"])
@pytest.mark.parametrize("new", [NEW, torch.arange(300_000)], ids=["shorter", "longer"])
def test_open_handle_sees_the_new_content(saved, mode, new):
    with open(saved.path, mode) as handle:
        saved.save(new, handle.name)
        handle.seek(0)
        assert saved.holds(new, handle)
    assert saved.is_alone()


def test_handle_of_the_process_that_started_the_saver_sees_it(tmp_path):
    with tempfile.NamedTemporaryFile(dir=tmp_path) as handle:
        assert python("torch.save(torch.ones(3), sys.argv[1])", handle.name) == 0
        assert torch.equal(torch.load(handle), NEW)


def test_reader_in_another_process_keeps_the_old_file_whole(tmp_path):
    torch.save(OLD, tmp_path / "a.pt")
    with open(tmp_path / "a.pt", "rb") as reader:
        assert python("torch.save(torch.ones(3), sys.argv[1])", reader.name) == 0
        assert torch.equal(torch.load(reader), OLD)
    assert torch.equal(torch.load(tmp_path / "a.pt"), NEW)


def test_load_that_is_under_way_is_not_disturbed(tmp_path):
    path = tmp_path / "a.pt"
    torch.save([OLD, OLD + 2], path)
    first, second = torch.load(path, lambda storage, _: torch.save(NEW, path))
    assert (first.sum(), second.sum()) == (0, 10_000)


@pytest.mark.parametrize("folder", ["/dev/fd", "/proc/self/fd"])
@pytest.mark.parametrize("kind", ["named", "deleted", "memory"])
def test_path_of_a_descriptor_means_that_descriptor(saved, folder, kind):
    with open(os.memfd_create("a") if kind == "memory" else saved.path, "r+b") as handle:
        if kind != "named":
            saved.path.unlink()
        saved.save(NEW, f"{folder}/{handle.fileno()}")
        assert saved.holds(NEW, f"{folder}/{handle.fileno()}")
        assert saved.holds(NEW, handle)
    assert os.listdir(saved.path.parent) == ["file"] * (kind == "named")


def test_links_of_both_kinds_lead_to_the_new_content(saved):
    hard, soft = saved.path.with_name("hard"), saved.path.with_name("soft")
    hard.hardlink_to(saved.path)
    soft.symlink_to("file")
    saved.save(NEW, soft)
    assert soft.is_symlink()
    assert hard.samefile(saved.path)
    assert saved.holds(NEW, hard)
    assert sorted(os.listdir(hard.parent)) == ["file", "hard", "soft"]


def test_longest_name_can_be_written_in_place(tmp_path):
    with open(tmp_path / ("a" * 255), "w+b") as handle:
        torch.save(NEW, handle.name)
        assert torch.equal(torch.load(handle), NEW)


def test_mode_and_extended_attributes_stay(saved):
    saved.path.chmod(0o2750)
    try:
        os.setxattr(saved.path, "user.origin", b"run 7")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    saved.save(NEW, saved.path)
    assert saved.path.stat().st_mode & 0o7777 == 0o2750
    assert os.getxattr(saved.path, "user.origin") == b"run 7"


@as_root
def test_owner_stays_when_root_saves(saved):
    os.chown(saved.path, NOBODY, NOBODY)
    saved.save(NEW, saved.path)
    assert (saved.path.stat().st_uid, saved.path.stat().st_gid) == (NOBODY, NOBODY)
    assert saved.holds(NEW)


@as_root
@pytest.mark.parametrize("folder_mode", [0o777, 0o1777, 0o755], ids=oct)
def test_owner_stays_when_another_user_saves(folder_mode):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "a.pt")
        torch.save(OLD, path)
        path.chmod(0o666)
        os.chmod(folder, folder_mode)
        code = f"""new = torch.ones(3)
torch.save(new, os.devnull)  # Whatever this imports, nobody may be unable to.
os.setgid({NOBODY}), os.setuid({NOBODY})
torch.save(new, sys.argv[1])"""
        assert python(code, path) == 0
        assert (path.stat().st_uid, os.listdir(folder)) == (0, ["a.pt"])
        assert torch.equal(torch.load(path), NEW)


def test_mapped_tensors_keep_their_values_through_a_write_in_place(saved):
    mapped = saved.load(saved.path, mmap=True)
    mapped[0] = 7
    with open(saved.path, "rb") as handle:
        saved.save(mapped[:2] + 1, saved.path)
        assert saved.load(handle).tolist() == [8, 1]
    assert (mapped.sum(), len(mapped)) == (7, 5000)
    assert saved.is_alone()


def test_error_while_saving_leaves_an_open_file_as_it_was(saved):
    refused = [NEW, NEW.view(torch.int32)] if saved.load is torch.load else NEW.to("meta")
    with open(saved.path, "rb") as handle:
        with pytest.raises(RuntimeError):
            saved.save(refused, saved.path)
        assert saved.holds(OLD, handle)
    assert saved.is_alone()


@pytest.mark.parametrize("lock", [fcntl.flock, fcntl.lockf])
def test_callers_own_lock_does_not_stop_the_save(saved, lock):
    with open(saved.path, "r+b") as handle:
        lock(handle, fcntl.LOCK_EX)
        saved.save(NEW, saved.path)
        assert saved.holds(NEW, handle)


def test_saves_into_one_open_file_take_turns(tmp_path):
    with open(tmp_path / "a.npy", "w+b") as handle:
        tensors = [torch.full((400_000 + n,), n) for n in range(4)]
        threads = [
            threading.Thread(target=serialization.save_npy, args=(tensor, handle.name))
            for tensor in tensors
        ]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        loaded = serialization.load_npy(handle)
    assert torch.equal(loaded, tensors[loaded[0]])
    assert os.listdir(tmp_path) == ["a.npy"]


# Every step of a save is followed by one of these calls, so dying at each in turn tries them all.
KILLER = """
#define _GNU_SOURCE
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>
static void step(void) {
  static int taken;
  if (++taken == atoi(getenv("FATAL_STEP"))) raise(SIGKILL);
}
int fsync(int file) { return step(), syscall(SYS_fsync, file); }
ssize_t pwrite(int file, const void* bytes, size_t count, off_t offset) {
  return step(), syscall(SYS_pwrite64, file, bytes, count, offset);
}
"""


@pytest.mark.filterwarnings("ignore:a save has not ended")
@pytest.mark.skipif("LD_PRELOAD" in os.environ, reason="a sanitizer must be loaded first")
def test_kill_at_any_step_of_a_write_in_place_leaves_the_old_content_or_the_new(tmp_path):
    killer, path, link = tmp_path / "killer.so", tmp_path / "a.npy", tmp_path / "link"
    build = [shutil.which("cc"), "-shared", "-fPIC", "-xc", "-", "-o", killer]
    subprocess.run(build, input=KILLER, text=True, check=True)
    serialization.save_npy(OLD, path)
    link.hardlink_to(path)
    new = torch.arange(100_000)
    code = "torch.serialization.save_npy(torch.arange(100_000), sys.argv[1])"
    outcomes = []
    for step in range(1, 20):
        serialization.save_npy(OLD, path)
        assert sorted(os.listdir(tmp_path)) == ["a.npy", "killer.so", "link"]
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("LD_PRELOAD", str(killer))
            patch.setenv("FATAL_STEP", str(step))
            if python(code, path) == 0:
                break
        loaded = serialization.load_npy(path)
        assert torch.equal(loaded, OLD) or torch.equal(loaded, new)
        if path.read_bytes().startswith(b"\x93NUMPY"):
            outcomes.append("old" if len(loaded) == len(OLD) else "new")
        else:
            outcomes.append("copy")
            with pytest.raises(RuntimeError, match="was killed.*whole-copy"):
                serialization.load_npy(link)
    assert list(dict.fromkeys(outcomes)) == ["old", "copy", "new"]
    assert torch.equal(serialization.load_npy(link), new)


def test_whole_copy_is_loaded_with_a_warning_and_goes_with_the_next_save(saved):
    saved.save(NEW, f"{saved.path}.whole-copy")
    assert saved.holds(OLD)
    with open(saved.path, "r+b") as handle:
        handle.write(b"unfinished save\n")
    with pytest.warns(UserWarning, match="file.whole-copy"):
        assert saved.holds(NEW)
    saved.save(OLD, saved.path)
    assert saved.is_alone()


@pytest.mark.parametrize("reader_first", [True, False])
def test_named_pipe_carries_a_save_to_a_load(saved, reader_first):
    pipe, large, loaded = saved.path.with_name("pipe"), torch.arange(100_000), []
    os.mkfifo(pipe)
    ends = [lambda: loaded.append(saved.load(pipe)), lambda: saved.save(large, pipe)]
    first = threading.Thread(target=ends[not reader_first], daemon=True)
    first.start()
    first.join(0.05)
    ends[reader_first]()
    first.join()
    assert torch.equal(loaded[0], large)
    assert pipe.is_fifo()


def test_exit_does_not_wait_for_daemon_threads_that_wait_on_pipes(tmp_path):
    code = """import threading, time
for name in ("unopened", "full", "silent"):
    os.mkfifo(name)
unread = os.open("full", os.O_RDWR)
large = torch.ones(100_000)
for work in (
    lambda: torch.save(large, "unopened"),
    lambda: torch.save(large, "full"),
    lambda: torch.save(large, open("full", "wb", buffering=0)),
    lambda: torch.load("silent"),
):
    threading.Thread(target=work, daemon=True).start()
time.sleep(0.5)"""
    assert python(code, cwd=tmp_path) == 0
