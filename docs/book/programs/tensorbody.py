"""Those examples of tensorbody.cpp that Python can show too. The site has a tab for each."""

import torch  # type: ignore[import-not-found, unused-ignore]


def questions() -> None:
    # [questions]
    x = torch.ones(2, 3).t()
    storage = x.untyped_storage()
    print("geometry:", list(x.shape), list(x.stride()), x.storage_offset(), x.is_contiguous())
    print("options: ", x.dtype, x.device, x.layout)
    print("memory:  ", storage.nbytes(), x.data_ptr() == storage.data_ptr())
    print("autograd:", x.requires_grad, x._base is not None, x._version)
    # [questions]


def indexing() -> None:
    # [indexing]
    x = torch.zeros(4, 5)
    print(x[1:3, None, 2].untyped_storage().data_ptr() == x.data_ptr())
    print(x[[1, 2]].untyped_storage().data_ptr() == x.data_ptr())
    # [indexing]


def whole() -> None:
    # [whole]
    w = torch.ones(2, requires_grad=True)
    y = w * 3
    y[0].mul_(2)
    print(y.grad_fn.name(), y._version)
    y.sum().backward()
    print(w.grad)
    # [whole]


for part in (questions, indexing, whole):
    print("==", part.__name__)
    part()
