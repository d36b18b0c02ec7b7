// Normalisation in terms of reductions and pointwise operators.
//
// The statistics are in Float for a 16-bit input, and promotion carries that to the rest. Each
// function checks its arguments as its operator's meta does.
//
// In PyTorch: torch/_refs/__init__.py.
#include <ATen/native/Operands.h>
#include <ATen/native/normalization/NormPlan.h>
#include <ATen/ops/normalization_native.h>
#include <ATen/ops/reductions.h>

namespace at::decomp {
namespace {

using native::Normalization;
using native::NormPlan;
using Optional = std::optional<Tensor>;
using Three = std::tuple<Tensor, Tensor, Tensor>;

// `plan.input`, as [sets, elements].
Tensor as_sets(const NormPlan& plan) {
  return plan.input.reshape({plan.batch * plan.groups, plan.channels / plan.groups * plan.length});
}

// The kernels give a set with no elements a mean of 0 too.
Tensor mean_of(const Tensor& sets) {
  const Tensor total = sets.sum(1, /*keepdim=*/true, native::opmath_dtype(sets.scalar_type()));
  return total / std::max<int64_t>(sets.size(1), 1);
}

// `normalized * weight + bias`, laid out as the operator's result is.
Tensor with_parameters(const NormPlan& plan, const Tensor& normalized, const Tensor& weight,
                       const Tensor& bias) {
  Tensor result = normalized.reshape({plan.batch, plan.channels, plan.length});
  if (weight.defined()) result = result * weight.reshape({plan.channels, 1});
  if (bias.defined()) result = result + bias.reshape({plan.channels, 1});
  return result.reshape(plan.input.sizes()).to(plan.input.scalar_type()).contiguous(plan.order);
}

Three standardize(const NormPlan& plan, const Optional& weight, const Optional& bias, double eps) {
  const Tensor sets = as_sets(plan);
  const Tensor mean = mean_of(sets);
  const Tensor centred = sets - mean;
  const Tensor rstd = (mean_of(centred * centred) + eps).rsqrt();
  return {with_parameters(plan, centred * rstd, plan.parameter(weight, "weight"),
                          plan.parameter(bias, "bias")),
          mean.reshape(plan.statistics_sizes), rstd.reshape(plan.statistics_sizes)};
}

}  // namespace

Three native_layer_norm(const Tensor& input, IntArrayRef normalized_shape, const Optional& weight,
                        const Optional& bias, double eps) {
  return standardize(NormPlan::over_rows(Normalization::Layer, input, normalized_shape), weight,
                     bias, eps);
}

Three native_group_norm(const Tensor& input, const Optional& weight, const Optional& bias,
                        int64_t N, int64_t C, int64_t HxW, int64_t group, double eps) {
  return standardize(NormPlan::over_groups(input, N, C, HxW, group), weight, bias, eps);
}

std::tuple<Tensor, Tensor> _fused_rms_norm(const Tensor& input, IntArrayRef normalized_shape,
                                           const Optional& weight, std::optional<double> eps) {
  const NormPlan plan = NormPlan::over_rows(Normalization::Rms, input, normalized_shape);
  const Tensor sets = as_sets(plan);
  const Tensor lengths = at::linalg_vector_norm(sets, 2, 1, /*keepdim=*/true,
                                                native::opmath_dtype(input.scalar_type()));
  const Tensor mean_squares = lengths * lengths / std::max<int64_t>(plan.channels, 1);
  const Tensor rstd = (mean_squares + native::rms_norm_eps(input, eps)).rsqrt();
  return {with_parameters(plan, sets * rstd, plan.parameter(weight, "weight"), {}),
          rstd.reshape(plan.statistics_sizes)};
}

}  // namespace at::decomp
