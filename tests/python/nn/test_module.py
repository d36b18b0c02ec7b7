"""`Module` itself: members, conversions, hooks, copies, and loading that is all or nothing."""

import copy
import gc
import pickle
import weakref

import pytest
import tensorglass as torch
from tensorglass import nn
from tensorglass.nn.modules import module as every_module


def network():
    return nn.Sequential(nn.Linear(2, 3), nn.BatchNorm1d(3), nn.Linear(3, 1))


def values(model):
    return {name: tensor.tolist() for name, tensor in model.state_dict().items()}


def test_assignment_sorts_members_by_type():
    model = nn.Module()
    model.p, model.b = nn.Parameter(torch.ones(1)), nn.Buffer(torch.ones(1), persistent=False)
    model.child, model.plain = nn.Linear(1, 1, bias=False), torch.ones(1)
    assert list(model.state_dict()) == ["p", "child.weight"]
    assert [name for name, _ in model.named_buffers()] == ["b"]
    model.b = torch.zeros(1)
    model.child = nn.Parameter(torch.ones(1))
    del model.p
    assert list(model.state_dict()) == ["child"]
    assert model.get_buffer("b").item() == 0
    assert {"b", "child", "plain"} <= set(dir(model))


def test_a_member_cannot_be_replaced_by_something_that_would_not_be_trained():
    model = network()
    with pytest.raises(TypeError, match="'weight' must be a Parameter"):
        model[0].weight = torch.ones(3, 2)
    with pytest.raises(TypeError, match="must be a Module"):
        setattr(model, "0", torch.relu)
    assert len(list(model.parameters())) == 6


def test_forgetting_the_base_constructor_is_named():
    class Forgetful(nn.Module):
        def __init__(self):
            self.layer = nn.ReLU()

    with pytest.raises(AttributeError, match=r"super\(\).__init__\(\)"):
        Forgetful()


def test_shared_members_are_listed_once_and_saved_under_each_name():
    layer = nn.Linear(1, 1, bias=False)
    model = nn.Sequential(layer, layer)
    assert [name for name, _ in model.named_parameters()] == ["0.weight"]
    assert len(list(model.named_parameters(remove_duplicate=False))) == 2
    assert list(model.children()) == [layer]
    assert list(model.state_dict()) == ["0.weight", "1.weight"]


def test_paths_reach_members():
    model = nn.ModuleDict({"net": network()})
    assert model.get_parameter("net.2.bias") is model.net[2].bias
    model.set_submodule("net.1", nn.ReLU())
    assert [name for name, _ in model.named_modules()] == ["", "net", "net.0", "net.1", "net.2"]
    with pytest.raises(AttributeError, match="not a module"):
        model.get_submodule("net.0.weight")


def test_conversion_keeps_parameters_their_gradients_and_integer_buffers():
    model = network()
    weight = model[0].weight
    model(torch.randn(4, 2)).sum().backward()
    assert model.double() is model
    assert model[0].weight is weight
    assert weight.dtype == weight.grad.dtype == model[1].running_var.dtype == torch.float64
    assert model[1].num_batches_tracked.dtype == torch.int64
    model(torch.randn(4, 2).double()).sum().backward()
    with torch.inference_mode():
        model.to(torch.ones(1).half())
    assert weight.dtype == torch.float16 and not weight.is_inference()


def test_a_memory_format_applies_to_kernels_only():
    layer = nn.Conv2d(2, 2, 2).to(memory_format=torch.channels_last)
    assert layer.weight.stride() == (8, 1, 4, 2)


def test_a_model_built_on_meta_takes_its_weights_from_a_state_dict():
    source = nn.Linear(2, 2)
    adopting, copying = nn.Linear(2, 2, device="meta"), nn.utils.skip_init(nn.Linear, 2, 2)
    adopting.load_state_dict(source.state_dict(), assign=True)
    copying.load_state_dict(source.state_dict())
    assert values(adopting) == values(copying) == values(source)
    assert adopting.weight.data_ptr() == source.weight.data_ptr() != copying.weight.data_ptr()
    assert isinstance(adopting.weight, nn.Parameter) and adopting.weight.requires_grad


