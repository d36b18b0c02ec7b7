# Activation functions and their gradients. ../README.md explains the fields.

- func: relu(Tensor self) -> Tensor
  doc: Each element, or zero if it is negative.
  variants: function, method
  inplace: relu_
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: threshold_backward(Tensor grad_output, Tensor self, Scalar threshold) -> Tensor
  doc: >
    `grad_output` where `self` is above `threshold`, and zero elsewhere.
  out: threshold_backward.grad_input
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: threshold(Tensor self, Scalar threshold, Scalar value) -> Tensor
  doc: Each element that is above `threshold`, and `value` in place of the others.
  inplace: threshold_
  out: threshold.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: hardtanh(Tensor self, Scalar min_val=-1, Scalar max_val=1) -> Tensor
  doc: Limits each element to a range, and keeps the dtype.
  module: nn
  inplace: hardtanh_
  out: hardtanh.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: hardtanh_backward(Tensor grad_output, Tensor self, Scalar min_val, Scalar max_val) -> Tensor
  doc: The gradient of `hardtanh`.
  module: nn
  out: hardtanh_backward.grad_input
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise

- func: relu6(Tensor self) -> Tensor
  doc: Limits each element to the range from 0 to 6.
  module: nn
  inplace: relu6_
  tags: pointwise

- func: leaky_relu(Tensor self, Scalar negative_slope=0.01) -> Tensor
  doc: Each element, times `negative_slope` if it is negative.
  module: nn
  inplace: leaky_relu_
  out: leaky_relu.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: leaky_relu_backward(Tensor grad_output, Tensor self, Scalar negative_slope, bool self_is_result) -> Tensor
  doc: The gradient of `leaky_relu`.
  module: nn
  out: leaky_relu_backward.grad_input
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise

- func: rrelu(Tensor self, Scalar lower=0.125, Scalar upper=0.33333333333333331, bool training=False, Generator? generator=None) -> Tensor
  doc: >
    `leaky_relu`, with slopes that are drawn from `lower` to `upper` in training, and are halfway
    between otherwise.
  inplace: rrelu_
  tags: nondeterministic_seeded, pointwise

- func: rrelu_with_noise(Tensor self, Tensor(b!) noise, Scalar lower=0.125, Scalar upper=0.33333333333333331, bool training=False, Generator? generator=None) -> Tensor
  doc: The part of `rrelu` that autograd records. In training, it writes the slopes into `noise`.
  module: nn
  inplace: rrelu_with_noise_
  native_inplace: true
  dispatch:
    CompositeExplicitAutograd: rrelu_with_noise
  tags: nondeterministic_seeded

- func: rrelu_with_noise_backward(Tensor grad_output, Tensor self, Tensor noise, Scalar lower, Scalar upper, bool training, bool self_is_result) -> Tensor
  doc: The gradient of `rrelu_with_noise`.
  module: nn
  dispatch:
    CompositeExplicitAutograd: rrelu_with_noise_backward

- func: elu(Tensor self, Scalar alpha=1, Scalar scale=1, Scalar input_scale=1) -> Tensor
  doc: >
    `scale * x` above zero, and `scale * alpha * expm1(input_scale * x)` below.
  module: nn
  inplace: elu_
  out: elu.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: elu_backward(Tensor grad_output, Scalar alpha, Scalar scale, Scalar input_scale, bool is_result, Tensor self_or_result) -> Tensor
  doc: The gradient of `elu`, from its input or its result.
  module: nn
  out: elu_backward.grad_input
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise

- func: celu(Tensor self, Scalar alpha=1.0) -> Tensor
  doc: >
    `x` above zero, and `alpha * expm1(x / alpha)` below.
  inplace: celu_
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: prelu(Tensor self, Tensor weight) -> Tensor
  doc: >
    `leaky_relu` with a learned slope: one in all, or one for each channel.
  variants: function, method

