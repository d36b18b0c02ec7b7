"""Gathering a batch at once must give what stacking its items gives."""

import numpy as np
import pytest
import tensorglass as torch
from tensorglass.utils import data
from tensorglass.utils.data._utils import collate, fetch

IMAGES = torch.arange(6 * 24.0).view(6, 2, 3, 4)


class Marked(torch.Tensor):
    pass


def batch_of(dataset, indices, **options):
    return next(iter(data.DataLoader(dataset, batch_sampler=[indices], **options)))


def facts(batch):
    return type(batch), [
        (type(t), t.dtype, t.tolist(), t.stride(), t.grad_fn and t.grad_fn.name()) for t in batch
    ]


@pytest.mark.parametrize("indices", [[4, 0, 4], [-1, 2], list(np.array([3, 1])), [torch.tensor(2)]])
@pytest.mark.parametrize(
    "tensor",
    [
        IMAGES,
        IMAGES.contiguous(memory_format=torch.channels_last),
        IMAGES.view(24, 6).t(),
        IMAGES.view(6, 24)[:, ::2].half(),
        IMAGES[:, :0],
        IMAGES.clone().requires_grad_(),
        IMAGES.as_subclass(Marked),
        torch.arange(6) > 2,
    ],
)
def test_batch_is_the_stack_of_the_items(tensor, indices):
    whole = data.TensorDataset(tensor, torch.arange(6))
    for dataset in (whole, data.Subset(data.Subset(whole, [5, 4, 3, 2, 1, 0]), range(1, 6))):
        stacked = data.default_collate([dataset[index] for index in indices])
        assert facts(batch_of(dataset, indices)) == facts(stacked)


def test_plain_tensors_are_gathered_and_copied():
    dataset = data.Subset(data.TensorDataset(IMAGES), [3, 1])
    (images,) = fetch.gather(dataset, [0, 1])
    assert torch.equal(images, IMAGES[[3, 1]])
    assert images.untyped_storage().data_ptr() != IMAGES.data_ptr()


def test_users_code_is_never_skipped(monkeypatch):
    class Doubled(data.TensorDataset):
        def __getitem__(self, index):
            return (2 * self.tensors[0][index],)

    class Negated(data.Subset):
        def __getitem__(self, index):
            return (-super().__getitem__(index)[0],)

    class Wrapper:
        def __getitem__(self, index):
            return (7,)

        def __getattr__(self, name):
            return getattr(plain, name)

    plain = data.TensorDataset(torch.arange(4))
    assert batch_of(data.Subset(Doubled(torch.arange(4)), [3]), [0])[0].tolist() == [6]
    assert batch_of(Negated(plain, [3]), [0])[0].tolist() == [-3]
    assert batch_of(Wrapper(), [0])[0].tolist() == [7]
    assert batch_of(plain, [1, 2], collate_fn=len) == 2
    monkeypatch.setitem(collate.default_collate_fn_map, torch.Tensor, lambda batch, **_: len(batch))
    assert batch_of(plain, [1, 2]) == [2]


def test_index_out_of_range_is_an_index_error():
    with pytest.raises(IndexError, match="6"):
        batch_of(data.TensorDataset(IMAGES), [0, 6])
