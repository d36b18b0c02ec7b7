"""What sweep.py times. A case is a Python expression over the operands that sweep.py makes."""

UNARY = """abs acos asin asinh atan atanh ceil cos cosh erf erfc exp exp2 expm1 floor frac
isfinite isinf isnan log log10 log1p log2 logical_not logit nan_to_num neg positive reciprocal
round rsqrt sigmoid sign signbit sin sinh sqrt square tan tanh trunc bfloat16 bool byte char
double half int long short clone flatten ravel squeeze t unbind diag diagonal tril triu trace
nonzero argwhere argsort sort all any argmax argmin count_nonzero diff max mean median min nansum
norm prod std sum unique var aminmax"""
BINARY = """add atan2 copysign div floor_divide fmax fmin fmod hypot logaddexp logical_and
logical_or logical_xor maximum minimum mul pow remainder sub true_divide xlogy allclose eq equal
ge gt isclose le lt ne expand_as reshape_as view_as matmul mm"""
BITWISE = "bitwise_and bitwise_left_shift bitwise_or bitwise_right_shift bitwise_xor"
ALONG = """all amax amin any argmax argmin cummax cummin cumprod cumsum flip logsumexp max mean
median min prod softmax log_softmax sort std sum var"""
ACTIVATIONS = """elu gelu glu hardsigmoid hardswish hardtanh leaky_relu logsigmoid mish normalize
relu relu6 selu silu softplus"""
LOSSES = """binary_cross_entropy binary_cross_entropy_with_logits cosine_similarity huber_loss
l1_loss mse_loss smooth_l1_loss"""
SPECIAL = """airy_ai bessel_j0 bessel_j1 bessel_y0 bessel_y1 i0e i1 i1e modified_bessel_i0
modified_bessel_k0 modified_bessel_k1 scaled_modified_bessel_k0 spherical_bessel_j0"""
POLYNOMIALS = """chebyshev_polynomial_t chebyshev_polynomial_w hermite_polynomial_h
laguerre_polynomial_l legendre_polynomial_p shifted_chebyshev_polynomial_u"""

