"""Objects that are saved whole: modules, optimizers, schedulers, distributions and the rest.

No test here needs PyTorch. The heads of objects.py and public_paths.py say how to have it read
what we write.
"""

import contextlib
import copy
import importlib
import io
import json
import lzma
import os
import pickle
import pickletools
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
import tensorglass as torch
from tensorglass import distributions, nn, serialization

FIXTURES = Path(__file__).parents[2] / "formats" / "fixtures"


def objects(action, archive):
    """The lines that objects.py prints."""
    environment = os.environ | {"PYTHONPATH": str(Path(torch.__file__).parents[1])}
    command = [sys.executable, "-B", "-m", "tensorglass", FIXTURES / "objects.py", action, archive]
    done = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True)
    return done.stdout.splitlines()


def saved(value, **options):
    torch.save(value, file := io.BytesIO(), **options)
    file.seek(0)
    return file


def pickle_in(file):
    return zipfile.ZipFile(file).read("archive/data.pkl")


def operands(pickled, *opcodes):
    return [operand for op, operand, _ in pickletools.genops(pickled) if op.name in opcodes]


def pickles_by_case(path):
    with tarfile.open(path) as archive:
        records = {header.name: archive.extractfile(header).read() for header in archive}
    names = json.loads(records["seen.json"])
    return {name: pickle_in(io.BytesIO(records[f"{i}.pt"])) for i, name in enumerate(names)}


@pytest.fixture(scope="module")
def written_now(tmp_path_factory):
    path = tmp_path_factory.mktemp("objects") / "now.tar.xz"
    assert objects("write", path) == []
    return path


def test_objects_that_our_first_version_saved_go_on_as_they_did():
    assert objects("check", FIXTURES / "glass01_objects.tar.xz") == ["343"]


def test_objects_that_pytorch_saved_go_on_as_they_did():
    lost, count = objects("check", FIXTURES / "pytorch_objects.tar.xz")
    assert lost.startswith("ExpTransform().inv")  # PyTorch does not save what it is the inverse of.
    assert count == "341"


def test_objects_that_are_saved_now_go_on_as_they_did(written_now):
    assert objects("check", written_now) == ["343"]


def test_files_have_every_attribute_that_those_of_pytorch_have(written_now):
    ours, theirs = map(pickles_by_case, (written_now, FIXTURES / "pytorch_objects.tar.xz"))
    # PyTorch does without these, or they are values and not names.
    spare = {"al", "distance_function", "fn", "hook", "with_module", "norm", "eps", "keepdim"}
    spare |= {"logits", "probs", "relu", "softmax"}
    lacking = {}
    for name, pickled in theirs.items():
        texts = set(operands(pickled, "BINUNICODE")) - set(operands(ours[name], "BINUNICODE"))
        if b"}" in pickled and (names := {text for text in texts if text.isidentifier()} - spare):
            lacking[name] = names
    assert lacking == {}


def test_files_name_no_private_module_that_pytorch_lacks(written_now):
    def modules(archive):
        pickles = pickles_by_case(archive).values()
        return {path.split()[0] for pickled in pickles for path in operands(pickled, "GLOBAL")}

    foreign = modules(written_now) - modules(FIXTURES / "pytorch_objects.tar.xz")
    assert [module for module in foreign if "._" in module or "glass" in module] == []


def public_things(writer="pytorch"):
    """Each public class and function that we have too, and the writer's pickle of it."""
    recorded = json.loads(lzma.decompress((FIXTURES / f"{writer}_paths.xz").read_bytes()))
    for path, pickled in recorded.items():
        module, name = path.replace("torch", "tensorglass", 1).split()
        with contextlib.suppress(AttributeError):  # The list has names that a module only imported.
            yield path, getattr(importlib.import_module(module), name), pickled.encode("latin1")


def test_classes_have_their_paths_in_pytorch_and_functions_have_public_ones():
    wrong = {}
    for name, value, pickled in public_things():
        ours, theirs = operands(pickle_in(saved(value)), "GLOBAL"), operands(pickled, "GLOBAL")
        is_exact = isinstance(value, type) and name.endswith(f" {value.__name__}")
        if ours != theirs and (is_exact or "._" in ours[-1]):
            wrong[name] = ours
    assert wrong == {"torch.cpu StreamContext": ["torch.cuda StreamContext"]}  # They are one here.


