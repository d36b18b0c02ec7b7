# The derivative of each operator that is not a composite. From an entry, codegen/ writes a backward
# node and the kernel that records it. The in-place form of an operator shares its entry.
#
#   name       The operator.
#   <input>    A C++ expression for the gradient of that tensor argument. A key such as `a, b` takes
#              an expression that returns a tuple, and that may read the bool array `wanted`.
#   outputs    Of several results, those that gradients flow from.
#   node       The node's name. By default it is the operator's, then "Backward", then a count of
#              the earlier overloads in this file, which is how PyTorch's names come about.
#   inplace_node
#              The node's name when the in-place form makes it, where that differs.
#
# An expression may use `grad` (or `grads`, for several results), the arguments, `result` (or the
# results' names), and the functions of formulas/Formulas.h. Whatever it names is saved on the node.
# `x.sizes()`, `x.strides()`, `x.dim()`, `x.numel()`, `x.scalar_type()`, `x.options()`,
# `geometry_of(x)` and `sizes_of(list)` save only that fact, and not the tensor. The engine undoes
# broadcasting and promotion, so a formula need not.
#
# An operator that is listed under `no_gradient` gives results that need none. One that is not in
# this file gets a node that fails if backward reaches it.

- no_gradient: >
    empty_like, zeros_like, ones_like, full_like, new_empty, new_zeros, new_ones, new_full,
    new_empty_strided,
    rand_like, randn_like, randint_like, randint_like.low_dtype, uniform_, normal_, random_,
    random_.from, random_.to, zero_, resize_, detach, view.dtype, nonzero, signbit, isnan, isinf,
    bitwise_not, bitwise_and.Tensor, bitwise_and.Scalar, bitwise_or.Tensor, bitwise_or.Scalar,
    bitwise_xor.Tensor, bitwise_xor.Scalar, bitwise_left_shift.Tensor,
    bitwise_left_shift.Tensor_Scalar, bitwise_right_shift.Tensor, bitwise_right_shift.Tensor_Scalar,
    logical_not, logical_and, logical_or, logical_xor, eq.Tensor, eq.Scalar, ne.Tensor, ne.Scalar,
    lt.Tensor, lt.Scalar, le.Tensor, le.Scalar, gt.Tensor, gt.Scalar, ge.Tensor, ge.Scalar,
    argmax, argmin, all, all.dim, all.dims, any, any.dim, any.dims

- no_gradient: >
    linspace.Tensor_Tensor, linspace.Tensor_Scalar, linspace.Scalar_Tensor, logspace.Tensor_Tensor,
    logspace.Tensor_Scalar, logspace.Scalar_Tensor, exponential_, bernoulli_.float,
    bernoulli_.Tensor, bernoulli.p, multinomial, count_nonzero, count_nonzero.dim_IntList,
    repeat_interleave.Tensor, searchsorted.Tensor, searchsorted.Scalar, bucketize.Tensor,
    bitwise_and.Scalar_Tensor, bitwise_or.Scalar_Tensor, bitwise_xor.Scalar_Tensor,
    bitwise_left_shift.Scalar_Tensor, bitwise_right_shift.Scalar_Tensor

- no_gradient: >
    _amp_update_scale_, log_normal_, cauchy_, geometric_, isin.Tensor_Tensor

# Random numbers: a draw counts as a constant

- name: bernoulli
  self: zeros_like(grad)

- name: normal.Tensor_float
  node: NormalBackward1
  mean: zeros_like(grad)

- name: normal.float_Tensor
  node: NormalBackward2
  std: zeros_like(grad)

- name: normal.Tensor_Tensor
  node: NormalBackward3
  mean: zeros_like(grad)
  std: zeros_like(grad)

- name: poisson
  self: zeros_like(grad)

- name: binomial
  count: zeros_like(grad)
  prob: zeros_like(grad)

# But this one keeps its quantile, and so moves with its distribution.
- name: _standard_gamma
  self: grad * _standard_gamma_grad(self, result)

# Copies

- name: copy_
  node: torch::autograd::CopyBackwards
  self: zeros_like(grad)
  src: grad

- name: fill.Scalar
  self: zeros_like(grad)

- name: fill.Tensor
  self: zeros_like(grad)
  value: grad.sum()

- name: fill_.Scalar
  self: zeros_like(grad)

- name: fill_.Tensor
  self: zeros_like(grad)
  value: grad

- name: clone
  self: grad

- name: _pin_memory
  self: grad

- name: _to_copy
  self: grad.to(self.options())

# Views

- name: alias
  self: grad

- name: as_strided
  self: as_strided_gradient(grad, geometry_of(self), size, stride, storage_offset)

- name: view
  self: grad.reshape(self.sizes())

- name: _unsafe_view
  self: grad.reshape(self.sizes())

- name: _reshape_alias
  self: grad.reshape(self.sizes())

- name: expand
  self: grad.sum_to_size(self.sizes())

- name: permute
  self: grad.permute(inverse_permutation(dims))

- name: transpose.int
  inplace_node: TransposeBackward1
  self: grad.transpose(dim0, dim1)

- name: t
  inplace_node: TBackward1
  self: grad.t()

