"""Data sets, samplers and collation. The seeded values were recorded from PyTorch 2.14."""

import collections
import itertools

import numpy as np
import pytest
import tensorglass as torch
from tensorglass.utils import data
from tensorglass.utils.data import DataLoader, default_collate


def next_draw():
    """Tells how much of the default generator has been used."""
    return int(torch.randint(1000, ()))


def epoch(loader):
    return [batch.tolist() for batch in loader]


class Stream(data.IterableDataset):
    def __iter__(self):
        return iter(range(5))


@pytest.mark.parametrize("workers", [0, 2])
def test_seeded_shuffle_is_pytorchs(workers):
    torch.manual_seed(0)
    loader = DataLoader(range(10), 4, shuffle=True, num_workers=workers)
    assert epoch(loader) == [[6, 7, 1, 4], [2, 0, 9, 8], [3, 5]]
    assert epoch(loader) == [[2, 4, 7, 0], [8, 9, 5, 3], [6, 1]]
    assert (len(loader), next_draw()) == (3, 497)


def test_a_generator_of_its_own_leaves_the_default_one_alone():
    torch.manual_seed(0)
    generator = torch.Generator().manual_seed(3)
    loader = DataLoader(range(10), 4, shuffle=True, drop_last=True, generator=generator)
    assert epoch(loader) + epoch(loader) == [[7, 4, 2, 9], [1, 5, 0, 8], [1, 2, 0, 5], [9, 4, 8, 3]]
    assert (len(loader), next_draw()) == (2, 44)


@pytest.mark.parametrize(
    ("sampler", "last_indices", "then"),
    [
        (data.RandomSampler(range(9), True, 40), [8, 3, 8, 5, 2, 2, 6, 1, 2, 4, 0, 4], 933),
        (data.RandomSampler(range(4), num_samples=10), [2, 3, 0, 1, 1, 0, 3, 2, 1, 0], 933),
        (data.SubsetRandomSampler([5, 7, 9, 11]), [5, 7, 11, 9], 760),
        (data.WeightedRandomSampler([0.1, 0.9, 0.4, 0.7, 3], 4, False), [4, 1, 2, 3], 101),
    ],
)
def test_samplers_draw_what_pytorchs_do_and_only_when_asked(sampler, last_indices, then):
    indices = iter(sampler)
    torch.manual_seed(0)
    drawn = list(indices)
    assert (drawn[-12:], len(drawn), next_draw()) == (last_indices, len(sampler), then)


def test_an_endless_sampler_is_read_only_as_far_as_needed():
    source = itertools.count()
    batches = iter(DataLoader(range(100), 3, sampler=source))
    assert (next(batches).tolist(), next(source)) == ([0, 1, 2], 3)


def test_a_long_shuffle_holds_every_index_once():
    assert sorted(data.RandomSampler(range(9001))) == list(range(9001))


def test_distributed_sampler_shares_out_pytorchs_order():
    def shares(size, **options):
        return [list(data.DistributedSampler(range(size), 4, r, **options)) for r in range(4)]

    assert shares(10, seed=1) == [[5, 0, 7], [6, 8, 4], [1, 9, 5], [2, 3, 6]]
    assert shares(10, seed=1, drop_last=True) == [[5, 0], [6, 8], [1, 9], [2, 3]]
    assert shares(2, shuffle=False) == [[0], [1], [0], [1]]
    sampler = data.DistributedSampler(range(10), 4, 0)
    sampler.set_epoch(1)
    assert list(sampler) == [5, 0, 7]


def test_random_split_is_pytorchs():
    torch.manual_seed(0)
    parts = data.random_split(range(100, 111), [0.3, 0.3, 0.4])
    assert [part.indices for part in parts] == [[10, 0, 4, 3], [5, 8, 2], [1, 9, 7, 6]]
    assert epoch(DataLoader(parts[1], 2)) == [[105, 108], [102]]
    with pytest.warns(UserWarning, match="empty"):
        data.random_split(range(3), [0.99, 0.01])


def test_data_sets_join():
    joined = data.ConcatDataset([[1, 2], [], [3]]) + data.Subset([7, 8], [1])
    assert (list(joined), joined[-2]) == ([1, 2, 3, 8], 3)
    assert epoch(DataLoader(Stream() + Stream(), 4)) == [[0, 1, 2, 3], [4, 0, 1, 2], [3, 4]]
    assert epoch(DataLoader(Stream(), 2, drop_last=True)) == [[0, 1], [2, 3]]
    (batch,) = DataLoader(data.StackDataset(x=[1, 2], name=["a", "b"]), 2)
    assert (batch["x"].tolist(), batch["name"]) == ([1, 2], ["a", "b"])
    assert data.StackDataset([1, 2], "ab")[1] == (2, "b")