@pytest.mark.parametrize("writer", ["pytorch", "glass01"])
def test_paths_in_files_lead_to_our_classes_and_functions(writer):
    things, lost = list(public_things(writer)), set()
    for path, value, pickled in things:
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            archive.writestr("archive/data.pkl", pickled)
        try:
            found = torch.load(io.BytesIO(file.getvalue()), weights_only=False)
        except AttributeError:
            found = None
        name = path.split()[1]
        # What was another name for an operator in 0.1 still loads as that operator.
        is_right = found == value or getattr(found, "__name__", "").endswith(name)
        if not (callable(found) if writer == "glass01" else is_right):
            lost.add(name)
    assert len(things) > 1500
    # PyTorch saves its whole registry for the first two, and names the third in `torch`.
    assert lost <= {"biject_to", "transform_to", "channel_shuffle"}


@pytest.mark.parametrize("protocol", [2, 4, -1])
def test_paths_are_translated_in_every_protocol(protocol):
    values = [torch.relu, torch.Tensor.abs, distributions.Normal, torch.cuda.synchronize, getattr]
    values += [torch.sim.synchronize, torch.return_types.max, nn.functional.gelu]
    file = saved(values, pickle_protocol=protocol)
    loaded = torch.load(file, weights_only=False)
    assert loaded[4](values, "append") == values.append
    assert loaded[:4] + loaded[5:] == values[:4] + values[5:]
    assert pickle_in(saved(loaded, pickle_protocol=protocol)).count(b"getattr")


def test_saving_does_not_change_the_object():
    layer, made = nn.LazyLinear(2), distributions.Gumbel(0.0, 1.0)
    before = [copy.copy(vars(layer)), copy.copy(vars(made))]
    saved([layer, made])
    assert [vars(layer).keys(), vars(made).keys()] == [state.keys() for state in before]
    assert not layer._load_state_dict_pre_hooks


def test_parameter_of_a_distribution_stays_tied_to_its_module():
    layer = nn.Linear(1, 2)
    nn.init.ones_(layer.bias)
    made = distributions.Beta(layer.bias, layer.bias)
    layer, made = torch.load(saved([layer, made]), weights_only=False)
    assert made.concentration1.data_ptr() == layer.bias.data_ptr()


class Counted(nn.Upsample):
    def __getstate__(self):
        return {name: value for name, value in vars(self).items() if name != "calls"}


class Bare(torch.amp.GradScaler):
    def __init__(self):
        self.mine = 1


def test_subclass_keeps_its_own_way_of_pickling():
    layer = Counted(3)
    layer.calls, layer.name = 5, "mine"
    layer, bare = torch.load(saved([layer, Bare()]), weights_only=False)
    assert (hasattr(layer, "calls"), layer.name, layer.size, bare.mine) == (False, "mine", 3, 1)


def test_safe_globals_know_a_class_by_its_present_path_and_by_its_old_one():
    fixture = pickles_by_case(FIXTURES / "glass01_objects.tar.xz")
    index = list(fixture).index("MultivariateNormal(A, SQUARE)")
    with tarfile.open(FIXTURES / "glass01_objects.tar.xz") as archive:
        old = io.BytesIO(archive.extractfile(f"{index}.pt").read())
    with serialization.safe_globals([distributions.MultivariateNormal]):
        made = torch.load(old)
        assert torch.load(saved(made)).variance.tolist() == pytest.approx([2, 1])


def test_safe_globals_bring_in_no_function_that_was_not_added():
    with serialization.safe_globals([nn.Linear]), pytest.raises(pickle.UnpicklingError):
        torch.load(saved(getattr))


def test_generator_has_the_state_that_pytorch_expects():
    generator = torch.Generator().manual_seed(7)
    _, (device,), (seed, offset, state) = generator.__reduce__()
    assert (device.type, seed, offset) == ("cpu", 7, None)
    assert torch.equal(state, copy.deepcopy(generator).get_state())