- name: squeeze
  inplace_node: SqueezeBackward3
  self: grad.view(self.sizes())

- name: squeeze.dim
  inplace_node: SqueezeBackward4
  self: grad.view(self.sizes())

- name: squeeze.dims
  inplace_node: SqueezeBackward5
  self: grad.view(self.sizes())

- name: unsqueeze
  inplace_node: UnsqueezeBackward1
  self: grad.squeeze(dim)

- name: select.int
  self: select_backward(grad, self.sizes(), dim, index)

- name: slice.Tensor
  self: slice_backward(grad, self.sizes(), dim, start.value_or(0), end.value_or(INT64_MAX), step)

- name: diagonal
  self: diagonal_backward(grad, self.sizes(), offset, dim1, dim2)

- name: unfold
  self: unfold_backward(grad, self.sizes(), dimension, size, step)

- name: split.Tensor
  self: cat(materialized(grads, *this), dim)

- name: split_with_sizes
  self: cat(materialized(grads, *this), dim)

- name: unbind.int
  self: stack(materialized(grads, *this), dim)

- name: select_backward
  grad_output: grad.select(dim, index)

- name: slice_backward
  grad_output: grad.slice(dim, start, end, step)

- name: diagonal_backward
  grad_output: grad.diagonal(offset, dim1, dim2)

- name: unfold_backward
  grad_in: grad.unfold(dim, size, step)

# Joining

- name: cat
  tensors: cat_gradients(grad, sizes_of(tensors), dim)

- name: stack
  tensors: grad.unbind(dim)

# Rearranging

- name: flip
  self: grad.flip(dims)

- name: roll
  self: grad.roll(negated(shifts), dims)

- name: repeat
  self: repeat_gradient(grad, self.sizes(), repeats)

- name: tril
  self: grad.tril(diagonal)

- name: triu
  self: grad.triu(diagonal)

- name: diag_embed
  self: grad.diagonal(offset, dim1, dim2)

- name: diagonal_copy
  node: DiagonalBackward0_copy
  self: diagonal_backward(grad, self.sizes(), offset, dim1, dim2)

- name: constant_pad_nd
  self: constant_pad_nd(grad, negated(pad))

- name: rot90
  self: grad.rot90(-(k % 4), dims)

# Indexing

- name: index.Tensor
  self: grad.new_zeros(self.sizes()).index_put_(indices, grad, true)

- name: index_put
  self: >
    accumulate ? grad : grad.index_put(indices, grad.new_zeros({}))
  values: with_rank_at_least(grad.index(indices), values.dim())

- name: index_select
  self: grad.new_zeros(self.sizes()).index_add_(dim, index, grad)

- name: index_add
  self: grad
  source: scaled(grad.index_select(dim, index).reshape(source.sizes()), alpha)

- name: index_copy
  self: grad.index_fill(dim, index, 0)
  source: grad.index_select(dim, index).reshape(source.sizes())

- name: index_fill.int_Scalar
  self: grad.index_fill(dim, index, 0)

- name: index_fill.int_Tensor
  self: grad.index_fill(dim, index, 0)
  value: only_where(zeros_like(grad, kBool).index_fill_(dim, index, true), grad).sum()

- name: take
  self: grad.new_zeros(self.numel()).index_put_({index}, grad, true).view(self.sizes())

- name: gather
  self: grad.new_zeros(self.sizes()).scatter_add_(dim, index, grad)

- name: scatter.src
  self: grad.scatter(dim, index, 0)
  src: scattered_gradient(grad, dim, index, src.sizes())

- name: scatter.value
  self: grad.scatter(dim, index, 0)

- name: scatter_add
  self: grad
  src: scattered_gradient(grad, dim, index, src.sizes())

- name: masked_fill.Scalar
  self: grad.masked_fill(mask, 0)

- name: masked_fill.Tensor
  self: grad.masked_fill(mask, 0)
  value: only_where(mask, grad)

- name: masked_select
  self: selected_gradient(grad, self.sizes(), mask)

- name: masked_scatter
  self: grad.masked_fill(mask, 0)
  source: masked_source_gradient(grad, mask, source.sizes())

- name: where.self
  self: where(condition, grad, 0)
  other: where(condition, 0, grad)

- name: scatter_reduce.two
  self, src: scatter_reduce_gradients(grad, self, dim, index, src, result, reduce, include_self)

- name: index_reduce
  self, source: index_reduce_gradients(grad, self, dim, index, source, result, reduce, include_self)

# Pointwise, of one tensor

- name: abs
  self: grad * self.sign()

- name: neg
  self: -grad

- name: sign
  self: zeros_like(grad)

- name: sgn
  self: zeros_like(grad)

- name: reciprocal
  self: -(grad * result.square())

- name: sqrt
  self: grad / (result * 2)

- name: rsqrt
  self: grad * result.pow(3) * -0.5

- name: exp
  self: grad * result

- name: exp2
  self: grad * (result * std::numbers::ln2)

- name: expm1
  self: grad * (1 + result)

- name: log
  self: grad / self

- name: log2
  self: grad / (self * std::numbers::ln2)

- name: log10
  self: grad / (self * std::numbers::ln10)

