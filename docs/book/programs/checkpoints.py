"""The programs of the chapter "Checkpoints"."""

import io
import pickle
import pickletools
import zipfile

import torch  # type: ignore[import-not-found, unused-ignore]


# [setup]
def saved(value: object) -> io.BytesIO:
    file = io.BytesIO()
    torch.save(value, file)
    file.seek(0)
    return file


# [setup]

print("== records")
# [records]
big = torch.zeros(1000, 1000)
archive = zipfile.ZipFile(saved(big[7, :3]))
for record in archive.infolist():
    print(record.filename, record.file_size)
# [records]

print("== program")
# [program]
pickletools.dis(pickletools.optimize(archive.read("archive/data.pkl")))
# [program]

print("== sharing")
# [sharing]
whole = torch.zeros(4)
left, odd = torch.load(saved([whole[:2], whole[1::2]]))
left += 1
print(odd)
# [sharing]

print("== danger")


# [danger]
class Surprise:
    def __reduce__(self) -> tuple[object, ...]:
        return print, ("the file is running code",)


torch.load(saved(Surprise()), weights_only=False)
try:
    torch.load(saved(Surprise()))
except pickle.UnpicklingError as error:
    print(str(error).split(". ")[0])
# [danger]

print("== safetensors")
# [safetensors]
file = io.BytesIO()
torch.serialization.save_safetensors({"w": torch.ones(2, 3), "b": torch.ones(2)}, file)
length = int.from_bytes(file.getvalue()[:8], "little")
print(file.getvalue()[8 : 8 + length].decode())
# [safetensors]

print("== expanded")
# [expanded]
one = torch.ones(1)
for tensor in (one.expand(1000), one.repeat(1000), big[7].clone()):
    print(zipfile.ZipFile(saved(tensor)).getinfo("archive/data/0").file_size)
# [expanded]

print("== apart")
# [apart]
left, odd = torch.load(saved(whole[:2])), torch.load(saved(whole[1::2]))
left += 1
print(odd, odd.untyped_storage().nbytes())
# [apart]

print("== history")
# [history]
x = torch.ones(2, requires_grad=True)
y = x * 2
y.sum().backward()
x, y = torch.load(saved((x, y)))
print(x.grad, y.requires_grad, y.grad_fn)
# [history]

print("== end")
