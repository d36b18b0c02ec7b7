"""`torch.distributed.checkpoint`: other numbers of ranks, faults, and PyTorch's own files."""

import os
import pickle
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import tensorglass as torch
import tensorglass.distributed as dist
import tensorglass.distributed.checkpoint as dcp
from tensorglass import nn
from tensorglass.distributed.checkpoint import format_utils
from tensorglass.distributed.checkpoint.state_dict import (
    StateDictOptions,
    get_state_dict,
    set_state_dict,
)
from tensorglass.distributed.fsdp import fully_shard
from tensorglass.distributed.tensor import Shard, distribute_tensor
from tensorglass.testing import assert_close

FIXTURES = Path(__file__).parents[2] / "formats/fixtures"


class Training:
    """Every rank has the same batch, so that the number of ranks changes nothing."""

    def __init__(self, form="plain", seed=0):
        torch.manual_seed(seed)
        self.model = nn.Sequential(nn.Linear(4, 5), nn.Tanh(), nn.Linear(5, 1))
        if form == "ddp":
            self.model = nn.parallel.DistributedDataParallel(self.model)
        elif form != "plain":
            for part in (self.model[0], self.model):
                fully_shard(part, shard_placement_fn=lambda p: Shard(0 if form == "rows" else -1))
        self.optimizer = torch.optim.Adam(self.model.parameters(), 0.1, weight_decay=0.1)
        self.steps = 0

    def train(self, steps):
        for self.steps in range(self.steps + 1, self.steps + steps + 1):  # noqa: B020
            self.optimizer.zero_grad()
            self.model(torch.arange(8.0).view(2, 4).div(self.steps)).square().sum().backward()
            self.optimizer.step()
            self.optimizer.param_groups[0]["lr"] *= 0.5
        return self

    def state_dict(self, **options):
        states = get_state_dict(self.model, self.optimizer, options=StateDictOptions(**options))
        return {"model": states[0], "optimizer": states[1], "steps": self.steps}

    def load_state_dict(self, state, **options):
        set_state_dict(
            self.model,
            self.optimizer,
            model_state_dict=state.get("model", {}),
            optim_state_dict=state.get("optimizer", {}),
            options=StateDictOptions(**options),
        )
        self.steps = state.get("steps", 2)

    def assert_equal_to_unbroken_run(self):
        expected = Training().train(self.steps).model.state_dict()
        assert_close(self.state_dict(full_state_dict=True)["model"], dict(expected))


def resume_and_save(form, steps):
    training = Training(form, seed=steps)
    if steps:
        dcp.load({"all": training}, checkpoint_id="saved")
    assert training.steps == steps
    training.train(2).assert_equal_to_unbroken_run()
    dcp.save({"all": training}, checkpoint_id="saved")


def test_training_resumes_on_other_numbers_of_ranks(on_ranks, tmp_path, monkeypatch):
    for job, (count, form) in enumerate([(2, "rows"), (3, "columns"), (2, "ddp"), (4, "rows")]):
        on_ranks(count, resume_and_save, form=form, steps=2 * job)
    monkeypatch.chdir(tmp_path)
    resume_and_save("plain", 8)
    assert sorted(os.listdir("saved")) == [".metadata", "__0_4.distcp"]


def test_asking_for_a_new_optimizers_state_changes_no_step():
    training = Training()
    assert training.state_dict()["optimizer"]["state"]["0.bias"]["step"] == 0
    training.train(2).assert_equal_to_unbroken_run()


@pytest.mark.ranks(2)
def test_whole_state_is_gathered_to_rank_0_and_sent_back():
    for flat in (False, True):
        options = {"full_state_dict": True, "flatten_optimizer_state_dict": flat}
        state = Training("rows").train(2).state_dict(cpu_offload=True, **options)
        assert bool(state["model"]) == (dist.get_rank() == 0)
        later = Training("columns", seed=1)
        later.load_state_dict(state, broadcast_from_rank0=True, **options)
        later.train(1).assert_equal_to_unbroken_run()


@pytest.mark.ranks(2)
def test_an_asynchronous_save_holds_the_state_at_its_call():
    training = Training("rows").train(2)
    future = dcp.async_save({"all": training}, checkpoint_id="saved")
    training.train(2)
    future.result()
    dcp.load({"all": training}, checkpoint_id="saved")
    assert training.steps == 2
    training.assert_equal_to_unbroken_run()


@pytest.mark.ranks(2)
def test_a_fault_on_one_rank_is_raised_on_all_and_loses_nothing():
    rank, state = dist.get_rank(), {"x": distribute_tensor(torch.arange(4.0), None, [Shard(0)])}
    dcp.save(state, checkpoint_id="saved")
    with pytest.raises(dcp.CheckpointException, match=r"ranks \[1\]"):
        dcp.save({"x": state["x"] + 1, f"f{rank}": rank and (lambda: 0)}, checkpoint_id="saved")
    with pytest.raises(dcp.CheckpointException, match=r"\[2\] on rank 1"):
        dcp.save({"x": torch.ones(1 + rank)}, checkpoint_id="saved")
    with pytest.raises(dcp.CheckpointException, match="overwrite is False"):
        dcp.save(state, storage_writer=dcp.FileSystemWriter("saved", overwrite=False))
    dcp.load(whole := {"x": torch.zeros(4)}, checkpoint_id="saved")
    assert whole["x"].tolist() == [0, 1, 2, 3]

    if rank == 1:
        os.truncate("saved/__1_0.distcp", 100)
    with pytest.raises(dcp.CheckpointException, match="cut short"):
        dcp.load({"x": state["x"].zero_()}, checkpoint_id="saved")
    assert state["x"].sum().item() == 0