# x and y are n by n and lie in (0, 1); z is normal; v is a row; i, j and mask are integers and
# bools like x; rows holds n indices; image is [n / 64, 16, side, side], and gain has a value for
# each of its channels; c and d are complex; photo is bytes [1, 3, n, n], and pixels is the same
# with the channels last.
OTHERS = """\
torch.arange(n * n); torch.empty(n, n); torch.eye(n); torch.full((n, n), 2.0)
torch.linspace(0, 1, n * n); torch.logspace(0, 1, n * n); torch.ones(n, n); torch.zeros_like(x)
torch.rand(n, n); torch.randn(n, n); torch.randint(9, (n, n)); torch.randperm(n * n)
F.dropout(x, 0.3); x.new_ones(n, n); x[0, 0].item(); x.t().contiguous(); x.T; x.mT
x.as_strided((n,), (n + 1,)); torch.atleast_3d(x); torch.broadcast_tensors(x, v); x.chunk(2)
v.expand(n, n); x.movedim(0, 1); x.narrow(0, 1, 2); x.permute(1, 0); x.t().reshape(-1)
x.select(1, 1); x.split(2); x.sum_to_size(1, n); x.tensor_split(2); x.unflatten(0, (2, -1))
x.unfold(1, 2, 2); x.unsqueeze(0); x.view(-1); torch.cat([x, y], 1); torch.stack([x, y], 2)
torch.hstack([x, y]); torch.vstack([x, y]); v.diag_embed(); torch.meshgrid(v, v, indexing="ij")
x.repeat(1, 2); x.repeat_interleave(2, 1); v.repeat_interleave(rows); x.roll(1, 1); x.tile(2)
x[rows]; x[:, rows]; x[mask]; x[1:, ::2]; x.gather(1, i); x.index_add(0, rows, y)
x.index_copy(0, rows, y); x.index_fill(0, rows, 1); x.index_put((rows,), y, accumulate=True)
x.index_select(0, rows); x.index_select(1, rows); x.masked_fill(mask, 0)
x.masked_scatter(mask, y); x.masked_select(mask); x.scatter(1, i, y); x.scatter_add(1, i, y)
x.take(i); x.take_along_dim(i, 1); torch.where(mask, x, y); (x + 1).acosh(); i.bitwise_not()
x.addcdiv(x, y); x.addcmul(x, y); x.clamp(0.2, 0.8); x.clamp_max(0.5); x.clamp_min(0.5)
x.lerp(y, 0.3); 2 - x; 2 / x; 2 % x; 2**x; x**2; x**3; x**0.5; x**1.7; x + v; x * y.t()
i.flatten().bincount(); torch.linalg.vector_norm(x, dim=1); torch.searchsorted(v.sort()[0], x)
torch.std_mean(x, 1); torch.var_mean(x, 0); x.topk(3); x.addmm(x, y); v.addmv(x, v); x.mv(v)
v.dot(v); v.outer(v); torch.einsum("ij,kj->ik", x, y); torch.tensordot(x, y, 1)
image[0].bmm(image[0]); image[0].baddbmm(image[0], image[0]); F.linear(x, y, v)
F.adaptive_avg_pool1d(x, 3); F.adaptive_avg_pool2d(image, 1); F.adaptive_avg_pool2d(image, 3)
F.avg_pool1d(x, 2); F.avg_pool2d(image, 2); F.max_pool1d(x, 2); F.max_pool2d(image, 2)
F.max_pool2d(image, 3, 2, 1); F.batch_norm(image, None, None, training=True)
F.batch_norm(x, v.detach(), v.detach(), v, v); F.group_norm(image, 4)
F.layer_norm(x, (n,), v, v); F.rms_norm(x, (n,), v)
F.conv1d(image[0, None, :, 0], filters[:, :, 0]); F.conv2d(image, filters)
F.conv_transpose2d(image, filters, stride=2); F.cross_entropy(x, rows); F.nll_loss(x, rows)
F.kl_div(x, y, reduction="sum"); F.embedding(rows, x); F.one_hot(rows, n); F.unfold(image, 2)
F.interpolate(image, scale_factor=2); F.interpolate(image, scale_factor=2, mode="bilinear")
F.pad(image, (1, 1, 1, 1)); F.pad(image, (1, 1, 1, 1), "reflect")
F.scaled_dot_product_attention(image, image, image); i + j; i * j; i // (j + 1); i.sum()
i.max(1); i.sort(); i.float(); mask.sum(); mask & mask; x64 + x64; x64.exp(); x64.sum()
x64.softmax(1); x64 @ x64; x.view(-1, 4).sum(1); x.view(-1, 4).softmax(1)
c + d; c * d; c * x; c / d; c.abs(); c.angle(); c.exp(); c.sqrt(); c.log(); c.sum(); c.sum(0)
c.sum(1); c.conj().resolve_conj(); c.conj() * d; torch.complex(x, y); torch.polar(x, y); c.norm()
c.prod(1); c.cumsum(1); c.var(1); c.t().contiguous(); c[rows]; x.cfloat()
x.view(-1, 4) + v[:4]; x.view(-1, 4).argmax(1); x.view(-1, 4)[:, :3] * 2; x.view(-1, 4).sum(0)
x.view(-1, 4) * x.view(-1, 4)[:, :1]; image.permute(0, 2, 3, 1).contiguous()
z.frexp(); z.nextafter(x); z.i0(); torch.special.zeta(x + 1.5, y); torch.gradient(x)
x.nonzero_static(size=n); torch.histogramdd(x.detach().view(-1, 2), 8); x.unsafe_split(2)
torch.t_copy(x); torch.view_copy(x, (-1,)); torch.expand_copy(v, (n, n)); torch.unbind_copy(x)
torch.unfold_copy(x, 1, 2, 2); x.as_strided_scatter(v, (n,), (n + 1,))
F.fractional_max_pool2d(image, 2, output_ratio=(0.7, 0.7)); F.local_response_norm(image, 5)
F.fractional_max_pool3d(image.flatten(0, 1)[None], 2, output_ratio=[0.5] * 3)
F.linear_cross_entropy(x, y, rows); F.interpolate(image[None], scale_factor=2, mode="nearest-exact")
F.interpolate(image, scale_factor=0.6, mode="bilinear", antialias=True)
F.interpolate(image, scale_factor=1.5, mode="bicubic", antialias=True)
F.interpolate(photo, n // 3 + 1, mode="bilinear", antialias=True)
F.interpolate(photo, n // 2, mode="lanczos", antialias=True)
F.interpolate(pixels, n // 3 + 1, mode="bicubic", antialias=True)
F.interpolate(pixels, n // 3 + 1, mode="bilinear")
image.sum((0, 2, 3)); image.mean((2, 3)); image.amax(1); image.argmax(1); image.softmax(1)
image * gain[:, None, None]; image + image; image.flip(3); torch.cat([image, image], 1)
F.prelu(image, gain); F.pixel_shuffle(image, 2); F.instance_norm(image); F.dropout2d(image)
F.adaptive_max_pool2d(image, 7); F.avg_pool2d(image, 3, 1, 1); F.pad(image, [2] * 4, "replicate")
F.batch_norm(image, gain.detach(), gain.detach(), gain, gain); x.detach()[: n // 16].add_(0)
x * 0.5; x * v[:, None]; x > 0.5; x + x64; x.gather(0, i); x.scatter_add(0, i, y); x[rows, rows]
x.flatten().cumsum(0); x.flatten().sort(); x.topk(min(n, 50)); x.kthvalue(2); x[mask[0]]"""
OPERATORS = [
    *(f"x.{name}()" for name in UNARY.split()),
    *(f"x.{name}(y)" for name in BINARY.split()),
    *(f"i.{name}(j)" for name in BITWISE.split()),
    *(f"x.{name}({dim})" for name in ALONG.split() for dim in (0, 1)),
    *(f"F.{name}(z)" for name in ACTIVATIONS.split()),
    *(f"F.{name}(x, y.detach())" for name in LOSSES.split()),
    *(f"torch.special.{name}(x * 8)" for name in SPECIAL.split()),
    *(f"torch.special.{name}(x, 5)" for name in POLYNOMIALS.split()),
    *OTHERS.replace("\n", ";").split(";"),
]

