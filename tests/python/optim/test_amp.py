"""Autocast's regions and cache, and GradScaler's protocol."""

import threading

import pytest
import tensorglass as torch


def weight():
    return torch.ones(2, 2, requires_grad=True)


def cast_of(w):
    """The node that cast `w` for a product."""
    return torch.mm(torch.ones(2, 2), w).grad_fn.next_functions[1][0]._sequence_nr()


def test_regions_nest_end_on_errors_and_belong_to_one_thread():
    w, seen = weight(), []

    def look():
        seen.append((w @ w).dtype)

    with pytest.raises(KeyError), torch.autocast("cpu"):
        look()
        torch.autocast("cpu", torch.float16)(look)()
        with torch.autocast("cpu", enabled=False):
            look()
        (thread := threading.Thread(target=look)).start()
        thread.join()
        look()
        raise KeyError
    look()
    bf16, f32 = torch.bfloat16, torch.float32
    assert seen == [bf16, torch.float16, f32, f32, bf16, f32]


def test_doubles_and_integers_are_left_alone():
    with torch.autocast("cpu"):
        for dtype in (torch.float64, torch.int64):
            assert (torch.ones(2, 2, dtype=dtype) @ torch.ones(2, 2, dtype=dtype)).dtype == dtype


def test_a_weight_is_cast_once_in_a_region():
    w = weight()
    with torch.autocast("cpu"):
        first = cast_of(w)
        with torch.autocast("cpu"):
            assert cast_of(w) == first
        assert cast_of(w) == first
        activation = w * 2
        assert cast_of(activation) != cast_of(activation)
    with torch.autocast("cpu"):
        assert cast_of(w) != first
    with torch.autocast("cpu", cache_enabled=False):
        assert cast_of(w) != cast_of(w)


def test_the_cache_never_serves_a_stale_copy():
    w = weight()
    with torch.autocast("cpu"):
        with torch.no_grad():
            w @ w
        (w @ w).sum().backward()
        torch.optim.SGD([w], lr=0.5).step()
        assert (w @ torch.ones(2)).tolist() == [-2, -2]
        w.data = torch.zeros(2, 2)
        assert not (w @ w).any()
        with torch.autocast("cpu", torch.float16):
            assert (w @ w).dtype == torch.float16


def test_regions_that_cannot_work_say_so():
    with pytest.warns(UserWarning, match="float32"), torch.autocast("cpu", torch.float32):
        assert not torch.is_autocast_enabled("cpu")
    for name in ("meta", "abacus"):
        with pytest.raises(RuntimeError, match=name):
            torch.autocast(name)
    with pytest.raises(ValueError, match="string"):
        torch.autocast(torch.device("cpu"))


@pytest.mark.parametrize("cast_inputs", [None, torch.float32])
def test_custom_functions_run_backward_as_forward_ran(cast_inputs):
    seen = []

    class Probe(torch.autograd.Function):
        @staticmethod
        @torch.amp.custom_fwd(device_type="cpu", cast_inputs=cast_inputs)
        def forward(ctx, x):
            seen.append((x @ x).dtype)
            return x.clone()

        @staticmethod
        @torch.amp.custom_bwd(device_type="cpu")
        def backward(ctx, grad):
            seen.append((grad.float() @ grad.float()).dtype)
            return grad

    with torch.autocast("cpu", torch.float16):
        result = Probe.apply(weight().half())
    result.sum().backward()
    assert seen == [cast_inputs or torch.float16] * 2


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
@pytest.mark.parametrize("bad", [None, torch.inf, -torch.inf, torch.nan])
def test_unscaling_finds_one_bad_element_among_many(dtype, bad):
    whole, found = torch.full((70_002,), 8.0, dtype=dtype), torch.zeros(())
    if bad is not None:
        whole[-2] = bad
    torch._amp_foreach_non_finite_check_and_unscale_([whole[::2]], found, torch.tensor(0.25))
    assert found == float(bad is not None)
    assert whole[:-2].view(-1, 2).eq(torch.tensor([2, 8])).all()


