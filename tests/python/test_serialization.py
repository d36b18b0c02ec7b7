"""torch.save and torch.load, and the other file formats."""

import collections
import dataclasses
import gzip
import io
import os
import pickle
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
import tensorglass as torch
from tensorglass import serialization
from tensorglass.serialization import _recipes

FIXTURES = Path(__file__).parents[1] / "formats" / "fixtures"


@dataclasses.dataclass
class Settings:
    rate: float
    weights: object = None


class Tagged(torch.Tensor):
    pass


class Calls:
    """Pickles as a call of a function, and then a state."""

    def __init__(self, *reduced):
        self.reduced = reduced

    def __reduce__(self):
        return self.reduced


def saved(value, **options):
    file = io.BytesIO()
    torch.save(value, file, **options)
    file.seek(0)
    return file


def rezipped(file, change=lambda name, content: content, method=zipfile.ZIP_STORED):
    result = io.BytesIO()
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(result, "w", method) as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    result.seek(0)
    return result


def with_record(file, record, content):
    return rezipped(file, lambda name, old: content if name.endswith(record) else old)


def run_script(*arguments, cwd=None):
    environment = os.environ | {"PYTHONPATH": str(Path(torch.__file__).parents[1])}
    command = [sys.executable, "-m", "tensorglass", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=environment, check=True, stdout=subprocess.PIPE)


@pytest.mark.parametrize("lead", ["pytorch", "glass01"])
def test_reads_what_pytorch_and_our_first_version_wrote(lead):
    run_script("from_python.py", "check", lead, cwd=FIXTURES)


def test_reads_what_it_writes_now(tmp_path):
    for action in ("write", "check"):
        run_script(FIXTURES / "from_python.py", action, "now", cwd=tmp_path)


@pytest.mark.parametrize("weights_only", [True, False])
def test_libtorch_modules_are_inert_dicts(weights_only):
    module = torch.load(FIXTURES / "libtorch_module.pt", weights_only=weights_only)
    assert module["0"]["weight"].tolist() == [[0, 1, 2], [3, 4, 5]]
    assert module["1"] == {}
    assert torch.load(FIXTURES / "libtorch_pickle.pt")["rows"][1].tolist() == [3, 4, 5]


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_files_name_torch_and_leave_strings_alone(protocol):
    module = torch.Size.__module__  # The very object that the pickler will meet again.
    file = saved([module, torch.Size([1]), torch.ones(1), module], pickle_protocol=protocol)
    assert torch.load(file) == [module, (1,), 1, module]
    assert zipfile.ZipFile(file).testzip() is None


def test_every_name_on_the_allow_list_has_a_recipe():
    assert [name for name in torch._C._allow_list() if _recipes.find(name) is None] == []


@pytest.mark.parametrize("protocol", [2, 5])
def test_containers_keep_their_types_sharing_and_cycles(protocol):
    ordered = collections.OrderedDict(b=b"", a=bytearray(b"\xff"))
    ordered._metadata = {"": 1}
    circle = ([], frozenset([1]), "\ud800")
    circle[0].append(circle)
    first, again, circle = torch.load(saved([ordered, ordered, circle], pickle_protocol=protocol))
    assert first is again
    assert (first, first._metadata, type(first["a"])) == (ordered, {"": 1}, bytearray)
    assert circle[0][0] is circle
    assert circle[1:] == (frozenset([1]), "\ud800")


@pytest.mark.parametrize("protocol", [2, 5])
def test_numpy_arrays_of_numbers_and_strings(protocol):
    cube = np.arange(24.0).reshape(2, 3, 4)
    arrays = [cube, cube.T, cube.transpose(1, 0, 2), cube[:0], cube.astype(">c8"), np.array(["ab"])]
    arrays += [
        np.array(True),
        np.uint64(2**63),
        np.str_(""),
        np.random.RandomState(0).get_state()[1],
    ]
    for got, array in zip(torch.load(saved(arrays, pickle_protocol=protocol)), arrays, strict=True):
        assert (type(got), got.dtype.name, got.tolist()) == (
            type(array),
            array.dtype.name,
            array.tolist(),
        )


