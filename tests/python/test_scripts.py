"""Whole processes: `python -m tensorglass`, start-up, exit and fork."""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
import tensorglass


@pytest.fixture
def run(tmp_path):
    def run_script(source, *arguments, options=(), **environment):
        (tmp_path / "script.py").write_text(textwrap.dedent(source), encoding="utf-8")
        path = str(Path(tensorglass.__file__).parent.parent.absolute())
        return subprocess.run(
            [sys.executable, "-m", "tensorglass", *options, "script.py", *arguments],
            cwd=tmp_path,
            env={**os.environ, "PYTHONPATH": path, **environment},
            capture_output=True,
            text=True,
            timeout=240,
            check=False,
        )

    return run_script


def test_script_gets_our_package_its_arguments_and_its_folder(run, tmp_path):
    (tmp_path / "neighbour.py").write_text("from torch.autograd.function import Function\n")
    done = run(
        """
        import sys, neighbour, tensorglass, torch.utils.dlpack
        assert torch is tensorglass and neighbour.Function is torch.autograd.Function
        print(__name__, sys.argv)
        sys.exit(3)
        """,
        *("--check", "--", "a b"),
    )
    assert (done.stdout, done.returncode) == ("__main__ ['script.py', '--check', '--', 'a b']\n", 3)


@pytest.mark.parametrize("name", ["autoencoder", "policy_gradient", "solver"])
def test_program_prints_what_it_printed_under_pytorch(run, name):
    def parts(text):
        return [float(w) if re.fullmatch(r"-?\d+\.\d+", w) else w for w in text.split()]

    program = Path(__file__).with_name("programs") / f"{name}.py"
    done = run(program.read_text())
    assert done.returncode == 0, done.stderr
    assert parts(done.stdout) == [
        pytest.approx(part, rel=2e-4, abs=2e-4) if isinstance(part, float) else part
        for part in parts(program.with_suffix(".txt").read_text())
    ]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_processes_train_one_model_in_shared_memory(run, method):
    done = run(
        """
        import sys, torch, torch.multiprocessing as mp

        def train(number, model, private):
            private += 1
            (-model.weight[number].sum() * (number + 1)).backward()
            model.weight.data[number] -= model.weight.grad[number]

        def fail(number):
            if number == 1:
                raise KeyError("lost")
            __import__("time").sleep(1000)

        if __name__ == "__main__":
            model, private = torch.nn.Linear(1, 2).share_memory(), torch.zeros(1)
            torch.nn.init.zeros_(model.weight)
            mp.spawn(train, (model, private), nprocs=2, start_method=sys.argv[1])
            print(model.weight.tolist(), private.item())
            mp.spawn(fail, nprocs=2, start_method=sys.argv[1])
        """,
        method,
    )
    assert done.stdout == "[[1.0], [2.0]] 0.0\n", done.stderr
    assert "process 1 failed" in done.stderr and "KeyError: 'lost'" in done.stderr


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_a_pool_of_pythons_own_imports_torch_as_we_do(run, tmp_path, method):
    (tmp_path / "installed").mkdir()
    (tmp_path / "installed" / "torch.py").write_text("raise ImportError('this is another torch')")
    done = run(
        """
        import multiprocessing, sys, torchvision.transforms, torch.nn.functional as F, torch

        def work(number):
            return F.relu(torch.tensor(number)), torch.__name__

        if __name__ == "__main__":
            with multiprocessing.get_context(sys.argv[1]).Pool(1) as pool:
                print(pool.map_async(work, [-1, 2]).get(120))
        """,
        method,
        PYTHONPATH=f"{Path(tensorglass.__file__).parent.parent.absolute()}:installed",
    )
    assert done.stdout == "[(tensor(0), 'tensorglass'), (tensor(2), 'tensorglass')]\n", done.stderr


def test_traceback_starts_at_the_script(run):
    done = run("import torch\ntorch.ones(2) + torch.ones(3)\n")
    assert done.returncode == 1
    assert done.stderr.splitlines()[1].strip().startswith('File "script.py", line 2')
    assert "RuntimeError: add: the sizes [2] and [3]" in done.stderr


