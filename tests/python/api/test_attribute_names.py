"""A class that users subclass has no attribute that PyTorch's lacks, or theirs could collide."""

import json

import attribute_names
import pytest
import tensorglass as torch
from tensorglass._vision import datasets

RECORDED = json.loads(attribute_names.RECORD.read_text())
# The manual describes the first two. The others are methods in the table of operators, as they are
# in libtorch, and a subclass may replace them since the package never calls them.
ADDITIONS = {"Tensor": {"is_sim", "sim", "_reshape_alias", "alias", "matrix_H", "numpy_T", "slice"}}
CANNOT_BE_MADE = {"DistributedDataParallel", "IterableDataset", "LRScheduler"}


def foreign_names(family, name, cls):
    names, was_made = attribute_names.names_of(torch, family, cls)
    assert was_made or name in CANNOT_BE_MADE, f"no arguments in FAMILIES fit {name}"
    base = family.rpartition(".")[2]
    theirs = f"{RECORDED[f'{family} {base}']} {RECORDED[f'{family} {name}']}".split()
    return sorted(names - {*theirs} - ADDITIONS.get(family, set()))


@pytest.mark.parametrize("family", attribute_names.FAMILIES)
def test_every_attribute_is_one_that_pytorch_has(family):
    classes = attribute_names.classes(torch, family)
    foreign = {name: foreign_names(family, name, cls) for name, cls in classes.items()}
    assert {name: names for name, names in foreign.items() if names} == {}


@pytest.mark.parametrize("name", ["MNIST", "FashionMNIST", "FakeData", "ImageFolder"])
def test_the_stand_ins_for_torchvisions_data_sets_have_no_private_name(name):
    names = {*dir(getattr(datasets, name))} - {*dir(torch.utils.data.Dataset)}
    assert [each for each in names if each.startswith("_") and "__" not in each] == []


def test_a_name_of_our_own_would_be_noticed():
    class Linear(torch.nn.Linear):
        _axes = 1

        def forward(self, input):
            self._last = input

    assert foreign_names("nn.Module", "Linear", Linear) == ["_axes", "_last"]