- name: log1p
  node: Log1PBackward0
  self: grad / (1 + self)

- name: sin
  self: grad * cos(self)

- name: cos
  self: grad * -sin(self)

- name: tan
  self: grad * (result.square() + 1)

- name: asin
  self: grad / sqrt(1 - self.square())

- name: acos
  self: -grad / sqrt(1 - self.square())

- name: atan
  self: grad / (1 + self.square())

- name: sinh
  self: grad * cosh(self)

- name: cosh
  self: grad * sinh(self)

- name: tanh
  self: tanh_backward(grad, result)

- name: asinh
  self: grad / sqrt(self.square() + 1)

- name: acosh
  self: grad / sqrt(self.square() - 1)

- name: atanh
  self: grad / (1 - self.square())

- name: erf
  self: grad * exp(-self.square()) * (2 * std::numbers::inv_sqrtpi)

- name: erfc
  self: grad * exp(-self.square()) * (-2 * std::numbers::inv_sqrtpi)

- name: sigmoid
  self: sigmoid_backward(grad, result)

- name: logit
  self: logit_gradient(grad, self, eps)

- name: floor
  self: zeros_like(grad)

- name: ceil
  self: zeros_like(grad)

- name: trunc
  self: zeros_like(grad)

- name: round
  self: zeros_like(grad)

- name: round.decimals
  self: zeros_like(grad)

- name: nan_to_num
  self: only_where(self.isfinite(), grad)

- name: frac
  self: grad

- name: erfinv
  self: grad * result.square().exp() * (0.5 / std::numbers::inv_sqrtpi)

- name: lgamma
  self: grad * self.digamma()

- name: digamma
  self: grad * self.polygamma(1)

- name: polygamma
  self: grad * self.polygamma(n + 1)

- name: sinc
  self: grad * sinc_slope(self)

- name: deg2rad
  node: Deg2RadBackward0
  self: grad.deg2rad()

- name: rad2deg
  node: Rad2DegBackward0
  self: grad.rad2deg()

# Pointwise, of several

- name: add.Tensor
  self: grad
  other: scaled(grad, alpha)

- name: add.Scalar
  self: grad

- name: sub.Tensor
  self: grad
  other: scaled(-grad, alpha)

- name: sub.Scalar
  self: grad

- name: rsub.Tensor
  self: scaled(-grad, alpha)
  other: grad

- name: rsub.Scalar
  self: scaled(-grad, alpha)

- name: mul.Tensor
  self: grad * other
  other: grad * self

- name: mul.Scalar
  self: grad * other

- name: div.Tensor
  self: grad / other
  other: -grad * (self / other / other)

- name: div.Scalar
  self: grad / other

- name: div.Tensor_mode
  self: >
    rounding_mode ? zeros_like(grad) : grad / other
  other: >
    rounding_mode ? zeros_like(grad) : -grad * (self / other / other)

- name: div.Scalar_mode
  self: >
    rounding_mode ? zeros_like(grad) : grad / other

- name: remainder.Scalar
  self: grad

- name: remainder.Tensor
  self: grad
  other: -grad * self.div(other, "floor")

- name: remainder.Scalar_Tensor
  other: -grad * at::detail::wrapped_scalar_tensor(self).div(other, "floor")

- name: fmod.Scalar
  self: grad

- name: fmod.Tensor
  self: grad
  other: -grad * self.div(other, "trunc")

- name: pow.Tensor_Scalar
  self: base_gradient(grad, self, exponent)

- name: pow.Tensor_Tensor
  self: base_gradient(grad, self, exponent)
  exponent: exponent_gradient(grad, self, exponent, result)

- name: pow.Scalar
  exponent: exponent_gradient(grad, grad.new_full({}, self), exponent, result)

- name: maximum
  self: winner_gradient(grad, self, other, self < other)
  other: winner_gradient(grad, self, other, other < self)

- name: minimum
  self: winner_gradient(grad, self, other, self > other)
  other: winner_gradient(grad, self, other, other > self)

- name: clamp.Tensor
  self: clamped_gradient(grad, self, min, max)
  min: lower_bound_gradient(grad, self, min, max)
  max: upper_bound_gradient(grad, self, min, max)

- name: clamp
  self: clamp_gradient(grad, self, min, max)

- name: clamp_min
  self: only_where(self > min, grad)

- name: clamp_max
  self: only_where(self < max, grad)

- name: clamp_min.Tensor
  self: winner_gradient(grad, self, min, self < min)
  min: winner_gradient(grad, self, min, min < self)

- name: clamp_max.Tensor
  self: winner_gradient(grad, self, max, self > max)
  max: winner_gradient(grad, self, max, max > self)

- name: fmax
  self: winner_gradient(grad, self, other, self < other)
  other: winner_gradient(grad, self, other, other < self)

- name: fmin
  self: winner_gradient(grad, self, other, self > other)
  other: winner_gradient(grad, self, other, other > self)

- name: atan2
  self: quotient_or_zero(grad * other, self * self + other * other)
  other: quotient_or_zero(-grad * self, self * self + other * other)

- name: hypot
  self: grad * (self / result)
  other: grad * (other / result)

- name: copysign.Tensor
  self: grad * (self.sign() * result.sign())
  other: zeros_like(grad)

