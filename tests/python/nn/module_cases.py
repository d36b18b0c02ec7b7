"""Modules to hold to PyTorch: their printing, first weights, results, gradients and errors.

A case is an expression for a module and one for its arguments. Run this file with PyTorch to record
what that gives in `module_cases.json`.
"""

import json
import warnings
from pathlib import Path

RECORD = Path(__file__).with_suffix(".json")

MATRIX, SIGNAL, IMAGE, VOLUME = "x(3, 4)", "x(2, 4, 6)", "x(2, 4, 5, 6)", "x(2, 4, 3, 3, 3)"
STEPS = "x(5, 3, 4)"
PAIR, CLASSES = "x(3, 4), x(3, 4)", "x(3, 4), ints(4, 3)"
PACKED = "rnn.pack_padded_sequence(x(5, 3, 4), [2, 5, 3], enforce_sorted=False)"
CAUSAL = "Transformer.generate_square_subsequent_mask(5)"
PADDING = "torch.arange(5) >= torch.tensor([[5], [3], [4]])"
ENCODER = "TransformerEncoderLayer(4, 2, 8, {})"

# For each input, the modules that are given it, with semicolons between them.
_MODULES = {
    MATRIX: """Linear(4, 2); Linear(4, 2, bias=False); Identity(3); LazyLinear(2); Linear(5, 2)
        ReLU(); ReLU6(); SELU(); SiLU(); Mish(); Hardsigmoid(); Hardswish(); Sigmoid(); Tanh()
        LogSigmoid(); Softsign(); Tanhshrink(); LeakyReLU(0.2); ELU(0.5); CELU(2.0); GELU(); GLU()
        GELU('tanh'); Threshold(0.1, 2); Hardtanh(-0.5, 0.2); Hardtanh(1, 0); Softplus(2, 1)
        Hardshrink(); Softshrink(0.2); Softmax(1); Softmin(0); LogSoftmax(dim=-1); PReLU(4, 0.1)
        Sequential(Linear(4, 3), ReLU(True), Dropout(0.3), LeakyReLU(inplace=True))
        Dropout(0.3).eval(); Dropout(2); AlphaDropout(0.3); Unflatten(1, (2, 2)); BatchNorm1d(4)
        BatchNorm2d(4); LayerNorm(4); LayerNorm([3, 4], bias=False); LayerNorm(4, 0.1, False)
        RMSNorm(4); RMSNorm(4, 0.1, False); RNNCell(4, 2); RNNCell(4, 2, False, 'relu')
        GRUCell(4, 2); LSTMCell(4, 2); LSTM(4, 2, 2); GRU(4, 2, batch_first=True); GRU(3, 2)
        LSTM(4, 2, proj_size=2); GRU(4, 3, proj_size=1); RNN(4, 0); RNN(4, 2, 1, 'gelu')
        Module(); ModuleList([ReLU()]); DataParallel(Linear(4, 2)); Conv2d(4, 2, 1)
        utils.weight_norm(Linear(4, 2)); utils.weight_norm(Linear(4, 2), dim=None)
        utils.remove_weight_norm(utils.weight_norm(Linear(4, 2), dim=1))
        utils.spectral_norm(Linear(4, 3), n_power_iterations=2)
        utils.remove_spectral_norm(utils.spectral_norm(Linear(4, 3)))
        parametrizations.weight_norm(Linear(4, 2)); parametrizations.spectral_norm(Linear(4, 3))
        parametrize.register_parametrization(Linear(4, 2), 'weight', Softplus())
        parametrize.register_parametrization(Linear(4, 2), 'weight', Flatten(0))""",
    SIGNAL: """Conv1d(4, 2, 3); Conv1d(4, 2, 2, padding='same', dilation=3); LazyConv1d(2, 3)
        Conv1d(4, 2, 4, padding='same', padding_mode='circular'); Conv1d(4, 3, 1, groups=2)
        Conv1d(4, 2, 3, 2, 'same'); Conv1d(4, 2, 1, padding_mode='edge'); Dropout1d(0.5)
        ConvTranspose1d(4, 6, 3, 2, 1, 1, groups=2); BatchNorm1d(4, momentum=None); Flatten()
        InstanceNorm1d(4); InstanceNorm1d(3, affine=True); InstanceNorm2d(2, affine=True)
        MaxPool1d(2); MaxPool1d(3, 2, 1, return_indices=True); AvgPool1d(4, ceil_mode=True)
        AdaptiveAvgPool1d(4); AdaptiveMaxPool1d(4, True); LPPool1d(2, 3); ZeroPad1d((1, 2))
        ConstantPad1d(1, 2.5); ReflectionPad1d(2); ReplicationPad1d(1); CircularPad1d((2, 0))
        Upsample(9, mode='linear'); Fold((3, 4), 2); LocalResponseNorm(3, 0.5)""",
    IMAGE: """Conv2d(4, 2, 3); Conv2d(4, 4, (3, 2), 2, 1, 2, 2, False); LazyConv2d(2, 3)
        Conv2d(4, 2, 3, padding=(1, 2), padding_mode='reflect'); LazyConvTranspose2d(2, 3)
        ConvTranspose2d(4, 2, 3, 2, 1, (1, 0), dilation=2); ConvTranspose2d(4, 2, 1, bias=False)
        ConvTranspose2d(4, 2, 1, padding_mode='reflect'); BatchNorm2d(4, 0.1, 0.3)
        BatchNorm2d(4).eval(); BatchNorm2d(4, affine=False); BatchNorm2d(4, bias=False)
        BatchNorm2d(4, track_running_stats=False).eval(); LazyBatchNorm2d(); GroupNorm(2, 4)
        GroupNorm(3, 4); InstanceNorm2d(4, affine=True, track_running_stats=True)
        InstanceNorm2d(4, track_running_stats=True).eval(); LocalResponseNorm(2, 0.5, 0.6, 2)
        MaxPool2d(2); MaxPool2d((3, 2), 1, 1, 2, ceil_mode=True); AvgPool2d(3, 2, 1, False, False)
        AvgPool2d(2, divisor_override=3); AdaptiveAvgPool2d((2, None)); AdaptiveMaxPool2d(1)
        AdaptiveMaxPool2d((3, 4), True); AdaptiveMaxPool2d((7, None)); LPPool2d(2, (2, 3), 1)
        ZeroPad2d(1); ConstantPad2d((1, 0, 2, -1), 3.0); ReflectionPad2d(2); ReplicationPad2d(1)
        CircularPad2d(1); Upsample(scale_factor=2); Upsample((3, 4), mode='bilinear'); Softmax2d()
        UpsamplingNearest2d(7); UpsamplingBilinear2d(scale_factor=(2, 1.5)); Unfold(2, stride=2)
        PixelShuffle(2); Sequential(PixelShuffle(2), PixelUnshuffle(2)); ChannelShuffle(2)
        Dropout2d(0.5); FeatureAlphaDropout(0.5); Dropout3d(0.5); Flatten(0, 1)
        utils.spectral_norm(ConvTranspose2d(4, 2, 2)); utils.weight_norm(Conv2d(4, 2, 2))""",
    VOLUME: """BatchNorm3d(4); InstanceNorm3d(4); Dropout3d(0.5); ZeroPad3d(1); ReflectionPad3d(1)
        ReplicationPad3d(1); CircularPad3d(1); ConstantPad3d(1, 1.0); LSTM(3, 2); GRUCell(3, 2)""",
    "x(2, 4, 2, 2), output_size=(4, 3)": "ConvTranspose2d(4, 2, 3, 2, 1); ConvTranspose2d(4, 2, 1)",
    "*F.max_pool2d(x(1, 2, 5, 4), 2, return_indices=True), (5, 4)": "MaxUnpool2d(2)",
    "*F.max_pool1d(x(2, 6), 2, return_indices=True)": "MaxUnpool1d(2)",
    "ints(5, 2, 3)": """Embedding(5, 3); Embedding(5, 3, -1, 1.0, 1.0, True); Embedding(5, 3, 5)
        Embedding.from_pretrained(torch.rand(5, 2), False, 0); Embedding(2, 3)""",
    PAIR: """L1Loss(); MSELoss(reduction='sum'); MSELoss(reduce=False); SmoothL1Loss(beta=0.5)
        HuberLoss('none', 0.3); MSELoss(reduction='most'); CosineSimilarity(); PairwiseDistance(1)
        Bilinear(4, 4, 2); GRUCell(4, 4); RNNCell(4, 4); GRU(4, 4, 3)""",
    CLASSES: """CrossEntropyLoss(); CrossEntropyLoss(torch.rand(4), label_smoothing=0.1)
        CrossEntropyLoss(ignore_index=1, reduction='none'); NLLLoss(torch.rand(4))""",
    "x(3, 4).sigmoid(), torch.rand(3, 4)": """BCELoss(torch.rand(4)); BCEWithLogitsLoss()
        BCEWithLogitsLoss(pos_weight=torch.rand(4)); KLDivLoss(reduction='batchmean')
        KLDivLoss(reduction='sum', log_target=True); MultiLabelSoftMarginLoss(torch.rand(4))""",
    "x(3, 4).exp(), ints(5, 3, 4)": "PoissonNLLLoss(); PoissonNLLLoss(False, True)",
    "x(3, 4), x(3, 4), x(3).exp()": "GaussianNLLLoss(full=True, eps=0.9)",
    "x(6), x(6), signs(6)": "MarginRankingLoss(0.5)",
    "x(6), signs(6)": "HingeEmbeddingLoss(0.5); SoftMarginLoss(reduction='none')",
    "x(6, 3), x(6, 3), signs(6)": "CosineEmbeddingLoss(0.1); MarginRankingLoss()",
    "x(6, 3), x(6, 3), x(6, 3)": """TripletMarginLoss(); TripletMarginLoss(0.5, 1, swap=True)
        TripletMarginWithDistanceLoss(distance_function=CosineSimilarity())""",
    STEPS: """RNN(4, 2); RNN(4, 2, 2, 'relu', False); GRU(4, 2, 2, dropout=0.3, bidirectional=True)
        LSTM(4, 3, 2, batch_first=True, bidirectional=True, proj_size=2); LSTM(4, 2, bias=False)""",
    f"{STEPS}, (x(2, 3, 2), x(2, 3, 2))": "LSTM(4, 2, 2); LSTM(4, 2); LSTM(4, 3, 2)",
    "x(4), (x(2), x(2))": "LSTMCell(4, 2)",
    PACKED: "LSTM(4, 2, 2, bidirectional=True); RNN(4, 2)",
    f"{PACKED}, x(2, 3, 2)": "GRU(4, 2, bidirectional=True)",
    f"*[{STEPS}] * 3": """MultiheadAttention(4, 2); MultiheadAttention(4, 2, 0.3, batch_first=True)
        MultiheadAttention(4, 1, bias=False, add_bias_kv=True, add_zero_attn=True)
        MultiheadAttention(4, 3); MultiheadAttention(0, 1)""",
    "x(2, 4), x(5, 3), x(5, 2), average_attn_weights=False": (
        "MultiheadAttention(4, 2, kdim=3, vdim=2)"
    ),
    f"*[{STEPS}] * 3, {PADDING}, False, {CAUSAL} < 0": "MultiheadAttention(4, 2)",
    f"{STEPS}, {CAUSAL}": f"""{ENCODER.format("0.2")}; {ENCODER.format("0, 'swish'")}
        {ENCODER.format("0, 'gelu', norm_first=True, bias=False")}
        TransformerEncoder({ENCODER.format("0.1, GELU()")}, 2, LayerNorm(4))""",
    f"x(3, 5, 4), src_key_padding_mask={PADDING}": ENCODER.format("0, batch_first=True"),
    f"{STEPS}, x(2, 3, 4), {CAUSAL}": """TransformerDecoderLayer(4, 2, 8, norm_first=True)
        TransformerDecoder(TransformerDecoderLayer(4, 2, 8), 2); Transformer(4, 2, 1, 1, 8)""",
    f"{STEPS}, {STEPS}, tgt_mask={CAUSAL}, memory_key_padding_mask={PADDING}": (
        "Transformer(4, 2, 2, 1, 8); Transformer(6, 2, 1, 1, 8)"
    ),
}
CASES = [
    f"{module.strip()} <- {arguments}"
    for arguments, modules in _MODULES.items()
    for module in modules.replace("\n", ";").split(";")
]

