"""`torch.cuda` in a build with the CUDA backend. Its streams and memory are in test_devices.py."""

import pytest
import tensorglass as torch

pytestmark = pytest.mark.skipif(
    not torch.backends.cuda.is_built(), reason="this build has no CUDA backend"
)
with_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
without_gpu = pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")


@without_gpu
def test_without_a_gpu_scripts_settle_for_the_cpu():
    torch.cuda.manual_seed(1)
    torch.cuda.manual_seed_all(2**64 - 1)
    torch.cuda.empty_cache()
    assert (torch.cuda.device_count(), torch.cuda.memory_allocated()) == (0, 0)
    assert not (torch.cuda.is_initialized() or torch.accelerator.is_available())
    assert torch.ones(2).pin_memory().sum().item() == 2
    assert torch.backends.cudnn.version() >= 90000


@without_gpu
@pytest.mark.parametrize(
    "use",
    [
        lambda: torch.ones(2, device="cuda"),
        lambda: torch.ones(2).cuda(1),
        lambda: torch.nn.Linear(2, 2).cuda(),
        torch.cuda.Stream,
        torch.cuda.synchronize,
        torch.cuda.get_device_name,
        torch.cuda.get_rng_state,
    ],
)
def test_without_a_gpu_each_use_says_why(use):
    with pytest.raises(RuntimeError, match=r"no GPU.*driver"):
        use()


@with_gpu
def test_a_gpu_describes_itself():
    properties = torch.cuda.get_device_properties(0)
    free, total = torch.cuda.mem_get_info()
    assert 0 < free <= total == properties.total_memory
    assert torch.cuda.get_device_capability() == (properties.major, properties.minor)
    assert torch.cuda.default_stream().cuda_stream == 0 != torch.cuda.Stream().cuda_stream
    with pytest.raises(RuntimeError, match="cuda:99 does not exist"):
        torch.ones(2).cuda(99)


@with_gpu
def test_seeds_and_states_repeat_a_gpus_random_numbers():
    torch.manual_seed(2**63 + 5)
    assert torch.cuda.initial_seed() == 2**63 + 5
    first = torch.rand(8, device="cuda").tolist()
    state = torch.cuda.get_rng_state()
    second = torch.rand(8, device="cuda").tolist()
    assert second != first
    torch.cuda.set_rng_state(state)
    assert torch.rand(8, device="cuda").tolist() == second
    torch.cuda.manual_seed(2**63 + 5)
    assert torch.rand(8, device="cuda").tolist() == first
    with pytest.raises(RuntimeError, match="16 bytes"):
        torch.cuda.set_rng_state(torch.get_rng_state())


@with_gpu
def test_a_module_trains_under_autocast():
    model = torch.nn.Linear(4, 2).cuda(0)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    scaler = torch.amp.GradScaler(init_scale=4.0)
    losses = []
    for _ in range(3):
        optimizer.zero_grad()
        with torch.autocast("cuda"):
            output = model(torch.ones(3, 4, device="cuda"))
        assert output.dtype == torch.float16
        losses.append(output.float().square().mean())
        scaler.scale(losses[-1]).backward()
        scaler.step(optimizer)
        scaler.update()
    assert losses[2] < losses[1] < losses[0]