@pytest.mark.parametrize("has_loading_code", [False, True])
@pytest.mark.parametrize("assign", [False, True])
def test_a_misfit_lists_every_key_and_changes_nothing(has_loading_code, assign):
    model, state = network(), network().state_dict()
    if has_loading_code:
        model[1].register_load_state_dict_pre_hook(lambda *arguments: None)
    before, parameters = values(model), list(model.parameters())
    del state["1.running_var"]
    state.update({"2.weight": torch.ones(2, 2), "2.bias": 3, "0.bias.x": 1, "9.w": 1})
    with pytest.raises(RuntimeError) as caught:
        model.load_state_dict(state, assign=assign)
    for part in ("'1.running_var'", "'9.w', '0.bias.x'", "2.weight: size mismatch", "2.bias: it"):
        assert part in str(caught.value)
    assert values(model) == before
    assert all(a is b for a, b in zip(parameters, model.parameters(), strict=True))


def test_a_lenient_load_returns_the_keys_but_still_refuses_wrong_sizes():
    model = nn.Linear(1, 1)
    keys = model.load_state_dict({"weight": torch.ones(1, 1), "extra": 0}, strict=False)
    assert (keys.missing_keys, keys.unexpected_keys) == (["bias"], ["extra"])
    assert model.weight.item() == 1
    with pytest.raises(RuntimeError, match="size mismatch"):
        model.load_state_dict({"weight": torch.ones(1)}, strict=False)
    with pytest.raises(RuntimeError, match="meta"):
        model.load_state_dict({"weight": torch.ones(1, 1, device="meta")}, strict=False)


def test_only_an_old_batch_norm_may_lack_its_count():
    state = network().state_dict()
    del state["1.num_batches_tracked"]
    assert network().load_state_dict(dict(state)) == ([], [])
    with pytest.raises(RuntimeError, match="num_batches_tracked"):
        network().load_state_dict(state)


def test_extra_state_is_saved_loaded_and_rolled_back():
    class Counter(nn.Module):
        count = 0

        def get_extra_state(self):
            return self.count

        def set_extra_state(self, state):
            self.count = state

    model = nn.Sequential(Counter())
    model.load_state_dict({"0._extra_state": 5})
    with pytest.raises(RuntimeError, match="stray"):
        model.load_state_dict({"0._extra_state": 6, "stray": 1})
    assert model.state_dict() == {"0._extra_state": 5}


def test_a_lazy_module_takes_its_sizes_from_a_state_dict():
    source, lazy = nn.Linear(3, 2), copy.deepcopy(nn.LazyLinear(2))
    lazy.load_state_dict(source.state_dict())
    x = torch.randn(3)
    assert torch.equal(lazy(x), source(x))
    assert repr(lazy) == repr(source) and type(lazy.weight) is nn.Parameter


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))])
def test_a_copy_keeps_ties_and_shares_nothing(duplicate):
    model = nn.Sequential(nn.Linear(2, 2), nn.Linear(2, 2), nn.MultiheadAttention(2, 1)).eval()
    model[1].weight = model[0].weight
    twin = duplicate(model)
    assert values(twin) == values(model) and not twin[0].training
    assert twin[0].weight is twin[1].weight and type(twin[0].weight) is nn.Parameter
    nn.init.zeros_(twin[0].weight)
    assert model[0].weight.any()


def test_a_pickle_names_classes_and_activations_by_their_public_paths():
    content = pickle.dumps(nn.TransformerEncoderLayer(2, 1, 2), protocol=2)
    assert b".nn.functional\nrelu" in content
    assert b".nn.modules.activation\nMultiheadAttention" in content


def test_a_model_is_freed_without_the_collector():
    gc.disable()
    try:
        model = network()
        model.register_forward_hook(lambda *arguments: None)
        model(torch.randn(2, 2)).sum().backward()
        alive = weakref.ref(model)
        del model
        assert alive() is None
    finally:
        gc.enable()


def test_forward_hooks_run_in_order_and_may_replace_values():
    model = nn.Identity()
    model.register_forward_pre_hook(lambda _, args: args[0] + "a")
    model.register_forward_pre_hook(lambda _, args: args[0] + "b", prepend=True)
    model.register_forward_pre_hook(lambda _, a, k: ((), {"input": a[0]}), with_kwargs=True)
    model.register_forward_hook(lambda _, a, k, out: out + "".join(k), with_kwargs=True)
    with every_module.register_module_forward_hook(lambda _, args, out: out + "!"):
        assert model("") == "ba!input"
    with model.register_forward_hook(lambda _, args, out: "replaced"):
        assert model("") == "replaced"
    assert model("") == "bainput"