- name: copysign.Scalar
  self: grad * (self.sign() * result.sign())

- name: logaddexp
  self: grad * sigmoid(self - other)
  other: grad * sigmoid(other - self)

- name: xlogy.Tensor
  self: only_where((self != 0) | ~(other <= 0), xlogy(grad, other))
  other: grad * self / other

- name: xlogy.Scalar_Self
  other: grad * self / other

- name: xlogy.Scalar_Other
  self: >
    other.toDouble() <= 0 ? only_where(self != 0, xlogy(grad, other)) : xlogy(grad, other)

- name: lerp.Scalar
  self: grad * (1 - weight.toDouble())
  end: grad * weight

- name: lerp.Tensor
  self: grad * (1 - weight)
  end: grad * weight
  weight: grad * (end - self)

- name: addcmul
  self: grad
  tensor1: scaled(grad * tensor2, value)
  tensor2: scaled(grad * tensor1, value)

- name: addcdiv
  self: grad
  tensor1: scaled(grad / tensor2, value)
  tensor2: scaled(-grad * (tensor1 / tensor2 / tensor2), value)

# Reductions

- name: sum
  self: grad.expand(self.sizes())

- name: sum.dim_IntList
  self: spread(grad, self.sizes(), dim, keepdim)

- name: mean
  self: grad.expand(self.sizes()) / self.numel()

- name: mean.dim
  self: spread(grad, self.sizes(), dim, keepdim) / reduced_count(self.sizes(), dim)

- name: max.dim
  outputs: values
  self: to_picked(grad, self.sizes(), dim, indices, keepdim)

- name: max
  self: shared_among_ties(grad, self, result, {}, false)

- name: min.dim
  outputs: values
  self: to_picked(grad, self.sizes(), dim, indices, keepdim)

- name: min
  self: shared_among_ties(grad, self, result, {}, false)

- name: amax
  self: shared_among_equals(grad, self, result, dim, keepdim)

- name: amin
  self: shared_among_equals(grad, self, result, dim, keepdim)

- name: aminmax
  outputs: min, max
  self: both_extremes_gradient(materialized(grads, *this), self, min, max, dim, keepdim)

- name: prod
  self: product_gradient(grad, self.flatten(), 0).view(self.sizes())

- name: prod.dim_int
  self: product_gradient(with_reduced_dims(grad, self.dim(), dim, keepdim), self, dim)

- name: nansum
  self: only_where(~self.isnan(), spread(grad, self.sizes(), dim, keepdim))

- name: trace
  self: diagonal_backward(grad, self.sizes(), 0, 0, 1)

- name: logsumexp
  self: >
    with_reduced_dims(grad, self.dim(), dim, keepdim) * exp(self - with_reduced_dims(result,
    self.dim(), dim, keepdim))

# Statistics and norms

- name: var.correction
  self: variance_gradient(grad, self, dim, correction, keepdim)

- name: std.correction
  self: variance_gradient(quotient_or_zero(grad, result * 2), self, dim, correction, keepdim)

- name: var_mean.correction
  outputs: result0, result1
  self: moments_gradient(grads[0], grads[1], self, dim, correction, keepdim)

- name: std_mean.correction
  outputs: result0, result1
  self: >
    moments_gradient(grads[0].defined() ? quotient_or_zero(grads[0], result0 * 2) : Tensor(),
    grads[1], self, dim, correction, keepdim)

- name: linalg_vector_norm
  self: norm_gradient(grad, self, result, ord, dim, keepdim)

- name: norm.Scalar
  self: norm_gradient(grad, self, result, p, std::nullopt, false)

- name: norm.ScalarOpt_dim
  self: norm_gradient(grad, self, result, p.value_or(2), dim, keepdim)

- name: norm.ScalarOpt_dtype
  self: norm_gradient(grad, self, result, p.value_or(2), std::nullopt, false)

- name: norm.ScalarOpt_dim_dtype
  self: norm_gradient(grad, self, result, p.value_or(2), dim, keepdim)

- name: dist
  self: norm_gradient(grad, self - other, result, p, std::nullopt, false)
  other: norm_gradient(grad, other - self, result, p, std::nullopt, false)

- name: _cdist_forward
  node: CdistBackward0
  x1: distances_gradient(grad, x1, x2, result, p, compute_mode)
  x2: distances_gradient(grad.mT(), x2, x1, result.mT(), p, compute_mode)

# Scans and sorting

- name: cumsum
  self: sums_to_end(grad, dim)

- name: cumprod
  self: running_product_gradient(grad, self, result, dim)

- name: cummax
  outputs: values
  self: grad.new_zeros(self.sizes()).scatter_add_(dim, indices, grad)

- name: cummin
  outputs: values
  self: grad.new_zeros(self.sizes()).scatter_add_(dim, indices, grad)

- name: sort
  outputs: values
  self: to_picked(grad, self.sizes(), dim, indices, true)

- name: sort.stable
  outputs: values
  self: to_picked(grad, self.sizes(), dim, indices, true)

- name: topk
  outputs: values
  self: to_picked(grad, self.sizes(), dim, indices, true)