def test_name_off_the_list_is_refused_before_anything_runs(tmp_path):
    path, made = tmp_path / "bad.pt", tmp_path / "made"
    torch.save([torch.ones(1), Calls(os.mkdir, (str(made),))], path)
    assert serialization.get_unsafe_globals_in_checkpoint(path) == ["posix.mkdir"]
    for options in ({}, {"weights_only": True}, {"pickle_module": pickle}):
        with pytest.raises(pickle.UnpicklingError, match=r"bad\.pt.*posix\.mkdir.*safe_globals"):
            torch.load(path, lambda *_: pytest.fail("a storage was read"), **options)
    assert not made.exists()
    torch.load(path, weights_only=False)
    assert made.exists()


def test_safe_globals_add_classes_for_a_while():
    value = Settings(0.5, torch.ones(2).as_subclass(Tagged))
    with serialization.safe_globals([Settings, Tagged]):
        loaded = torch.load(saved(value))
    assert (loaded.rate, type(loaded.weights), loaded.weights.tolist()) == (0.5, Tagged, [1, 1])
    assert serialization.get_safe_globals() == []
    with pytest.raises(pickle.UnpicklingError, match="Settings"):
        torch.load(saved(value))
    with serialization.safe_globals([collections.defaultdict, int]):
        assert torch.load(saved(collections.defaultdict(int, a=1)))["b"] == 0
    with serialization.safe_globals([torch.nn.Linear]):
        assert torch.load(saved(torch.nn.Linear(2, 3)))(torch.ones(2)).shape == (3,)


RECONSTRUCT = np.zeros(0).__reduce__()[:2]