def test_only_hooks_that_ask_run_after_a_failure():
    model, seen = nn.Linear(2, 2), []
    model.register_forward_hook(lambda *_: seen.append("plain"))
    model.register_forward_hook(lambda _, args, out: seen.append(out), always_call=True)
    with pytest.raises(RuntimeError):
        model(torch.ones(3))
    assert seen == [None]


def test_backward_hooks_see_and_replace_the_gradients_of_a_call():
    class Scale(nn.Module):
        def forward(self, x, factor):
            return x * factor, "label"

    model, seen, x = Scale(), [], torch.ones(1, requires_grad=True)

    def after(module, grad_input, grad_output):
        seen.extend(g if g is None else g.item() for g in (*grad_input, *grad_output))
        return grad_input[0] + 1, None

    model.register_full_backward_pre_hook(lambda _, grad: (grad[0] * 10, None))
    model.register_full_backward_hook(after)
    model(x, 3)[0].backward()
    assert seen == [30, None, 10, None]
    assert x.grad.item() == 31


def test_a_backward_hook_runs_even_if_no_input_needs_a_gradient():
    model, seen = nn.Linear(1, 1), []
    model.register_full_backward_hook(lambda _, grad_input, grad_output: seen.append(grad_input))
    with pytest.warns(UserWarning, match="no input of Linear needs a gradient"):
        model(torch.ones(1)).backward()
    assert seen == [(None,)]


def test_clipping_scales_all_gradients_together_and_only_down():
    a, b, unused = (nn.Parameter(torch.zeros(1)) for _ in range(3))
    a.grad, b.grad = torch.tensor([3.0]), torch.tensor([-4.0])
    assert nn.utils.clip_grad_norm_(iter([a, b, unused]), 10).item() == 5
    assert nn.utils.clip_grad_norm_([a, b], 1).item() == 5
    assert (a.grad.item(), b.grad.item()) == pytest.approx((0.6, -0.8))
    nn.utils.clip_grad_value_(b, 0.5)
    assert b.grad.item() == -0.5
    a.grad[0] = torch.inf
    with pytest.raises(RuntimeError, match="inf"):
        nn.utils.clip_grad_norm_([a, b], 1, error_if_nonfinite=True)
    assert b.grad.item() == -0.5


def test_a_vector_fills_parameters_only_if_it_is_long_enough():
    model = nn.Linear(2, 1)
    nn.utils.vector_to_parameters(torch.arange(3.0), model.parameters())
    with pytest.raises(RuntimeError, match="2 elements"):
        nn.utils.vector_to_parameters(torch.ones(2), model.parameters())
    assert values(model) == {"weight": [[0, 1]], "bias": [2]}


def test_a_parametrization_can_be_copied_assigned_to_and_removed():
    from tensorglass.nn.utils import parametrizations, parametrize

    old_style = nn.utils.weight_norm(nn.Linear(2, 1))
    model = copy.deepcopy(parametrizations.weight_norm(nn.Linear(2, 1)))
    model.load_state_dict(old_style.state_dict())
    assert torch.equal(model.weight, old_style.weight)
    model.weight = torch.tensor([[3.0, 4.0]])
    assert model.parametrizations.weight.original0.item() == 5
    with parametrize.cached():
        assert model.weight is model.weight
    parametrize.remove_parametrizations(model, "weight")
    assert type(model) is nn.Linear and model.weight.tolist() == [[3, 4]]


def test_packing_keeps_lengths_on_the_cpu_under_a_default_device():
    with torch.device("sim:0"):
        packed = nn.utils.rnn.pack_sequence([torch.ones(1, 2), torch.ones(3, 2)], False)
        padded, lengths = nn.utils.rnn.pad_packed_sequence(nn.GRU(2, 4)(packed)[0])
    assert (padded.device.type, lengths.device.type, lengths.tolist()) == ("sim", "cpu", [1, 3])


def test_vendor_switches_keep_their_values_and_probes_say_no():
    with torch.backends.cudnn.flags(enabled=True, deterministic=True):
        assert torch.backends.cudnn.deterministic
    assert not torch.backends.cudnn.deterministic
    probes = torch.backends.cudnn, torch.backends.mps, torch.mps, torch.xpu
    assert not any(module.is_available() for module in probes)
