"""The programs of the chapter "The map". They run on PyTorch too."""

import torch  # type: ignore[import-not-found, unused-ignore]

# [setup]
a = torch.ones(2, 3, requires_grad=True)
b = torch.tensor([10.0, 20.0, 30.0])
# [setup]

print("== plus")
# [plus]
c = a + b
# [plus]

print("== result")
# [result]
print(c)
# [result]

print("== backward")
# [backward]
c.sum().backward()
print(a.grad)
# [backward]

print("== unrecorded")
# [unrecorded]
with torch.no_grad():
    d = a + b
# [unrecorded]

print("== meta_setup")
# [meta_setup]
huge = torch.empty(1_000_000, 1_000_000, device="meta")
# [meta_setup]

print("== meta")
# [meta]
print((huge + huge).shape)
# [meta]

print("== in_place")
# [in_place]
b += 1
# [in_place]

print("== end")