def test_what_is_lacking_is_absent_and_hints_return_their_argument(run):
    done = run(
        """
        import importlib.util, pytest, torch, torch.onnx, torch.distributed as dist
        from torch.distributed.fsdp import FullyShardedDataParallel as FSDP
        assert not (dist.rpc.is_available() or torch.jit.is_scripting())
        assert torch.backends.cuda.is_built() or not torch.cuda.is_available()
        with pytest.raises(AttributeError, match="TensorGlass lacks torch.no_such_name"):
            torch.no_such_name
        with pytest.raises(ImportError, match="torch.distributed.no_such_module"):
            import torch.distributed.no_such_module
        assert importlib.util.find_spec("torch.no_such_module") is None
        assert not hasattr(torch.jit, "nonsense") and not hasattr(dist, "nonsense")
        layer = torch.nn.ReLU()
        assert not isinstance(layer, (FSDP, torch.jit.ScriptModule))
        for unusable in (torch.jit.script, torch.onnx.export, FSDP):
            with pytest.raises(NotImplementedError, match="TensorGlass lacks"):
                unusable(layer)
        for hint in (torch.jit.unused, torch.jit.ignore(drop=True), torch.fx.wrap,
                     torch._dynamo.allow_in_graph, torch.compiler.assume_constant_result):
            assert hint(len) is len
        """
    )
    assert done.returncode == 0, done.stderr


def test_check_lists_every_lacking_name_without_running(run):
    done = run(
        """\
        import torch as t
        from torch.autograd import grad, no_such_function
        print("ran", t.ones(1), t.no_such_name.deeper, t.no_such_name)
        t.jit.trace(t.cuda.is_available())
        """,
        options=["--check"],
    )
    assert done.returncode == 1
    assert done.stdout.splitlines() == [
        "script.py:2: TensorGlass lacks torch.autograd.no_such_function",
        "script.py:3: TensorGlass lacks torch.no_such_name",
        "script.py:4: TensorGlass lacks torch.jit.trace",
    ]


def test_check_reports_a_script_that_is_not_python(run):
    done = run("def (", options=["--check"])
    assert (done.returncode, "not valid Python" in done.stderr) == (2, True)


def test_trace_shows_calls_from_python(run):
    done = run("import torch\ntorch.ones(2) + 1\n", TENSORGLASS_TRACE="-")
    assert "aten::add.Tensor(Float[2], Long[])" in done.stderr


def test_exit_is_clean_with_daemon_threads_at_work(run):
    done = run(
        """
        import threading, time, numpy, torch
        x = torch.ones(200, 200, requires_grad=True)
        x.register_hook(lambda grad: time.sleep(0.001))
        kept = torch.from_numpy(numpy.ones(3))
        def work(step):
            while True:
                step()
        for step in (lambda: x @ x, lambda: (x * x).sum().backward()):
            threading.Thread(target=work, args=[step], daemon=True).start()
        time.sleep(0.2)
        """
    )
    assert (done.returncode, done.stderr) == (0, "")


def test_forked_child_can_compute_after_its_parent_used_threads(run):
    done = run(
        """
        import os, sys, torch
        def work():
            x = torch.ones(300, 300, requires_grad=True)
            (x @ x + torch.randn(300, 300) * 0).sum().backward()
            return x.grad[0, 0].item()
        work()
        if os.fork() == 0:
            sys.exit(0 if work() == 600 else 1)
        sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
        """,
        OMP_NUM_THREADS="2",
    )
    assert done.returncode == 0, done.stderr


def test_long_kernel_lets_other_threads_run(run):
    # With no timed switching, the second thread can run only when the first gives the GIL up.
    done = run(
        """
        import sys, threading, torch
        x, go, ran = torch.ones(300, 300), threading.Event(), []
        thread = threading.Thread(target=lambda: (go.wait(), ran.append(True)))
        thread.start()
        sys.setswitchinterval(1000)
        go.set()
        for _ in range(20000):
            if not ran:
                x @ x
        print(ran)
        """
    )
    assert done.stdout == "[True]\n"


def test_memory_stays_flat_as_tensors_graphs_and_arrays_come_and_go(run):
    done = run(
        """
        import resource, torch
        def churn(rounds):
            for _ in range(rounds):
                x = torch.ones(8, requires_grad=True)
                x.register_hook(lambda grad: None)
                (x * x)[1:].sum().backward()
                torch.from_numpy(x.grad.numpy()[::2]).note = x.sum().grad_fn
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        warm = churn(2000)
        print(churn(20000) - warm)
        """
    )
    assert int(done.stdout) < 512, done.stderr  # KiB: less than one small block for each round