def test_batch_sampler_getitems_and_no_batching():
    class AtOnce:
        def __getitems__(self, indices):
            return [10 * index for index in indices]

    assert epoch(DataLoader(AtOnce(), batch_sampler=[[2, 0], [1]])) == [[20, 0], [10]]
    ((array, text),) = DataLoader([(np.ones(2), "a")], batch_size=None)
    assert (array.shape, array.dtype, text) == ((2,), torch.float64, "a")


Point = collections.namedtuple("Point", "x y")


@pytest.mark.parametrize(
    ("items", "printed"),
    [
        ([True, False], "tensor([ True, False])"),
        ([("a", 1), ("b", 2)], "[('a', 'b'), tensor([1, 2])]"),
        ([Point(1, 2.0)], "Point(x=tensor([1]), y=tensor([2.], dtype=torch.float64))"),
        ([{"a": [1, b"x"]}] * 2, "{'a': [tensor([1, 1]), (b'x', b'x')]}"),
        ([np.int16(1)] * 2, "tensor([1, 1], dtype=torch.int16)"),
        ([np.ones(2, "u1")], "tensor([[1, 1]], dtype=torch.uint8)"),
        ([range(2)] * 2, "[tensor([0, 0]), tensor([1, 1])]"),
        ([collections.deque([1])], "deque([tensor([1])])"),
    ],
)
def test_collation_keeps_the_structure(items, printed):
    assert repr(default_collate(items)) == printed


@pytest.mark.parametrize(
    ("call", "kind", "text"),
    [
        (lambda: default_collate([None]), TypeError, "NoneType"),
        (lambda: default_collate([np.array(["a"])]), TypeError, "U1"),
        (lambda: default_collate([[1], [1, 2]]), RuntimeError, r"\[1, 2\]"),
        (lambda: default_collate([torch.ones(1), torch.ones(2)]), RuntimeError, "sizes"),
        (lambda: DataLoader([], shuffle=True), ValueError, "length"),
        (lambda: DataLoader([1], 0), ValueError, "batch_size"),
        (lambda: DataLoader([1], None, drop_last=True), ValueError, "drop_last"),
        (lambda: DataLoader([1], num_workers=-1), ValueError, "num_workers"),
        (lambda: DataLoader([1], prefetch_factor=2), ValueError, "prefetch_factor"),
        (lambda: DataLoader([1], persistent_workers=True), ValueError, "persistent"),
        (lambda: DataLoader([1], shuffle=True, sampler=[0]), ValueError, "shuffle"),
        (lambda: DataLoader([1], 2, batch_sampler=[[0]]), ValueError, "batch_sampler"),
        (lambda: DataLoader([1], num_workers=1, multiprocessing_context="x"), ValueError, "fork"),
        (lambda: DataLoader(Stream(), shuffle=True), ValueError, "own order"),
        (lambda: len(DataLoader(Stream())), TypeError, "len"),
        (lambda: iter(DataLoader([1], timeout=1)), AssertionError, "timeout"),
        (lambda: setattr(DataLoader([1]), "batch_size", 2), ValueError, "cannot change"),
        (lambda: data.TensorDataset(torch.ones(2), torch.ones(3)), AssertionError, r"\[2, 3\]"),
        (lambda: data.ConcatDataset([[1]])[-2], ValueError, "no item -2"),
        (lambda: data.ConcatDataset([Stream()]), AssertionError, "ChainDataset"),
        (lambda: data.StackDataset([1], [1, 2]), ValueError, "equal lengths"),
        (lambda: data.random_split([1, 2], [1, 2]), ValueError, "2 items"),
        (lambda: data.random_split([1, 2], [3, -1]), ValueError, "2 items"),
        (lambda: data.DistributedSampler([1], 2, 2), ValueError, "rank 2"),
        (lambda: data.Dataset()[0], NotImplementedError, "__getitem__"),
    ],
)
def test_bad_input_is_named(call, kind, text):
    with pytest.raises(kind, match=text):
        call()


def test_batches_are_pinned_for_an_accelerator(monkeypatch):
    monkeypatch.setattr(torch.accelerator, "is_available", lambda: True)
    (batch,) = DataLoader([{"x": [1.0], "name": "a"}], pin_memory=True)
    assert (batch["x"][0].is_pinned(), batch["x"][0].tolist(), batch["name"]) == (True, [1], ["a"])


def test_default_device_does_not_reach_the_shuffle():
    dataset = data.TensorDataset(torch.arange(10))
    torch.manual_seed(0)
    with torch.device("meta"):
        (batch,) = next(iter(DataLoader(dataset, 4, shuffle=True)))
    assert batch.tolist() == [6, 7, 1, 4]
