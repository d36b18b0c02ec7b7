"""The examples of the chapter on the DataLoader. Run with `python -m tensorglass`."""

# mypy: allow-subclassing-any

import multiprocessing
import os
import re
from collections.abc import Iterator

import torch  # type: ignore[import-not-found]
from torch.utils.data import (  # type: ignore[import-not-found]
    DataLoader,
    Dataset,
    IterableDataset,
    get_worker_info,
)

multiprocessing.set_start_method("fork")  # So that workers do not run this file again.

print("== parts")


# [parts]
class Squares(Dataset):
    def __len__(self) -> int:
        return 6

    def __getitem__(self, index: int) -> dict[str, int]:
        worker = get_worker_info()
        return {"square": index * index, "made_by": -1 if worker is None else worker.id}


for workers in (0, 2):
    torch.manual_seed(0)
    for batch in DataLoader(Squares(), batch_size=2, shuffle=True, num_workers=workers):
        print(workers, "workers:", batch)
# [parts]

print("== ahead")


# [ahead]
def noisy_sampler() -> Iterator[int]:
    for index in range(4):
        print("sampler gives", index)
        yield index


loader = DataLoader(
    range(4), batch_size=None, sampler=noisy_sampler(), num_workers=1, prefetch_factor=2
)
for item in loader:
    print("    loop gets", item)
# [ahead]

print("== death")


# [death]
def crash(items: list[int]) -> None:
    os._exit(3)


try:
    list(DataLoader(range(4), num_workers=1, collate_fn=crash))
except RuntimeError as error:
    print(re.sub(r"pid \d+", "pid N", str(error)))
# [death]

print("== stream")


# [stream]
class Letters(IterableDataset):
    def __iter__(self) -> Iterator[str]:
        return iter("abc")


print(list(DataLoader(Letters(), batch_size=None, num_workers=2)))
# [stream]

print("== copies")


# [copies]
class Counted(Dataset):
    reads = 0

    def __len__(self) -> int:
        return 4

    def __getitem__(self, index: int) -> int:
        self.reads += 1
        return self.reads


counted = Counted()
print(list(DataLoader(counted, batch_size=None, num_workers=2)), counted.reads)
# [copies]
