"""`use_deterministic_algorithms` on the CPU. tests/emulation has its effect on GPU kernels."""

import pytest
import tensorglass as torch


@pytest.fixture(autouse=True)
def _restored():
    yield
    torch.use_deterministic_algorithms(False)
    torch.utils.deterministic.fill_uninitialized_memory = True


@pytest.mark.parametrize("device", ["cpu", "sim"])
@pytest.mark.parametrize(
    ("dtype", "mark"),
    [(torch.float32, "nan"), (torch.bfloat16, "nan"), (torch.int8, "127"), (torch.bool, "True")],
)
def test_new_memory_is_filled(device, dtype, mark):
    torch.use_deterministic_algorithms(True)
    model = torch.zeros(2, dtype=dtype, device=device)
    for made in (
        torch.empty(2, dtype=dtype, device=device),
        torch.empty_strided((2,), (3,), dtype=dtype, device=device),
        torch.empty_like(model),
        model.new_empty(2),
        model.clone().resize_(4)[2:],
    ):
        assert [str(value) for value in made.tolist()] == [mark, mark]
    assert not model.resize_(4)[:2].any()


def test_the_filling_can_be_turned_off():
    def kernels():
        with torch.trace() as trace:
            torch.empty(2)
        return [event for event in trace.events() if event.kind == "kernel"]

    assert not kernels()
    torch.use_deterministic_algorithms(True)
    assert kernels()
    torch.utils.deterministic.fill_uninitialized_memory = False
    assert not kernels()


def test_the_debug_mode_is_the_same_switch():
    torch.use_deterministic_algorithms(True, warn_only=True)
    assert torch.get_deterministic_debug_mode() == 1
    torch.set_deterministic_debug_mode("error")
    assert torch.are_deterministic_algorithms_enabled()
    assert not torch.is_deterministic_algorithms_warn_only_enabled()
    torch.set_deterministic_debug_mode(0)
    assert not torch.are_deterministic_algorithms_enabled()
    with pytest.raises(RuntimeError, match="'loud'"):
        torch.set_deterministic_debug_mode("loud")
    with pytest.raises(TypeError, match="mode should be a bool"):
        torch.use_deterministic_algorithms("False")


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
def test_a_scatter_gives_the_same_bits_with_any_number_of_threads(dtype):
    generator = torch.Generator().manual_seed(0)
    values = torch.randn(8, 3000, 4, generator=generator).to(dtype)
    index = torch.randint(5, (3000,), generator=generator)
    before, sums = torch.get_num_threads(), []
    try:
        for count in (1, 3):
            torch.set_num_threads(count)
            sums.append(values.new_zeros(8, 5, 4).index_add(1, index, values))
    finally:
        torch.set_num_threads(before)
    assert torch.equal(*sums)
