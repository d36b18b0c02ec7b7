#include <ATen/ops/pooling.h>
#include <ATen/ops/random.h>
#include <torch/nn/impl/Buffers.h>
#include <torch/nn/impl/TracedCall.h>
#include <torch/nn/modules/fractional_pooling.h>

namespace torch::nn {
namespace {

template <size_t D>
std::tuple<Tensor, Tensor> pool_fractionally(const Tensor& input,
                                             const FractionalMaxPoolOptions<D>& options,
                                             Tensor samples) {
  constexpr auto kAxes = static_cast<int64_t>(D);
  TORCH_CHECK(input.dim() == kAxes + 1 || input.dim() == kAxes + 2,
              "fractional_max_pool: the input should have channels and ", kAxes,
              " more axes, but its sizes are ", input.sizes());
  const auto& size = options.output_size();
  const auto& ratio = options.output_ratio();
  DimVector sizes;
  if (size) {
    sizes = DimVector(IntArrayRef(*size));
  } else {
    TORCH_CHECK(ratio, "fractional_max_pool: give either an output_size or an output_ratio");
    for (int64_t axis = 0; axis < kAxes; ++axis)
      sizes.push_back(
          Scalar(static_cast<double>(input.size(axis - kAxes)) * (**ratio)[axis]).toLong());
  }
  if (!samples.defined()) {
    const int64_t batch = input.dim() == kAxes + 2 ? input.size(0) : 1;
    samples = at::rand({batch, input.size(-kAxes - 1), kAxes}, input.options());
  }
  return D == 2 ? at::fractional_max_pool2d(input, options.kernel_size(), sizes, samples)
                : at::fractional_max_pool3d(input, options.kernel_size(), sizes, samples);
}

}  // namespace

namespace functional {

std::tuple<Tensor, Tensor> fractional_max_pool2d_with_indices(
    const Tensor& input, const FractionalMaxPool2dFuncOptions& options) {
  return pool_fractionally(input, options, options._random_samples());
}

std::tuple<Tensor, Tensor> fractional_max_pool3d_with_indices(
    const Tensor& input, const FractionalMaxPool3dFuncOptions& options) {
  return pool_fractionally(input, options, options._random_samples());
}

Tensor fractional_max_pool2d(const Tensor& input, const FractionalMaxPool2dFuncOptions& options) {
  return std::get<0>(fractional_max_pool2d_with_indices(input, options));
}

Tensor fractional_max_pool3d(const Tensor& input, const FractionalMaxPool3dFuncOptions& options) {
  return std::get<0>(fractional_max_pool3d_with_indices(input, options));
}

}  // namespace functional

namespace impl {

template <size_t D>
FractionalMaxPool<D>::FractionalMaxPool(ExpandingArray<D> kernel_size)
    : FractionalMaxPool(FractionalMaxPoolOptions<D>(kernel_size)) {}

template <size_t D>
FractionalMaxPool<D>::FractionalMaxPool(FractionalMaxPoolOptions<D> settings)
    : Configured<FractionalMaxPoolOptions<D>>(std::move(settings)) {
  FractionalMaxPool::reset();
}

template <size_t D>
void FractionalMaxPool<D>::reset() {
  const auto& ratios = this->options.output_ratio();
  TORCH_CHECK(this->options.output_size().has_value() != ratios.has_value(),
              "FractionalMaxPool: give either an output_size or an output_ratio");
  if (ratios) {
    for (const double ratio : **ratios)
      TORCH_CHECK(ratio > 0 && ratio < 1,
                  "FractionalMaxPool: a ratio should lie between 0 and 1, not ", ratio);
  }
  adopt(*this, "_random_samples", this->options._random_samples(), _random_samples);
}

template <size_t D>
Tensor FractionalMaxPool<D>::forward(const Tensor& input) {
  const impl::TracedCall call(*this);
  return std::get<0>(forward_with_indices(input));
}

template <size_t D>
std::tuple<Tensor, Tensor> FractionalMaxPool<D>::forward_with_indices(const Tensor& input) {
  return pool_fractionally(input, this->options, _random_samples);
}

template class FractionalMaxPool<2>;
template class FractionalMaxPool<3>;

}  // namespace impl
}  // namespace torch::nn
