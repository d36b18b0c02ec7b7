"""The installed wheel. `./dev wheel` runs these in a new environment that has the alias."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from torch.utils import cpp_extension

HERE = Path(__file__).parent

# The compiler's own run-time libraries and zlib are part of every manylinux system.
TRAIN = """
import re, sys, torch
torch.manual_seed(0)
x, model = torch.randn(64, 4), torch.nn.Linear(4, 1)
y, optimizer = x.sum(1, keepdim=True), torch.optim.SGD(model.parameters(), 0.3)
for _ in range(50):
    optimizer.zero_grad()
    torch.nn.functional.mse_loss(model(x), y).backward()
    optimizer.step()
torch.testing.assert_close(model.weight.T, torch.linalg.lstsq(x, y).solution, atol=1e-3, rtol=0)
assert torch.fft.rfft(torch.ones(6)).abs().tolist() == [6, 0, 0, 0]
libraries = r"/\\S*(?:blas|hwy|sleef|absl|gomp|gfortran|tensorglass)\\S*\\.so\\S*"
mapped = set(re.findall(libraries, open("/proc/self/maps").read()))
assert mapped and all(path.startswith(sys.prefix) for path in mapped), mapped
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_it_trains_on_its_own_libraries_with_no_compiler():
    run(sys.executable, "-I", "-c", TRAIN, env={"PATH": ""})


def test_torchrun_runs_ranks_on_the_gloo_that_it_carries(tmp_path):
    (script := tmp_path / "script.py").write_text("""
import re, sys, torch, torch.distributed as dist
dist.init_process_group("gloo")
dist.all_reduce(x := torch.ones(1))
(gloo,) = set(re.findall(r"/\\S*libgloo\\S*", open("/proc/self/maps").read()))
assert x == 2 and gloo.startswith(sys.prefix), gloo
""")
    run(Path(sys.prefix, "bin/torchrun"), "--nproc-per-node=2", script)


def test_cmake_finds_the_library_that_it_carries(tmp_path):
    project = HERE.parent / "install/project"
    prefix = f"-DCMAKE_PREFIX_PATH={torch.utils.cmake_prefix_path}"
    run("cmake", "-S", project, "-B", tmp_path, prefix, "-DPACKAGE=Torch")
    run("cmake", "--build", tmp_path)
    assert run(tmp_path / "program").startswith("gradient 2 4 6")


def test_an_extension_shares_tensors_errors_and_the_dispatcher(tmp_path):
    (folder := tmp_path / "a folder").mkdir()
    source = shutil.copy(HERE / "Extension.cpp", folder)
    module = cpp_extension.load("extension", [source], build_directory=str(folder))
    x = torch.arange(4.0, requires_grad=True)
    assert module.shifted(x.detach(), 0.5).tolist() == [0.5, 1.5, 2.5, 3.5]
    assert torch.ops.extension.shifted(x.detach()).tolist() == [1, 2, 3, 4]
    with pytest.raises(ValueError, match="cannot be -1"):
        module.shifted(x, -1)
    with pytest.raises(TypeError):
        module.shifted("text", 1)
    (square,) = module.reshaped([x], (2, 2), torch.float64)
    square[0].sum().backward()
    assert square.dtype is torch.float64 and x.grad.tolist() == [1, 1, 0, 0]


def test_a_library_is_built_again_only_when_a_header_changes(tmp_path):
    (tmp_path / "main.cpp").write_text('#include "answer.h"\nint main() { return ANSWER; }\n')
    options = {"build_directory": str(tmp_path), "is_python_module": False, "is_standalone": True}
    built = []
    for answer in (3, 3, 4):
        (tmp_path / "answer.h").write_text(f"#define ANSWER {answer}\n")
        program = Path(cpp_extension.load("program", [str(tmp_path / "main.cpp")], **options))
        assert subprocess.run([program]).returncode == answer
        built.append(program.stat().st_mtime_ns)
    assert built[0] == built[1]
    with pytest.raises(RuntimeError, match="no_such_type"):
        cpp_extension.load_inline("broken", "no_such_type x;", no_implicit_headers=True, **options)


def test_setuptools_builds_a_library_of_operators(tmp_path):
    (tmp_path / "ops.cpp").write_text("""#include <torch/library.h>
        at::Tensor twice(const at::Tensor& x) { return x.add(x); }
        TORCH_LIBRARY(ahead, m) { m.def("twice", twice); }""")
    (tmp_path / "setup.py").write_text("""from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CppExtension
flags = {"cxx": ["-O0", "-g0", "-std=c++17"]}
setup(name="ops", ext_modules=[CppExtension("ops", ["ops.cpp"], extra_compile_args=flags)],
      cmdclass={"build_ext": BuildExtension.with_options(no_python_abi_suffix=True)})""")
    run(sys.executable, "setup.py", "build_ext", "--inplace", cwd=tmp_path)
    torch.ops.load_library(tmp_path / "ops.so")
    assert torch.ops.ahead.twice(torch.ones(())).item() == 2


def test_a_library_that_was_built_for_pytorch_is_refused(tmp_path):
    (tmp_path / "empty.c").touch()
    run("cc", "-shared", "empty.c", "-o", "libc10.so", cwd=tmp_path)
    run(
        "cc",
        "-shared",
        "empty.c",
        "-L.",
        "-Wl,--no-as-needed",
        "-lc10",
        "-o",
        "theirs.so",
        cwd=tmp_path,
    )
    with pytest.raises(OSError, match="built for PyTorch"):
        torch.ops.load_library(tmp_path / "theirs.so")
