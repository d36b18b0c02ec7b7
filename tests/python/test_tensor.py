"""The Tensor class: making one, converting it, copying it and deriving from it."""

import copy
import gc
import pickle
import weakref

import numpy as np
import pytest
import tensorglass as torch


class Tagged(torch.Tensor):
    pass


def self_containing():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("data", "dtype", "shape"),
    [
        (True, torch.bool, ()),
        ([True, 2], torch.int64, (2,)),
        ([[1, 2.5]], torch.float32, (1, 2)),
        (range(3), torch.int64, (3,)),
        ([[], []], torch.float32, (2, 0)),
        ([np.float64(1), 2], torch.float64, (2,)),
        (np.int32(3), torch.int32, ()),
        ([np.ones(2, np.uint8)] * 3, torch.uint8, (3, 2)),
        ([torch.tensor(1), torch.tensor([2.5])], torch.float32, (2,)),
    ],
)
def test_tensor_infers_dtype_and_shape(data, dtype, shape):
    result = torch.tensor(data)
    assert (result.dtype, result.shape) == (dtype, shape)


def test_numbers_and_arrays_keep_their_order():
    assert torch.tensor([[1, 2], np.array([3, 4]), (5, torch.tensor(6))]).tolist() == [
        [1, 2],
        [3, 4],
        [5, 6],
    ]


@pytest.mark.parametrize(
    ("data", "error"),
    [
        ([[1, 2], [3]], ValueError),
        ([[], [1]], ValueError),
        ([[1, 2], 3], TypeError),
        ([1, [2]], TypeError),
        (self_containing(), ValueError),
        ("text", TypeError),
        ({1: 2}, RuntimeError),
        ([2**63], ValueError),
        (np.array([None]), TypeError),
    ],
)
def test_tensor_refuses_bad_data(data, error):
    with pytest.raises(error):
        torch.tensor(data)


def test_tensor_refuses_a_number_that_its_dtype_cannot_hold():
    with pytest.raises(RuntimeError, match="300"):
        torch.tensor([300], dtype=torch.uint8)
    assert torch.tensor([2**70], dtype=torch.float64).item() == 2.0**70


def test_a_shape_and_a_named_result_hash_as_tuples_do():
    x = torch.ones(2, 3)
    assert {(2, 3): "found"}[x.shape] == "found"
    result = x.max(0)
    assert hash(result) == hash(tuple(result))


def test_old_spellings_make_plain_tensors():
    assert torch.Tensor(2, 3).shape == (2, 3)
    assert torch.LongTensor([1.5]).tolist() == [1]
    assert torch.ones(1).type("torch.DoubleTensor").type() == "torch.DoubleTensor"
    assert isinstance(torch.ones(1), torch.FloatTensor)
    assert not isinstance(torch.ones(1), torch.LongTensor)
    assert torch.autograd.Variable(torch.ones(1), requires_grad=True).requires_grad


def test_to_returns_the_same_object_if_nothing_changes():
    x = torch.ones(2)
    assert x.to("cpu") is x.to(torch.float32) is x.float() is x.contiguous() is x
    assert x.to("meta", torch.half).type() == "torch.meta.HalfTensor"
    assert x.to(copy=True) is not x


def test_default_dtype_governs_factories_and_numbers():
    torch.set_default_dtype(torch.float64)
    try:
        made = [torch.zeros(1), torch.tensor(1.0), torch.arange(2) / 2, torch.Tensor([1])]
    finally:
        torch.set_default_dtype(torch.float32)
    assert {x.dtype for x in made} == {torch.float64}


@pytest.mark.parametrize("name", ["float16", "float32", "float64"])
def test_finfo_agrees_with_numpy(name):
    ours, theirs = torch.finfo(getattr(torch, name)), np.finfo(name)
    assert (ours.eps, ours.max, ours.tiny, ours.bits) == (
        theirs.eps,
        theirs.max,
        theirs.tiny,
        theirs.bits,
    )


def test_iinfo_gives_the_range():
    assert (torch.iinfo(torch.int8).min, torch.iinfo(torch.uint8).max) == (-128, 255)