- name: kthvalue
  outputs: values
  self: to_picked(grad, self.sizes(), dim, indices, keepdim)

- name: median
  self: shared_among_ties(grad, self, result, {}, false)

- name: median.dim
  outputs: values
  self: to_picked(grad, self.sizes(), dim, indices, keepdim)

- name: nanmedian
  self: only_where(self == result, grad / (self == result).sum().clamp_min(1))

- name: nanmedian.dim
  outputs: values
  self: to_picked(grad, self.sizes(), dim, indices, keepdim)

- name: mode
  outputs: values
  self: to_picked(grad, self.sizes(), dim, indices, keepdim)

- name: logcumsumexp
  self: running_logsumexp_gradient(grad, self, result, dim)

# Matrix products

- name: mm
  self: left_factor_gradient(grad, mat2, self.strides())
  mat2: right_factor_gradient(grad, self, mat2.strides())

- name: addmm
  self: scaled(grad, beta)
  mat1: scaled(left_factor_gradient(grad, mat2, mat1.strides()), alpha)
  mat2: scaled(right_factor_gradient(grad, mat1, mat2.strides()), alpha)

- name: bmm
  self: grad.bmm(mat2.mT())
  mat2: self.mT().bmm(grad)

- name: baddbmm
  self: scaled(grad, beta)
  batch1: scaled(grad.bmm(batch2.mT()), alpha)
  batch2: scaled(batch1.mT().bmm(grad), alpha)

- name: mv
  self: outer(grad, vec)
  vec: mv(self.t(), grad)

- name: addmv
  self: scaled(grad, beta)
  mat: scaled(outer(grad, vec), alpha)
  vec: scaled(mv(mat.t(), grad), alpha)

- name: dot
  self: grad * tensor
  tensor: grad * self

# Linear algebra

- name: _linalg_solve_ex
  outputs: result
  A, B: solve_gradients(grad, A, B.sizes(), result, left, wanted[0])

- name: linalg_solve_triangular
  self, B: triangular_solve_gradients(grad, self, result, upper, left, unitriangular, wanted[0])

- name: linalg_inv_ex
  outputs: inverse
  A: inverse_gradient(grad, inverse)

- name: linalg_lu_factor_ex
  outputs: LU
  A: lu_gradient(grad, LU, pivots)

- name: linalg_lu_solve
  LU, B: lu_solve_gradients(grad, LU, pivots, result, left, adjoint, wanted[0])

- name: _linalg_det
  outputs: result
  A: determinant_gradient(grad, A, result)

- name: _linalg_slogdet
  outputs: sign, logabsdet
  A: log_determinant_gradient(grads[1], A)

- name: linalg_cholesky_ex
  outputs: L
  self: cholesky_gradient(grad, L, upper)

- name: cholesky_solve
  self, input2: cholesky_solve_gradients(grad, input2, result, upper, wanted[1])

- name: cholesky_inverse
  self: cholesky_factor_gradient(inverse_gradient(grad, result), self, upper)

- name: linalg_qr
  outputs: Q, R
  A: qr_gradient(grads[0], grads[1], Q, R)

- name: _linalg_svd
  outputs: U, S, Vh
  A: svd_gradient(grads, U, S, Vh)

- name: _linalg_eigh
  outputs: eigenvalues, eigenvectors
  A: eigh_gradient(grads[0], grads[1], eigenvalues, eigenvectors)

- name: linalg_lstsq
  outputs: solution, residuals
  self, b: least_squares_gradients(grads[0], grads[1], self, b, solution, rcond)

- name: linalg_pinv.atol_rtol_tensor
  self: pseudoinverse_gradient(grad, self, result)

- name: linalg_matrix_exp
  self: matrix_exp_gradient(grad, self)

- name: linalg_cross
  self: linalg_cross(other, grad, dim)
  other: linalg_cross(grad, self, dim)

# Neural networks

- name: relu
  self: threshold_backward(grad, result, 0)

- name: threshold_backward
  grad_output: threshold_backward(grad, self, threshold)
  self: zeros_like(grad)

- name: tanh_backward
  grad_output: tanh_backward(grad, output)
  output: grad * grad_output * output * -2

- name: sigmoid_backward
  grad_output: sigmoid_backward(grad, output)
  output: grad * grad_output * (1 - 2 * output)

- name: threshold
  inplace_node: ThresholdBackward1
  self: threshold_backward(grad, self, threshold)

- name: hardtanh
  self: hardtanh_backward(grad, self, min_val, max_val)

- name: hardtanh_backward
  grad_output: hardtanh_backward(grad, self, min_val, max_val)
  self: zeros_like(grad)

- name: leaky_relu
  inplace_node: LeakyReluBackward1
  self: leaky_relu_backward(grad, self, negative_slope, false)

- name: leaky_relu_backward
  grad_output: leaky_relu_backward(grad, self, negative_slope, self_is_result)
  self: zeros_like(grad)

- name: elu
  inplace_node: EluBackward1
  self: elu_backward(grad, alpha, scale, input_scale, false, self)

- name: celu
  inplace_node: CeluBackward1
  self: elu_backward(grad, alpha, 1, 1 / alpha.toDouble(), false, self)