- func: _prelu_kernel(Tensor self, Tensor weight) -> Tensor
  doc: >
    `prelu` with slopes that broadcast.
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise

- func: hardshrink(Tensor self, Scalar lambd=0.5) -> Tensor
  doc: Zeroes the elements that lie within `lambd` of zero.
  variants: function, method
  out: hardshrink.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: softshrink(Tensor self, Scalar lambd=0.5) -> Tensor
  doc: Moves each element towards zero by `lambd`, but not past it.
  module: nn
  out: softshrink.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: selu(Tensor self) -> Tensor
  doc: >
    `elu`, with the constants that keep a layer's mean at 0 and its variance at 1.
  inplace: selu_
  tags: pointwise

- func: gelu(Tensor self, *, str approximate='none') -> Tensor
  doc: Each element times the normal distribution function of it, or the "tanh" estimate of that.
  module: nn
  inplace: gelu_
  out: gelu.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: gelu_backward(Tensor grad_output, Tensor self, *, str approximate='none') -> Tensor
  doc: The gradient of `gelu`.
  module: nn
  out: gelu_backward.grad_input
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: silu(Tensor self) -> Tensor
  doc: >
    `x * sigmoid(x)`.
  module: nn
  inplace: silu_
  out: silu.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: silu_backward(Tensor grad_output, Tensor self) -> Tensor
  doc: The gradient of `silu`.
  module: nn
  out: silu_backward.grad_input
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: mish(Tensor self) -> Tensor
  doc: >
    `x * tanh(softplus(x))`.
  module: nn
  inplace: mish_
  out: mish.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: mish_backward(Tensor grad_output, Tensor self) -> Tensor
  doc: The gradient of `mish`.
  module: nn
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise

- func: softplus(Tensor self, Scalar beta=1, Scalar threshold=20) -> Tensor
  doc: >
    `log1p(exp(beta * x)) / beta`, or `x` where `beta * x` is above `threshold`.
  module: nn
  out: softplus.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: softplus_backward(Tensor grad_output, Tensor self, Scalar beta, Scalar threshold) -> Tensor
  doc: The gradient of `softplus`.
  module: nn
  out: softplus_backward.grad_input
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise

- func: hardsigmoid(Tensor self) -> Tensor
  doc: >
    `x / 6 + 1 / 2`, limited to the range from 0 to 1.
  module: nn
  inplace: hardsigmoid_
  out: hardsigmoid.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: hardsigmoid_backward(Tensor grad_output, Tensor self) -> Tensor
  doc: The gradient of `hardsigmoid`.
  module: nn
  out: hardsigmoid_backward.grad_input
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise

- func: hardswish(Tensor self) -> Tensor
  doc: >
    `x * hardsigmoid(x)`.
  module: nn
  inplace: hardswish_
  out: hardswish.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise

- func: hardswish_backward(Tensor grad_output, Tensor self) -> Tensor
  doc: The gradient of `hardswish`.
  module: nn
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise

- func: log_sigmoid(Tensor self) -> Tensor
  doc: The logarithm of `sigmoid`, computed without overflow.
  module: nn
  out: log_sigmoid.out

- func: log_sigmoid_forward(Tensor self) -> (Tensor output, Tensor buffer)
  doc: The kernel of `log_sigmoid`. The buffer is empty, as the gradient needs none.
  module: nn
  out: log_sigmoid_forward.output
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise

- func: log_sigmoid_backward(Tensor grad_output, Tensor self, Tensor buffer) -> Tensor
  doc: The gradient of `log_sigmoid`.
  module: nn
  out: log_sigmoid_backward.grad_input
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise

- func: glu(Tensor self, int dim=-1) -> Tensor
  doc: The first half of `self` along `dim`, times the sigmoid of the second.
  module: nn
  out: glu.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise

- func: glu_backward(Tensor grad_output, Tensor self, int dim) -> Tensor
  doc: The gradient of `glu`.
  module: nn
  out: glu_backward.grad_input
