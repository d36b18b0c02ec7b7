#include <ATen/ops/linalg.h>
#include <ATen/ops/random.h>
#include <torch/nn/init.h>

#include <cmath>
#include <numbers>

namespace torch::nn::init {
namespace {

// A uniform distribution reaches this many deviations from its mean.
constexpr double kUniformReach = std::numbers::sqrt3;

// An empty tensor may have a fan of zero, and any deviation will do for it.
double xavier_deviation(const Tensor& tensor, double gain) {
  const auto [in, out] = _calculate_fan_in_and_fan_out(tensor);
  return gain * std::sqrt(2.0 / static_cast<double>(std::max<int64_t>(in + out, 1)));
}

// [kaiming]
double kaiming_deviation(const Tensor& tensor, double a, FanModeType mode,
                         NonlinearityType nonlinearity) {
  const auto [in, out] = _calculate_fan_in_and_fan_out(tensor);
  const int64_t fan = std::holds_alternative<enumtype::kFanIn>(mode) ? in : out;
  return calculate_gain(nonlinearity, a) / std::sqrt(std::max<int64_t>(fan, 1));
}
// [kaiming]

}  // namespace

double calculate_gain(NonlinearityType nonlinearity, double param) {
  if (std::holds_alternative<enumtype::kTanh>(nonlinearity)) return 5.0 / 3;
  if (std::holds_alternative<enumtype::kReLU>(nonlinearity)) return std::numbers::sqrt2;
  const bool is_leaky = std::holds_alternative<enumtype::kLeakyReLU>(nonlinearity);
  return is_leaky ? std::sqrt(2 / (1 + param * param)) : 1;
}

std::tuple<int64_t, int64_t> _calculate_fan_in_and_fan_out(const Tensor& tensor) {
  TORCH_CHECK(tensor.dim() >= 2, "a weight needs dimensions of outputs and inputs to have fans, ",
              "but the sizes are ", tensor.sizes());
  int64_t taps = 1;
  for (const int64_t size : tensor.sizes().slice(2)) taps *= size;
  return {tensor.size(1) * taps, tensor.size(0) * taps};
}

Tensor constant_(Tensor tensor, const Scalar& value) {
  const NoGradGuard no_grad;
  tensor.fill_(value);
  return tensor;
}

Tensor zeros_(Tensor tensor) { return constant_(std::move(tensor), 0); }
Tensor ones_(Tensor tensor) { return constant_(std::move(tensor), 1); }

Tensor eye_(Tensor matrix) {
  TORCH_CHECK(matrix.dim() == 2, "eye_ takes a matrix, not sizes ", matrix.sizes());
  const NoGradGuard no_grad;
  matrix.zero_().diagonal().fill_(1);
  return matrix;
}

Tensor dirac_(Tensor tensor) {
  TORCH_CHECK(tensor.dim() >= 3 && tensor.dim() <= 5,
              "dirac_ takes the weight of a convolution, not sizes ", tensor.sizes());
  const NoGradGuard no_grad;
  Tensor centre = tensor.zero_();
  while (centre.dim() > 2) centre = centre.select(2, centre.size(2) / 2);
  eye_(centre);
  return tensor;
}

Tensor uniform_(Tensor tensor, double low, double high) {
  const NoGradGuard no_grad;
  tensor.uniform_(low, high);
  return tensor;
}

Tensor normal_(Tensor tensor, double mean, double std) {
  const NoGradGuard no_grad;
  tensor.normal_(mean, std);
  return tensor;
}

Tensor xavier_uniform_(Tensor tensor, double gain) {
  const double bound = kUniformReach * xavier_deviation(tensor, gain);
  return uniform_(std::move(tensor), -bound, bound);
}

Tensor xavier_normal_(Tensor tensor, double gain) {
  const double deviation = xavier_deviation(tensor, gain);
  return normal_(std::move(tensor), 0, deviation);
}

Tensor kaiming_uniform_(Tensor tensor, double a, FanModeType mode, NonlinearityType nonlinearity) {
  const double bound = kUniformReach * kaiming_deviation(tensor, a, mode, nonlinearity);
  return uniform_(std::move(tensor), -bound, bound);
}

Tensor kaiming_normal_(Tensor tensor, double a, FanModeType mode, NonlinearityType nonlinearity) {
  const double deviation = kaiming_deviation(tensor, a, mode, nonlinearity);
  return normal_(std::move(tensor), 0, deviation);
}

Tensor kaiming_uniform_(Tensor tensor, double a) {
  return kaiming_uniform_(std::move(tensor), a, kFanIn);
}

Tensor kaiming_uniform_(Tensor tensor, double a, FanModeType mode) {
  return kaiming_uniform_(std::move(tensor), a, mode, kLeakyReLU);
}

Tensor kaiming_normal_(Tensor tensor, double a) {
  return kaiming_normal_(std::move(tensor), a, kFanIn);
}

Tensor kaiming_normal_(Tensor tensor, double a, FanModeType mode) {
  return kaiming_normal_(std::move(tensor), a, mode, kLeakyReLU);
}

Tensor orthogonal_(Tensor tensor, double gain) {
  TORCH_CHECK(tensor.dim() >= 2, "orthogonal_ needs rows and columns, not sizes ", tensor.sizes());
  const NoGradGuard no_grad;
  const Tensor draws = torch::randn(tensor.sizes()).flatten(1);
  const Tensor matrix = draws.size(0) < draws.size(1) ? at::_orthonormal_columns(draws.t()).t()
                                                      : at::_orthonormal_columns(draws);
  tensor.copy_(matrix.reshape(tensor.sizes())).mul_(gain);
  return tensor;
}

Tensor sparse_(Tensor tensor, double sparsity, double std) {
  TORCH_CHECK(tensor.dim() == 2, "sparse_ takes a matrix, not sizes ", tensor.sizes());
  TORCH_CHECK(sparsity >= 0 && sparsity <= 1, "sparse_: the sparsity is a share, not ", sparsity);
  const NoGradGuard no_grad;
  const int64_t rows = tensor.size(0);
  const auto zeros = static_cast<int64_t>(std::ceil(sparsity * static_cast<double>(rows)));
  tensor.normal_(0, std);
  for (int64_t column = 0; column < tensor.size(1); ++column) {
    const Tensor chosen = torch::randperm(rows, tensor.options().dtype(kLong)).slice(0, 0, zeros);
    tensor.select(1, column).index_fill_(0, chosen, 0);
  }
  return tensor;
}

}  // namespace torch::nn::init