- name: _prelu_kernel
  self: where(self > 0, grad, grad * weight)
  weight: where(self > 0, 0, grad * self)

- name: hardshrink
  self: grad.masked_fill(self.abs() <= lambd, 0)

- name: softshrink
  self: grad.masked_fill(self.abs() <= lambd, 0)

- name: elu_backward
  grad_output: elu_backward(grad, alpha, scale, input_scale, is_result, self_or_result)
  self_or_result: >
    only_where(self_or_result < 0, is_result ? grad * grad_output : elu_backward(grad *
    grad_output, alpha, scale, input_scale, false, self_or_result)) * input_scale

- name: gelu
  self: gelu_backward(grad, self, approximate)

- name: gelu_backward
  grad_output: gelu_backward(grad, self, approximate)
  self: grad * grad_output * gelu_curvature(self, approximate)

- name: silu
  self: silu_backward(grad, self)

- name: silu_backward
  grad_output: silu_backward(grad, self)
  self: grad * grad_output * silu_curvature(self)

- name: mish
  self: mish_backward(grad, self)

- name: mish_backward
  grad_output: mish_backward(grad, self)
  self: grad * grad_output * mish_curvature(self)

- name: softplus
  self: softplus_backward(grad, self, beta, threshold)

- name: softplus_backward
  grad_output: softplus_backward(grad, self, beta, threshold)
  self: >
    only_where(self * beta <= threshold, sigmoid_backward(grad * grad_output, sigmoid(self * beta))
    * beta)

- name: hardsigmoid
  self: hardsigmoid_backward(grad, self)

- name: hardsigmoid_backward
  grad_output: hardsigmoid_backward(grad, self)
  self: zeros_like(grad)

- name: hardswish
  self: hardswish_backward(grad, self)

- name: hardswish_backward
  grad_output: hardswish_backward(grad, self)
  self: only_where(self.abs() < 3, grad * grad_output / 3)

- name: log_sigmoid_forward
  node: LogSigmoidBackward0
  outputs: output
  self: log_sigmoid_backward(grad, self, buffer)

- name: log_sigmoid_backward
  grad_output: log_sigmoid_backward(grad, self, buffer)
  self: -sigmoid_backward(grad * grad_output, sigmoid(self))

- name: glu
  self: glu_backward(grad, self, dim)

- name: _softmax
  self: _softmax_backward_data(grad, result, dim, self.scalar_type())

- name: _softmax_backward_data
  grad_output: _softmax_backward_data(grad, output, dim, output.scalar_type())
  output: >
    grad * (grad_output - (grad_output * output).sum(dim, true)) - grad_output * (grad *
    output).sum(dim, true)

- name: _log_softmax
  self: _log_softmax_backward_data(grad, result, dim, self.scalar_type())

- name: _log_softmax_backward_data
  grad_output: grad - (grad * exp(output)).sum(dim, true)
  output: -grad * exp(output) * grad_output.sum(dim, true)

- name: nll_loss_forward
  node: NllLossBackward0
  outputs: output
  self: nll_loss_backward(grad, self, target, weight, reduction, ignore_index, total_weight)

- name: nll_loss_backward
  grad_output: nll_loss(grad, target, weight, reduction, ignore_index)
  self: zeros_like(grad)

# Convolution

- name: convolution
  input, weight, bias: >
    convolution_backward(grad, input, weight, std::nullopt, stride, padding, dilation, transposed,
    output_padding, groups, wanted)

- name: convolution_backward
  outputs: result0, result1, result2
  grad_output, input, weight: >
    convolution_second_gradients(grads, grad_output, input, weight, {stride, padding, dilation,
    transposed, output_padding, groups}, wanted)

- name: im2col
  node: Im2ColBackward0
  self: col2im(grad, last_sizes(self.sizes(), 2), kernel_size, dilation, padding, stride)

- name: col2im
  node: Col2ImBackward0
  self: im2col(grad, kernel_size, dilation, padding, stride)

# Pooling, interpolation and padding. All but the maximum are linear, so the derivative of a
# gradient is the operator again.

- name: max_pool2d_with_indices
  node: MaxPool2DWithIndicesBackward0
  outputs: result0
  self: >
    max_pool2d_with_indices_backward(grad, self, kernel_size, stride, padding, dilation, ceil_mode,
    result1)

- name: max_pool2d_with_indices_backward
  node: MaxPool2DWithIndicesBackwardBackward0
  grad_output: picked_from_planes(grad, indices)
  self: zeros_like(grad)

- name: avg_pool2d
  node: AvgPool2DBackward0
  self: >
    avg_pool2d_backward(grad, self, kernel_size, stride, padding, ceil_mode, count_include_pad,
    divisor_override)

- name: avg_pool2d_backward
  node: AvgPool2DBackwardBackward0
  grad_output: >
    avg_pool2d(grad, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override)
  self: zeros_like(grad)

- name: _adaptive_avg_pool2d
  node: AdaptiveAvgPool2DBackward0
  self: _adaptive_avg_pool2d_backward(grad, self)

- name: _adaptive_avg_pool2d_backward
  node: AdaptiveAvgPool2DBackwardBackward0
  grad_output: _adaptive_avg_pool2d(grad, last_sizes(grad_output.sizes(), 2))
  self: zeros_like(grad)