# Expressions for tensors or for things to print.
EXPRESSIONS = [
    *(
        f"init.{fill.strip()}".replace("W", "torch.empty(6, 4, 3)").replace(
            "M", "torch.empty(5, 3)"
        )
        for fill in """uniform_(W, -1, 2); normal_(W, 1, 2); constant_(W, 3); eye_(M); eye_(W)
        dirac_(W); dirac_(W, 2); dirac_(W, 4); xavier_uniform_(W, 2); xavier_normal_(W)
        kaiming_uniform_(W, 0.2); kaiming_normal_(W, 0, 'fan_out', 'relu'); orthogonal_(W)
        kaiming_normal_(W, 0, 'fan'); kaiming_normal_(W[0, 0]); orthogonal_(M, 2); sparse_(M, 0.3)
        trunc_normal_(W); trunc_normal_(W, 0, 0.02, -0.02, 0.02); trunc_normal_(W, 1, 2, 3, 5)
        trunc_normal_(W, 0, 1, -0.38, 0.38); trunc_normal_(W, 0, 1, -0.39, 0.39)
        calculate_gain('tanh'); calculate_gain('leaky_relu'); calculate_gain('gelu')
        normal_(M, generator=torch.Generator().manual_seed(5))""".replace("\n", ";").split(";")
    ),
    "F.gumbel_softmax(x(3, 4), 0.5)",
    "F.gumbel_softmax(x(3, 4), hard=True)",
    PACKED,
    f"rnn.pad_packed_sequence({PACKED}, True, -1, 6)",
    f"rnn.pad_packed_sequence({PACKED}, total_length=4)",
    "rnn.pack_padded_sequence(x(5, 2), [2, 5])",
    "rnn.unpack_sequence(rnn.pack_sequence([x(1, 2), x(3, 2), x(3, 2)], False))",
    "rnn.pad_sequence([x(1, 2), x(3, 2)], True, 7, 'left')",
    "utils.get_total_norm([x(3), x(2, 2)], 'inf')",
    "utils.parameters_to_vector(Linear(3, 2).parameters())",
    "ModuleList([ReLU(), ReLU(), Sequential(Tanh()), Sequential(Tanh()), ReLU()])",
    "ModuleList([ReLU(), Tanh(), GELU()])[1:] + ModuleList([ELU()])",
    "ModuleList([ReLU()])[1]",
    "ModuleList([3])",
    "ModuleDict({'b': ReLU(), 'a': ModuleList(), 'c': None})",
    "ModuleDict({'a.b': ReLU()})",
    "ModuleDict({'keys': ReLU()})",
    "Sequential(OrderedDict(a=ReLU(), b=Tanh(), c=ELU()))[1:]",
    "Sequential(ReLU(), Tanh()).insert(1, ELU()).append(GELU()) + 2 * Sequential(SELU())",
    "Sequential([ReLU()])",
    "ParameterList([torch.ones(2, 3), 3, Parameter(torch.ones(1).double())])",
    "ParameterDict({'b': torch.ones(2, 3), 'a': 3})",
    "Sequential(LazyLinear(3), LazyConv2d(2, 1), LazyBatchNorm1d()).double()",
    "LazyLinear(3).weight + 1",
    "repr(Parameter(torch.ones(2)))",
    "repr(Parameter(torch.arange(2), requires_grad=False))",
    "repr(Parameter(torch.ones(1)) * 2)",
    "repr(Linear(1, 1).load_state_dict({'weight': torch.ones(1, 1), 'w': 1}, strict=False))",
    "repr(Sequential(BatchNorm1d(2)).state_dict()._metadata['0'])",
    "Linear(1, 1).to(torch.int32)",
    "Linear(1, 1).train('yes')",
]