@pytest.mark.parametrize(
    "value",
    [
        Calls(bytearray, (10**12,)),
        Calls(torch.Tensor, (10**12,)),
        Calls(np.ndarray, ((10**12,),)),
        Calls(*RECONSTRUCT, (1, (10**12,), np.dtype("f8"), False, b"")),
        Calls(set, (torch.empty(10**12, device="meta"),)),
        Calls(torch.Size, (torch.ones(1).expand(10**12),)),
        Calls(torch.device, ("cpu",), {"type": "cuda"}),
        np.array([None]),
        np.zeros(1, [("a", "f4")]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_allowed_names_refuse_arguments_that_no_pickler_writes(value):
    with pytest.raises(pickle.UnpicklingError):
        torch.load(saved(value))


@pytest.mark.parametrize(
    ("change", "error", "words"),
    [
        (lambda content: b"", EOFError, "empty"),
        (lambda content: b"some text", pickle.UnpicklingError, "not a checkpoint"),
        (lambda content: content[:-30], RuntimeError, "truncated"),
        (lambda content: content.replace(b"\x80\x3f", b"\x80\x40"), RuntimeError, "checksum"),
    ],
)
def test_bad_file_is_named_with_its_cause(tmp_path, change, error, words):
    (tmp_path / "bad.pt").write_bytes(change(saved(torch.ones(3)).getvalue()))
    with pytest.raises(error, match=rf"bad\.pt.*{words}"):
        torch.load(tmp_path / "bad.pt")


def test_deflated_archive_loads_unless_a_size_lies():
    large = torch.arange(300_000)
    file = rezipped(saved(large), method=zipfile.ZIP_DEFLATED)
    assert torch.equal(torch.load(file), large)
    size = struct.pack("<I", zipfile.ZipFile(file).getinfo("archive/data.pkl").file_size)
    lying = file.getvalue().replace(size + b"\x10\x00", struct.pack("<I", 2**20) + b"\x10\x00")
    with pytest.raises(RuntimeError, match="does not inflate to the 1048576 bytes"):
        torch.load(io.BytesIO(lying))


def test_big_endian_storages_are_swapped():
    file = with_record(saved(torch.tensor([1, 2], dtype=torch.int16)), "byteorder", b"big")
    assert torch.load(file).tolist() == [256, 512]


def test_map_location_in_each_form():
    file = saved([torch.ones(2)])
    content = zipfile.ZipFile(file).read("archive/data.pkl")
    content = content.replace(b"\x03\x00\x00\x00cpu", b"\x07\x00\x00\x00cuda:99")

    def load(map_location):
        return torch.load(with_record(file, "data.pkl", content), map_location)[0]

    for place in ("cpu", torch.device("cpu"), {"cuda:99": "cpu"}, lambda storage, _: storage):
        assert load(place).tolist() == [1, 1]
    assert load("meta").is_meta
    for place in (None, {}, lambda *_: None):
        with pytest.raises(RuntimeError, match=r"cuda:99.*map_location"):
            load(place)


def test_file_objects_need_not_seek_or_start_at_zero(tmp_path):
    with gzip.open(tmp_path / "a.gz", "wb") as file:
        torch.save(torch.ones(2), file)
    with gzip.open(tmp_path / "a.gz") as file:
        assert torch.load(file).tolist() == [1, 1]
    file = io.BytesIO()
    torch.save(torch.tensor(1), file, _use_new_zipfile_serialization=False)
    serialization.save_npy(torch.tensor(2), file)
    torch.save(torch.tensor(3), file)
    file.seek(0)
    assert [torch.load(file), serialization.load_npy(file), torch.load(file)] == [1, 2, 3]


def test_errors_of_a_file_object_reach_the_caller():
    class Broken(io.BytesIO):
        def read(self, count):
            if self.tell() > 100:
                raise OSError("unplugged")
            return super().read(count)

    with pytest.raises(OSError, match="unplugged"):
        torch.load(Broken(saved(torch.ones(2)).getvalue()))


def test_failed_save_leaves_the_old_file(tmp_path):
    path, whole = tmp_path / "a.pt", torch.ones(2)
    torch.save(whole, path)
    with pytest.raises(RuntimeError, match=r"a\.pt.*float32 and as torch\.int32"):
        torch.save([whole, whole.view(torch.int32)], path)
    assert (torch.load(path).tolist(), os.listdir(tmp_path)) == ([1, 1], ["a.pt"])
    with pytest.raises(FileNotFoundError):
        torch.load(tmp_path / "absent.pt")


def test_mapped_tensors_outlive_the_file_and_do_not_change_it(tmp_path):
    path = tmp_path / "a.pt"
    torch.save(torch.ones(3), path)
    mapped = torch.load(path, mmap=True).add_(1)
    assert (mapped.data_ptr() % 64, torch.load(path).tolist()) == (0, [1, 1, 1])
    torch.save(mapped, path)
    assert mapped.tolist() == torch.load(path).tolist() == [2, 2, 2]


def test_saving_and_loading_take_little_more_memory_than_the_tensors(tmp_path):
    (tmp_path / "peak.py").write_text(
        """
import re, torch
from torch.serialization import load_npy, save_npy, load_safetensors, save_safetensors
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) >> 10
large = torch.ones(4096, 8192)  # 128 MiB
before = peak()
torch.save(large, "a.pt"), save_npy(large.t(), "a.npy"), save_safetensors({"a": large}, "a.st")
del large
torch.load("a.pt")
torch.load(open("a.pt", "rb"))
load_npy("a.npy")
load_safetensors("a.st")
print(peak() - before)
"""
    )
    assert int(run_script("peak.py", cwd=tmp_path).stdout) < 64


@pytest.mark.parametrize("code", ["?", "u1", "i1", "<i2", ">i4", ">i8", ">f2", "<f4", ">f8"])
@pytest.mark.parametrize("shape", [(), (0,), (5,), (2, 3, 4)])
@pytest.mark.parametrize("order", "CF")
def test_npy_goes_from_numpy_and_back(tmp_path, code, shape, order):
    array = np.array(np.random.default_rng(0).integers(0, 99, shape), code, order=order)
    np.save(tmp_path / "a.npy", array)
    tensor = serialization.load_npy(tmp_path / "a.npy")
    serialization.save_npy(tensor, tmp_path / "b.npy")
    back = np.load(tmp_path / "b.npy")
    assert tensor.tolist() == back.tolist() == array.tolist()
    assert (back.dtype.name, back.shape) == (array.dtype.name, shape)


def test_safetensors_take_views_and_metadata(tmp_path):
    grid = torch.arange(6.0).view(2, 3).requires_grad_()
    serialization.save_safetensors({"é": grid.t(), "b": grid[1]}, tmp_path / "a", {"k": "v"})
    loaded = serialization.load_safetensors(tmp_path / "a", mmap=True)
    assert {name: t.tolist() for name, t in loaded.items()} == {
        "é": grid.t().tolist(),
        "b": [3, 4, 5],
    }
    assert serialization.load_safetensors_metadata(tmp_path / "a") == {"k": "v"}
    with pytest.raises(TypeError, match="'step' is a int"):
        serialization.save_safetensors({"step": 1}, tmp_path / "a")
