"""The package offers no function under a name that `torch` lacks."""

import pytest
import tensorglass as torch


@pytest.mark.parametrize("name", ["add_", "slice", "index", "alias", "threshold_backward"])
def test_operator_that_torch_hides_is_only_under_ops(name):
    assert getattr(torch.ops.aten, name).overloads()
    with pytest.raises(AttributeError, match=f"lacks torch.{name}"):
        getattr(torch, name)


def test_in_place_functions_that_torch_has_are_there():
    x = torch.tensor([-1.0, 2.0])
    assert torch.relu_(x) is x
    assert x.tolist() == [0, 2]


def test_star_import_leaves_the_builtin_slice_alone():
    names = {}
    exec("from tensorglass import *", names)
    assert "slice" not in names
    assert "narrow" in names