def _digest(torch, value):
    """Tensors as their sizes and two sums, the second of which depends on the order."""
    if isinstance(value, torch.Tensor):
        flat = value.detach().double().flatten()
        sums = flat.abs().sum(), flat @ torch.arange(len(flat)).double().cos()
        return [f"{value.dtype}{list(value.shape)}", *(float(f"{s:.6g}") for s in sums)]
    if isinstance(value, (tuple, list)):
        return [part for item in value for part in _digest(torch, item)]
    return [value if isinstance(value, (str, float)) else repr(value)]


def _tensors_in(torch, value):
    if isinstance(value, (tuple, list)):
        return [tensor for item in value for tensor in _tensors_in(torch, item)]
    return [value] if isinstance(value, torch.Tensor) and value.requires_grad else []


def observe(torch, case):
    """A flat list of all that can be seen of a case, or the type of its error."""
    from collections import OrderedDict

    inputs = []

    def x(*sizes):
        inputs.append(torch.randn(sizes, requires_grad=True))
        return inputs[-1]

    nn = torch.nn
    names = {
        **vars(nn),
        **{name: getattr(nn.utils, name) for name in ("rnn", "parametrize", "parametrizations")},
        "torch": torch,
        "F": nn.functional,
        "OrderedDict": OrderedDict,
        "x": x,
        "ints": lambda bound, *sizes: torch.randint(bound, sizes),
        "signs": lambda *sizes: torch.randint(2, sizes) * 2.0 - 1,
    }
    source, _, arguments = case.partition(" <- ")
    torch.manual_seed(0)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            module = eval(source, names)
            if not arguments:
                return _digest(torch, module)
            result = eval(f"module({arguments})", {**names, "module": module})
    except Exception as error:
        return [f"raises {type(error).__name__}"]
    for output in _tensors_in(torch, result):
        output.backward(torch.rand(output.shape), retain_graph=True)
    gradients = [tensor.grad for tensor in (*inputs, *module.parameters())]
    state = module.state_dict()
    return _digest(torch, [module, " ".join(state), list(state.values()), result, gradients])


if __name__ == "__main__":
    import torch

    lines = (f"{json.dumps(c)}: {json.dumps(observe(torch, c))}" for c in CASES + EXPRESSIONS)
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
