"""`x[...]`, held against NumPy wherever the two agree."""

import numpy as np
import pytest
import tensorglass as torch
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

SHAPE = (3, 4, 2)
QUICK = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def pair():
    array = np.arange(24).reshape(SHAPE)
    return array, torch.tensor(array)


def steps_forward(key):
    parts = key if isinstance(key, tuple) else (key,)
    return all((part.step or 1) > 0 for part in parts if isinstance(part, slice))


KEYS = st.one_of(
    arrays.basic_indices(SHAPE, allow_newaxis=True).filter(steps_forward),
    arrays.integer_array_indices(SHAPE),
    arrays.arrays(bool, SHAPE[:2]),
)


@QUICK
@given(KEYS)
def test_reading_agrees_with_numpy(key):
    array, tensor = pair()
    assert (tensor[key].shape, tensor[key].tolist()) == (array[key].shape, array[key].tolist())


@QUICK
@given(KEYS)
def test_writing_agrees_with_numpy(key):
    array, tensor = pair()
    array[key] = -1
    tensor[key] = -1
    array[key] *= 2
    tensor[key] *= 2
    assert tensor.tolist() == array.tolist()


def test_basic_indices_give_a_view_and_lists_a_copy():
    _, x = pair()
    assert x[1, ::2, None]._base is x
    assert x[[1]]._base is None


def test_value_broadcasts_and_may_have_extra_leading_ones():
    x = torch.zeros(2, 2)
    x[:, 0] = torch.tensor([[[1, 2]]])
    assert x.tolist() == [[1, 0], [2, 0]]


@pytest.mark.parametrize(
    ("key", "error"),
    [
        (3, IndexError),
        ((0, 0, 0, 0), IndexError),
        (1.5, IndexError),
        ([0, 9], IndexError),
        (torch.tensor([1.0]), IndexError),
        (np.array([True]), IndexError),
        (slice(None, None, -1), ValueError),
        (slice(None, None, 0), ValueError),
    ],
)
def test_bad_index_is_refused_and_nothing_is_written(key, error):
    array, x = pair()
    with pytest.raises(error):
        x[key]
    with pytest.raises(error):
        x[key] = 0
    assert x.tolist() == array.tolist()


def test_elements_cannot_be_deleted_or_given_a_list():
    _, x = pair()
    with pytest.raises(TypeError):
        del x[0]
    with pytest.raises(TypeError):
        x[0, 0] = [1, 2]
