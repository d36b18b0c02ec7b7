"""The programs of the chapter "Sharding"."""

import tempfile
from typing import Any

import torch  # type: ignore[import-not-found, unused-ignore]
import torch.distributed as dist  # type: ignore[import-not-found, unused-ignore]
import torch.distributed.checkpoint as dcp  # type: ignore[import-not-found, unused-ignore]
import two_ranks
from torch.distributed.device_mesh import (  # type: ignore[import-not-found, unused-ignore]
    init_device_mesh,
)
from torch.distributed.fsdp import fully_shard  # type: ignore[import-not-found, unused-ignore]


# [model]
def sharded_model() -> Any:
    torch.manual_seed(0)
    model = torch.nn.Sequential(*(torch.nn.Linear(5, 5) for _ in range(3)))
    mesh = init_device_mesh("cpu", (2,))
    for part in (*model, model):
        fully_shard(part, mesh=mesh)
    return model


# [model]


def shards(rank: int) -> None:
    # [shards]
    model = sharded_model()
    optimizer, weight = torch.optim.Adam(model.parameters()), model[0].weight
    model[0].register_forward_pre_hook(lambda layer, args: show("in forward", layer.weight))

    def show(what: str, tensor: Any) -> None:
        held = tensor.to_local() if hasattr(tensor, "to_local") else tensor
        print(f"{what:11}{type(tensor).__name__:10}{list(tensor.shape)} holds {list(held.shape)}")

    show("weight", weight)
    model(torch.ones(1, 5)).sum().backward()
    optimizer.step()
    show("gradient", weight.grad)
    show("exp_avg", optimizer.state[weight]["exp_avg"])
    # [shards]


def messages(rank: int) -> None:
    # [messages]
    model = sharded_model()
    model(torch.ones(1, 5)).sum().backward()
    with torch.trace() as trace:
        model(torch.ones(1, 5)).sum().backward()
    for event in trace.events():
        if event.kind == "collective_issue":
            print(f"start {event.name:15}({event.fields['label']})")
        elif (event.kind, event.name) in (("op", "aten::linear"), ("node_run", "AddmmBackward0")):
            print("  compute", event.name)
    # [messages]


def resume(rank: int) -> None:
    with tempfile.TemporaryDirectory() as own_folder:
        dist.broadcast_object_list(folders := [own_folder])
        folder, model = folders[0], sharded_model()
        # [resume]
        index = dcp.save(model.state_dict(), checkpoint_id=folder)
        for chunk in index.state_dict_metadata["0.bias"].chunks:
            print("a chunk of", list(chunk.sizes), "at", list(chunk.offsets))
        whole = {"0.bias": torch.empty(5)}
        dcp.load(whole, checkpoint_id=folder)
        print("loads whole:", torch.equal(whole["0.bias"], model[0].bias.full_tensor()))
        # [resume]


if __name__ == "__main__":
    two_ranks.run(shards, messages, resume)