# These bring their own sizes: r(...) is a normal tensor, and last(...) one with its channels last.
SHAPES = {
    "mm 33x47x29": ("r(33, 47), r(47, 29)", "a @ b"),
    "mm 64": ("r(64, 64), r(64, 64)", "a @ b"),
    "mm 257": ("r(257, 257), r(257, 257)", "a @ b"),
    "mm 1024": ("r(1024, 1024), r(1024, 1024)", "a @ b"),
    "mm 700 float64": ("r(700, 700).double(), r(700, 700).double()", "a @ b"),
    "mm tall": ("r(20000, 12), r(12, 20)", "a @ b"),
    "mm deep": ("r(20, 50000), r(50000, 30)", "a @ b"),
    **{
        f"complex {name}": (f"r{a} + 1j * r{a}, r{b} + 1j * r{b}", "a @ b")
        for name, a, b in (
            ("mm 256", (256, 256), (256, 256)),
            ("mv 1024", (1024, 1024), (1024,)),
            ("dot 100000", (100000,), (100000,)),
            ("bmm tiny", (2000, 5, 7), (2000, 7, 6)),
        )
    },
    **{
        f"{call} {side}": (f"r({side}, {side}), r({side}, {side})", f"torch.{call}")
        for call in (
            "linalg.eig(a)",
            "linalg.eigvals(a)",
            "linalg.lu(a)[1]",
            "linalg.ldl_factor(a)",
            "linalg.lstsq(a, b)",
            "linalg.polar(a)",
            "linalg.matrix_sqrth(a @ a.T)",
            "linalg.tensorinv(a, 1)",
            "linalg.householder_product(a, b[0] / 99)",
            "ormqr(a, b[0] / 99, b)",
            "geqrf(a)",
            "triangular_solve(b, a, unitriangular=True)",
        )
        for side in (4, 128)
    },
    **{
        f"{name} {sizes}": (f"r({sizes}) + 1j * r({sizes}), r({sizes})", f"torch.fft.{name}")
        for name in ("fft(a)", "fft(b)", "rfft(b)", "irfft(a)", "fft2(a)", "rfft2(b)")
        for sizes in ("4, 8", "512, 512", "64, 1009", "1, 65536")
    },
    "stft": ("r(160000), r(400)", "torch.stft(a, 400, 160, window=b, return_complex=True)"),
    "istft": ("r(201, 1000) + 1j, r(400).abs() + 1", "torch.istft(a, 400, 160, window=b)"),
    "bmm tiny": ("r(2000, 5, 7), r(2000, 7, 6)", "a @ b"),
    "bmm 128": ("r(48, 128, 64), r(48, 128, 64)", "a @ b.mT"),
    **{
        f"linear {rows} rows": (f"r({rows}, 768), r(3072, 768)", "F.linear(a, b)")
        for rows in (1, 4, 16, 128)
    },
    "linear 64x784": ("r(64, 784), r(128, 784)", "F.linear(a, b)"),
    "row times matrix": ("r(1, 768), r(768, 3072)", "a @ b"),
    **{
        f"conv {name}{order}": (f"{make}{images}, {make}{filters}", f"F.conv2d(a, b, {rest})")
        for order, make in (("", "r"), (", channels last", "last"))
        for name, images, filters, rest in (
            ("3x3", (8, 64, 56, 56), (64, 64, 3, 3), "padding=1"),
            ("3x3 of 7x7", (1, 512, 7, 7), (512, 512, 3, 3), "padding=1"),
            ("3x3 stride 2", (8, 64, 56, 56), (128, 64, 3, 3), "stride=2, padding=1"),
            ("7x7 stride 2", (2, 3, 224, 224), (64, 3, 7, 7), "stride=2, padding=3"),
            ("5x5 of 1 channel", (64, 1, 28, 28), (16, 1, 5, 5), ""),
            ("5x5", (64, 16, 12, 12), (32, 16, 5, 5), ""),
            ("1x1", (8, 256, 28, 28), (64, 256, 1, 1), ""),
            ("to 3 filters", (8, 32, 64, 64), (3, 32, 3, 3), "padding=1"),
            ("grouped", (8, 128, 28, 28), (128, 16, 3, 3), "padding=1, groups=8"),
            ("depthwise", (8, 144, 56, 56), (144, 1, 3, 3), "padding=1, groups=144"),
            ("depthwise of 14x14", (8, 384, 14, 14), (384, 1, 5, 5), "padding=2, groups=384"),
        )
    },
    "conv transposed": (
        "r(16, 128, 8, 8), r(128, 64, 4, 4)",
        "F.conv_transpose2d(a, b, None, 2, 1)",
    ),
    "max pool, channels last": ("last(8, 64, 56, 56), None", "F.max_pool2d(a, 3, 2, 1)"),
    "max pool of 8x8": ("r(64, 32, 8, 8), None", "F.max_pool2d(a, 2)"),
    "batch norm, channels last": (
        "last(8, 64, 56, 56), None",
        "F.batch_norm(a, None, None, training=True)",
    ),
    **{
        f"attention {name}": (f"r{q}, r{k}", f"F.scaled_dot_product_attention(a, b, b, {rest})")
        for name, q, k, rest in (
            ("64 causal", (8, 4, 64, 32), (8, 4, 64, 32), "is_causal=True"),
            ("1024", (1, 4, 1024, 64), (1, 4, 1024, 64), ""),
            ("1024 causal", (1, 4, 1024, 64), (1, 4, 1024, 64), "is_causal=True"),
            ("of one query", (1, 12, 1, 64), (1, 12, 500, 64), ""),
        )
    },
}
