"""The programs of the chapter "A first change to PyTorch" that need PyTorch itself."""

# mypy: ignore-errors
import inspect
from pathlib import Path

import torch
import torchgen
from torchgen.gen import parse_native_yaml

print("== entry")
# [entry]
folder = Path(torchgen.__file__).parent / "packaged/ATen/native"
operators, backends = parse_native_yaml(folder / "native_functions.yaml", folder / "tags.yaml")
for op in operators:
    if str(op.func.name) in ("softshrink", "softshrink.out"):
        print(op.func.name, "delegates to", op.structured_delegate)
        for key in map(torchgen.model.DispatchKey.parse, ("CPU", "CUDA")):
            if kernel := backends[key].get_kernel(op):
                print(f"  {key}: {kernel.kernel}")
# [entry]

print("== table")
# [table]
for line in torch._C._dispatch_dump_table("aten::softshrink").splitlines():
    if line.startswith(("CPU:", "Meta:", "AutogradCPU:")):
        print(line.split()[0], line.split("/")[-1].split(":")[0])
in_python = torch.ops.aten.softshrink.default.py_kernels[torch._C.DispatchKey.Meta]
print("the Meta kernel is", inspect.unwrap(in_python).__module__, in_python.__name__)
# [table]

print("== opinfo")
# [opinfo]
from torch.testing._internal.common_methods_invocations import op_db  # noqa: E402

[info] = (info for info in op_db if info.name == "nn.functional.softshrink")
print(type(info).__name__, sorted(map(str, info.supported_dtypes("cpu"))))
print("forward mode:", info.supports_forward_ad)
for sample in info.sample_inputs("cpu", torch.float64, requires_grad=True):
    passes = torch.autograd.gradcheck(lambda x, s=sample: info(x, **s.kwargs), sample.input)
    print("sample", list(sample.input.shape), sample.kwargs, "gradcheck:", passes)
for case in info.error_inputs("cpu"):
    print("error input", case.sample_input.kwargs, case.error_type.__name__)
# [opinfo]