def test_tensor_acts_as_a_number_and_as_a_sequence():
    assert ["a", "b"][torch.tensor(1)] == "b"
    assert (int(torch.tensor(2.7)), f"{torch.tensor(1.2345):.1f}") == (2, "1.2")
    assert [row.tolist() for row in torch.eye(2)] == [[1, 0], [0, 1]]
    assert len(torch.ones(4, 2)) == 4
    assert 2 in torch.arange(3)
    for misuse in (len, iter, [0].__getitem__):
        with pytest.raises(TypeError):
            misuse(torch.tensor(0.0))


def test_size_stays_a_size_when_cut_and_joined():
    shape = torch.ones(2, 3, 4).shape
    assert repr((1,) + shape[1:] + (5,)) == "torch.Size([1, 3, 4, 5])"
    assert shape.numel() == 24


def test_one_object_stands_for_a_tensor():
    x = torch.ones(2, requires_grad=True)
    x.sum().backward()
    assert x.grad is x.grad
    assert x[0]._base is x


def test_class_and_attributes_outlive_the_object_while_cpp_holds_the_tensor():
    holder = torch.ones(1)
    holder.grad = Tagged([2.0])
    holder.grad.note = ["kept"]
    gc.collect()
    assert (type(holder.grad), holder.grad.note) == (Tagged, ["kept"])


def test_attributes_die_with_the_tensor_and_in_cycles():
    holder = torch.ones(1)
    holder.grad = torch.ones(1)
    holder.grad.note = Tagged([1.0])
    holder.myself = holder
    note = weakref.ref(holder.grad.note)
    del holder
    gc.collect()
    assert note() is None


def test_subclass_carries_through_operators():
    x = Tagged([1.0, 2.0])
    for result in (x + 1, x[0], torch.cat([torch.ones(1), x]), x.max(0).values):
        assert type(result) is Tagged


def test_subclass_can_intercept_operators_or_opt_out():
    class Counting(torch.Tensor):
        seen = ()

        @classmethod
        def __torch_function__(cls, func, types, args=(), kwargs=None):
            cls.seen += (func.__name__,)
            return super().__torch_function__(func, types, args, kwargs)

    class Quiet(torch.Tensor):
        __torch_function__ = None

    assert torch.exp(Counting([0.0])).neg().tolist() == [-1]
    assert Counting.seen == ("exp", "neg")
    assert type(Quiet([1.0]) * 2) is torch.Tensor


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_copies_keep_geometry_class_and_attributes(clone):
    x = torch.arange(6.0).view(2, 3).t()[1:].as_subclass(Tagged).requires_grad_()
    x.note = "hello"
    y = clone(x)
    assert (type(y), y.note, y.requires_grad) == (Tagged, "hello", True)
    assert (y.tolist(), y.stride(), y.storage_offset()) == (x.tolist(), x.stride(), 1)
    assert y.data_ptr() != x.data_ptr()


def test_deepcopy_keeps_tensors_that_shared_a_storage_together():
    base = torch.zeros(4)
    head, whole = copy.deepcopy([base[:2], base])
    head += 1
    assert (whole.tolist(), base.tolist()) == ([1, 1, 0, 0], [0, 0, 0, 0])


def test_storage_shows_the_bytes_of_the_whole():
    storage = torch.tensor([1, 258], dtype=torch.int16)[1:].untyped_storage()
    assert storage.tolist() == [1, 0, 2, 1]
    assert torch.empty(0, dtype=torch.uint8).set_(storage).data_ptr() == storage.data_ptr()


def test_seed_gives_pytorchs_values_and_state_can_be_restored():
    torch.manual_seed(0)
    assert torch.randn(2).tolist() == pytest.approx([1.5410, -0.2934], abs=1e-4)
    generator = torch.Generator().manual_seed(7)
    torch.randn(1, generator=generator)
    twin = pickle.loads(pickle.dumps(generator))
    assert torch.equal(torch.randn(3, generator=generator), torch.randn(3, generator=twin))