KILLED = """
import os, sys, tensorglass as torch, tensorglass.distributed.checkpoint as dcp
CALLS = "open write fsync replace unlink".split()
for fatal in range(1, 99):
    dcp.save({"x": torch.zeros(3), "n": 0}, checkpoint_id="saved")
    if os.fork() == 0:
        calls = []
        def die(frame, event, function):
            if event == "c_return" and function.__name__ in CALLS:
                calls.append(function)
                if len(calls) == fatal:
                    os._exit(1)
        sys.setprofile(die)
        dcp.save({"x": torch.ones(3), "n": 1}, checkpoint_id="saved")
        os._exit(0)
    was_killed = os.wait()[1]
    dcp.load(state := {"x": torch.empty(3), "n": None}, checkpoint_id="saved")
    assert state["x"].tolist() == [state["n"]] * 3
    print(state["n"], end="", flush=True)
    if not was_killed:
        break
"""


def test_a_save_that_is_killed_after_any_system_call_leaves_one_whole_checkpoint(tmp_path):
    done = subprocess.run([sys.executable, "-c", KILLED], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    assert done.stdout.startswith(b"0000") and done.stdout.lstrip(b"0").strip(b"1") == b""
    assert done.stdout.endswith(b"11")
    assert len(os.listdir(tmp_path / "saved")) == 2


class MakesAFile:
    def __reduce__(self):
        return os.mkdir, ("ran",)


def test_no_part_of_a_checkpoint_runs_code(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dcp.save({"x": MakesAFile()}, checkpoint_id="saved")
    with pytest.raises(dcp.CheckpointException, match="mkdir"):
        dcp.load({"x": None}, checkpoint_id="saved")
    Path("saved/.metadata").write_bytes(pickle.dumps(MakesAFile()))
    with pytest.raises(dcp.CheckpointException, match="mkdir"):
        dcp.load({"x": None}, checkpoint_id="saved")
    assert not Path("ran").exists()


def test_a_state_that_does_not_fit_is_named_and_left_alone(tmp_path):
    dcp.save({"a": torch.ones(2), "b": torch.ones(2)}, checkpoint_id=tmp_path)
    for wrong, message in [({"c": 1}, "lacks c"), ({"b": torch.ones(3)}, r"b has the shape \[3\]")]:
        state = {"a": torch.zeros(2), **wrong}
        with pytest.raises(dcp.CheckpointException, match=message):
            dcp.load(state, checkpoint_id=tmp_path)
        assert state["a"].tolist() == [0, 0]
    partly = dcp.DefaultLoadPlanner(allow_partial_load=True)
    dcp.load(state := {"a": torch.zeros(2), "c": 1}, checkpoint_id=tmp_path, planner=partly)
    assert (state["a"].tolist(), state["c"]) == ([1, 1], 1)
    with pytest.raises(dcp.CheckpointException, match="no save to .* has finished"):
        dcp.load(state, checkpoint_id=tmp_path / "elsewhere")


@pytest.mark.parametrize("name", ["pytorch_sharded", "glass02_sharded"])
def test_a_checkpoint_that_two_ranks_saved_opens_whole(name, tmp_path):
    format_utils.dcp_to_torch_save(FIXTURES / name, tmp_path / "whole.pt")
    format_utils.torch_save_to_dcp(tmp_path / "whole.pt", tmp_path / "again")
    format_utils.dcp_to_torch_save(tmp_path / "again", tmp_path / "whole.pt")
    state = torch.load(tmp_path / "whole.pt")
    whole = torch.arange(15.0).view(5, 3)
    tensors = {"rows": whole, "columns": whole.bfloat16(), "count": torch.tensor(7)}
    assert_close(state.pop("model"), tensors)
    assert state == {"groups": [{"lr": 0.5, "betas": (0.9, 0.99), "params": ["a", "b"]}], "n": None}


def test_a_damaged_index_gives_an_error_or_a_state(tmp_path):
    shutil.copytree(FIXTURES / "pytorch_sharded", tmp_path, dirs_exist_ok=True)
    index, chance, refused = (tmp_path / ".metadata").read_bytes(), random.Random(0), 0
    for _ in range(150):
        damaged = bytearray(index)
        damaged[chance.randrange(len(index))] = chance.randrange(256)
        (tmp_path / ".metadata").write_bytes(damaged)
        try:
            dcp.load({"model": {"rows": torch.zeros(5, 3)}}, checkpoint_id=tmp_path)
        except dcp.CheckpointException:
            refused += 1
    assert refused > 50