- name: max_pool3d_with_indices
  node: MaxPool3DWithIndicesBackward0
  outputs: result0
  self: to_maxima(grad, self.sizes(), result1, 3)

- name: adaptive_max_pool2d
  node: AdaptiveMaxPool2DBackward0
  outputs: result0
  self: to_maxima(grad, self.sizes(), result1, 2)

- name: adaptive_max_pool3d
  node: AdaptiveMaxPool3DBackward0
  outputs: result0
  self: to_maxima(grad, self.sizes(), result1, 3)

- name: avg_pool3d
  node: AvgPool3DBackward0
  self: >
    avg_pool3d_backward(grad, self, kernel_size, stride, padding, ceil_mode, count_include_pad,
    divisor_override)

- name: avg_pool3d_backward
  node: AvgPool3DBackwardBackward0
  grad_output: >
    avg_pool3d(grad, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override)
  self: zeros_like(grad)

- name: _adaptive_avg_pool3d
  node: AdaptiveAvgPool3DBackward0
  self: _adaptive_avg_pool3d_backward(grad, self)

- name: _adaptive_avg_pool3d_backward
  node: AdaptiveAvgPool3DBackwardBackward0
  grad_output: _adaptive_avg_pool3d(grad, last_sizes(grad_output.sizes(), 3))
  self: zeros_like(grad)

- name: upsample_nearest1d
  node: UpsampleNearest1DBackward0
  self: upsample_nearest1d_backward(grad, output_size, self.sizes(), scales)

- name: upsample_nearest1d_backward
  node: UpsampleNearest1DBackwardBackward0
  grad_output: upsample_nearest1d(grad, output_size, scales)

- name: upsample_nearest2d
  node: UpsampleNearest2DBackward0
  self: upsample_nearest2d_backward(grad, output_size, self.sizes(), scales_h, scales_w)

- name: upsample_nearest2d_backward
  node: UpsampleNearest2DBackwardBackward0
  grad_output: upsample_nearest2d(grad, output_size, scales_h, scales_w)

- name: _upsample_nearest_exact1d
  node: UpsampleNearestExact1DBackward0
  self: _upsample_nearest_exact1d_backward(grad, output_size, self.sizes(), scales)

- name: _upsample_nearest_exact1d_backward
  node: UpsampleNearestExact1DBackwardBackward0
  grad_output: _upsample_nearest_exact1d(grad, output_size, scales)

- name: _upsample_nearest_exact2d
  node: UpsampleNearestExact2DBackward0
  self: _upsample_nearest_exact2d_backward(grad, output_size, self.sizes(), scales_h, scales_w)

- name: _upsample_nearest_exact2d_backward
  node: UpsampleNearestExact2DBackwardBackward0
  grad_output: _upsample_nearest_exact2d(grad, output_size, scales_h, scales_w)

- name: upsample_linear1d
  node: UpsampleLinear1DBackward0
  self: upsample_linear1d_backward(grad, output_size, self.sizes(), align_corners, scales)

- name: upsample_linear1d_backward
  node: UpsampleLinear1DBackwardBackward0
  grad_output: upsample_linear1d(grad, output_size, align_corners, scales)

- name: upsample_bilinear2d
  node: UpsampleBilinear2DBackward0
  self: >
    upsample_bilinear2d_backward(grad, output_size, self.sizes(), align_corners, scales_h, scales_w)

- name: upsample_bilinear2d_backward
  node: UpsampleBilinear2DBackwardBackward0
  grad_output: upsample_bilinear2d(grad, output_size, align_corners, scales_h, scales_w)

- name: upsample_nearest3d
  node: UpsampleNearest3DBackward0
  self: upsample_nearest3d_backward(grad, output_size, self.sizes(), scales_d, scales_h, scales_w)

- name: upsample_nearest3d_backward
  node: UpsampleNearest3DBackwardBackward0
  grad_output: upsample_nearest3d(grad, output_size, scales_d, scales_h, scales_w)

- name: upsample_trilinear3d
  node: UpsampleTrilinear3DBackward0
  self: >
    upsample_trilinear3d_backward(grad, output_size, self.sizes(), align_corners, scales_d,
    scales_h, scales_w)

- name: upsample_trilinear3d_backward
  node: UpsampleTrilinear3DBackwardBackward0
  grad_output: upsample_trilinear3d(grad, output_size, align_corners, scales_d, scales_h, scales_w)

- name: upsample_bicubic2d
  node: UpsampleBicubic2DBackward0
  self: >
    upsample_bicubic2d_backward(grad, output_size, self.sizes(), align_corners, scales_h, scales_w)

- name: upsample_bicubic2d_backward
  node: UpsampleBicubic2DBackwardBackward0
  grad_output: upsample_bicubic2d(grad, output_size, align_corners, scales_h, scales_w)

- name: reflection_pad1d
  node: ReflectionPad1DBackward0
  self: reflection_pad1d_backward(grad, self, padding)

- name: reflection_pad1d_backward
  node: ReflectionPad1DBackwardBackward0
  grad_output: reflection_pad1d(grad, padding)
  self: zeros_like(grad)

