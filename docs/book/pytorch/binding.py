"""Builds binding.cpp against PyTorch, and calls it. The first run needs a compiler and Ninja."""

# mypy: ignore-errors
from pathlib import Path

import torch
from torch.utils.cpp_extension import load

binding = load("binding", [str(Path(__file__).with_suffix(".cpp"))])

print("== calls")
# [calls]
x = torch.ones(2, requires_grad=True)
print(binding.plus(x, x, alpha=10))
print(binding.plus(x, 5))
for other in ("five", torch.ones(3)):
    try:
        binding.plus(x, other)
    except Exception as error:
        print(type(error).__name__)
# [calls]