def test_each_optimizer_is_skipped_for_its_own_overflow():
    good, bad = weight(), weight()
    optimizers = [torch.optim.SGD([w], lr=1) for w in (good, bad)]
    scaler = torch.amp.GradScaler("cpu", init_scale=8)
    scaler.scale((good + bad * torch.inf).sum()).backward()
    scaler.unscale_(optimizers[0])
    assert good.grad.eq(1).all()
    with pytest.raises(RuntimeError, match="already"):
        scaler.unscale_(optimizers[0])
    for optimizer in optimizers:
        scaler.step(optimizer)
    with pytest.raises(RuntimeError, match="already"):
        scaler.step(optimizers[0])
    scaler.update()
    assert (good.sum(), bad.sum(), scaler.get_scale()) == (0, 4, 4)
    other = torch.amp.GradScaler("cpu")
    other.load_state_dict(scaler.state_dict())
    assert other.get_scale() == 4


def test_the_scale_stops_growing_before_it_is_infinite():
    scale, tracker = torch.tensor(2.0**127), torch.zeros((), dtype=torch.int32)
    torch._amp_update_scale_(scale, tracker, torch.zeros(()), 2, 0.5, 1)
    assert scale == 2.0**127


def test_a_scaler_refuses_half_gradients_and_can_be_off():
    w = torch.ones(1, dtype=torch.float16, requires_grad=True)
    optimizer, scaler = torch.optim.SGD([w], lr=1), torch.amp.GradScaler("cpu", init_scale=1)
    scaler.scale(w.sum()).backward()
    with pytest.raises(ValueError, match="float16"):
        scaler.step(optimizer)
    off = torch.amp.GradScaler("cpu", enabled=False)
    assert off.scale(w) is w
    off.step(optimizer)
    off.update()
    assert (w, off.state_dict()) == (0, {})


def test_the_older_spellings_name_the_device_in_their_path():
    with torch.cpu.amp.autocast():
        assert (weight() @ weight()).dtype == torch.bfloat16
    assert isinstance(torch.cpu.amp.GradScaler(4.0), torch.amp.GradScaler)
    if torch.cuda.is_available():
        return
    with pytest.warns(UserWarning, match="no CUDA"), torch.cuda.amp.autocast():
        assert not torch.is_autocast_enabled()
    with pytest.warns(UserWarning, match="no CUDA"):
        assert not torch.cuda.amp.GradScaler().is_enabled()


def test_an_accelerator_has_its_own_switch_and_policies():
    w, f = torch.ones(2, 2, device="sim"), torch.nn.functional
    with torch.autocast("cpu"):
        assert (w @ w).dtype == torch.float32
    with torch.autocast("sim"):
        half = w @ w
        lowered = [half, half.relu(), w.mv(w[0]), half.sum(dtype=torch.half), half.atan2(half)]
        raised = [half.sum(), half.softmax(0), half.exp(), half.norm(), half**2, half.atan2(w)]
        raised += [f.layer_norm(half, (2,)), f.cross_entropy(half, w[0].long()), f.normalize(half)]
        assert {result.dtype for result in lowered} == {torch.float16}
        assert {result.dtype for result in raised} == {torch.float32}
        assert (weight() @ weight()).dtype == torch.float32
        with pytest.raises(RuntimeError, match="with_logits"):
            f.binary_cross_entropy(w, w)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize("device", ["cpu", "sim"])
def test_whole_models_train_in_mixed_precision(device, dtype):
    torch.manual_seed(0)
    nn = torch.nn
    convolution = nn.Sequential(nn.Conv1d(3, 3, 3, padding=1), nn.BatchNorm1d(3), nn.PReLU())
    block = nn.TransformerEncoderLayer(8, 2, 16, dropout=0)
    recurrence, head = nn.LSTM(8, 8), nn.Linear(8, 4)
    model = nn.ModuleList([convolution, block, recurrence, head]).to(device)
    x, target = torch.randn(4, 3, 8).to(device), torch.randint(4, (12,)).to(device)
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.03)
    scaler, losses = torch.amp.GradScaler(device, init_scale=256), []
    for _ in range(25):
        optimizer.zero_grad()
        with torch.autocast(device, dtype):
            scores = head(recurrence(block(convolution(x)))[0])
            loss = nn.functional.cross_entropy(scores.flatten(0, 1), target)
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
        losses.append(loss.item())
    assert scores.dtype == dtype
    assert losses[-1] < losses[0] / 4