- name: reflection_pad2d
  node: ReflectionPad2DBackward0
  self: reflection_pad2d_backward(grad, self, padding)

- name: reflection_pad2d_backward
  node: ReflectionPad2DBackwardBackward0
  grad_output: reflection_pad2d(grad, padding)
  self: zeros_like(grad)

- name: reflection_pad3d
  node: ReflectionPad3DBackward0
  self: reflection_pad3d_backward(grad, self, padding)

- name: reflection_pad3d_backward
  node: ReflectionPad3DBackwardBackward0
  grad_output: reflection_pad3d(grad, padding)
  self: zeros_like(grad)

- name: replication_pad1d
  node: ReplicationPad1DBackward0
  self: replication_pad1d_backward(grad, self, padding)

- name: replication_pad1d_backward
  node: ReplicationPad1DBackwardBackward0
  grad_output: replication_pad1d(grad, padding)
  self: zeros_like(grad)

- name: replication_pad2d
  node: ReplicationPad2DBackward0
  self: replication_pad2d_backward(grad, self, padding)

- name: replication_pad2d_backward
  node: ReplicationPad2DBackwardBackward0
  grad_output: replication_pad2d(grad, padding)
  self: zeros_like(grad)

- name: replication_pad3d
  node: ReplicationPad3DBackward0
  self: replication_pad3d_backward(grad, self, padding)

- name: replication_pad3d_backward
  node: ReplicationPad3DBackwardBackward0
  grad_output: replication_pad3d(grad, padding)
  self: zeros_like(grad)

# Embeddings

- name: embedding
  weight: >
    embedding_backward(grad, indices, weight.sizes()[0], padding_idx, scale_grad_by_freq, sparse)

- name: embedding_dense_backward
  grad_output: embedding_second_gradient(grad, indices, padding_idx, scale_grad_by_freq)

# Normalisation

- name: native_batch_norm
  outputs: result0
  input, weight, bias: >
    native_batch_norm_backward(grad, input, weight, running_mean, running_var, result1, result2,
    training, eps, wanted)

- name: native_batch_norm_backward
  outputs: result0, result1, result2
  grad_out, input, weight: >
    batch_norm_second_gradients(grads, grad_out, input, weight, train ? save_mean : running_mean,
    train ? save_invstd : rsqrt(running_var + eps), train)

- name: native_group_norm
  outputs: result0
  input, weight, bias: >
    native_group_norm_backward(grad, input, result1, result2, weight, N, C, HxW, group, wanted)

- name: native_group_norm_backward
  outputs: result0, result1, result2
  grad_out, input, weight: >
    group_norm_second_gradients(grads, grad_out, input, weight, rstd, {N, group, C / group, HxW})

- name: native_layer_norm
  outputs: result0
  input, weight, bias: >
    native_layer_norm_backward(grad, input, normalized_shape, result1, result2, weight, bias,
    wanted)

- name: native_layer_norm_backward
  outputs: result0, result1, result2
  grad_out, input, weight: >
    layer_norm_second_gradients(grads, grad_out, input, weight, rstd, normalized_shape)

# Attention

- name: pixel_shuffle
  self: pixel_unshuffle(grad, upscale_factor)

- name: pixel_unshuffle
  self: pixel_shuffle(grad, downscale_factor)

- name: _pack_padded_sequence
  outputs: result0
  input: _pack_padded_sequence_backward(grad, input.sizes(), result1, batch_first)

- name: _safe_softmax
  self: _softmax_backward_data(grad, result, dim, self.scalar_type())

- name: _scaled_dot_product_flash_attention_for_cpu
  outputs: output
  query, key, value: >
    _scaled_dot_product_flash_attention_for_cpu_backward(grad, query, key, value, output, logsumexp,
    dropout_p, is_causal, attn_mask, scale)

# Losses

- name: nll_loss2d_forward
  node: NllLoss2DBackward0
  outputs: output
  self: nll_loss2d_backward(grad, self, target, weight, reduction, ignore_index, total_weight)

- name: mse_loss
  self: mse_loss_backward(grad, self, target, reduction)
  target: mse_loss_backward(grad, target, self, reduction)

- name: mse_loss_backward
  grad_output: loss_gradient(grad, (self - target) * 2, {}, reduction)
  self: loss_gradient(grad_output, grad * 2, {}, reduction)
  target: loss_gradient(grad_output, grad * -2, {}, reduction)

- name: smooth_l1_loss
  self: smooth_l1_loss_backward(grad, self, target, reduction, beta)
  target: smooth_l1_loss_backward(grad, target, self, reduction, beta)

- name: huber_loss
  self: huber_loss_backward(grad, self, target, reduction, delta)
  target: huber_loss_backward(grad, target, self, reduction, delta)

- name: binary_cross_entropy
  self: binary_cross_entropy_backward(grad, self, target, weight, reduction)
  target: loss_gradient(grad, log1p(-self) - log(self), weight, reduction)

- name: binary_cross_entropy_with_logits
  self: loss_gradient(grad, slope_in_logits(self, target, pos_weight), weight, reduction)
  target: loss_gradient(grad, slope_in_targets(self, pos_weight), weight, reduction)
