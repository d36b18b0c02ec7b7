#include <ATen/ops/pooling.h>
#include <torch/nn/impl/Printer.h>
#include <torch/nn/impl/TracedCall.h>
#include <torch/nn/modules/adaptive_max_pooling.h>

namespace torch::nn {
namespace {

std::tuple<Tensor, Tensor> pool(const Tensor& input, const AdaptiveMaxPool1dOptions& options) {
  return at::adaptive_max_pool1d(input, options.output_size());
}

std::tuple<Tensor, Tensor> pool(const Tensor& input, const AdaptiveMaxPool2dOptions& options) {
  return at::adaptive_max_pool2d(input, impl::pooled_sizes(input, options.output_size()));
}

std::tuple<Tensor, Tensor> pool(const Tensor& input, const AdaptiveMaxPool3dOptions& options) {
  return at::adaptive_max_pool3d(input, impl::pooled_sizes(input, options.output_size()));
}

}  // namespace

namespace functional {

Tensor adaptive_max_pool1d(const Tensor& input, const AdaptiveMaxPool1dFuncOptions& options) {
  return std::get<0>(pool(input, options));
}

std::tuple<Tensor, Tensor> adaptive_max_pool1d_with_indices(
    const Tensor& input, const AdaptiveMaxPool1dFuncOptions& options) {
  return pool(input, options);
}

Tensor adaptive_max_pool2d(const Tensor& input, const AdaptiveMaxPool2dFuncOptions& options) {
  return std::get<0>(pool(input, options));
}

std::tuple<Tensor, Tensor> adaptive_max_pool2d_with_indices(
    const Tensor& input, const AdaptiveMaxPool2dFuncOptions& options) {
  return pool(input, options);
}

Tensor adaptive_max_pool3d(const Tensor& input, const AdaptiveMaxPool3dFuncOptions& options) {
  return std::get<0>(pool(input, options));
}

std::tuple<Tensor, Tensor> adaptive_max_pool3d_with_indices(
    const Tensor& input, const AdaptiveMaxPool3dFuncOptions& options) {
  return pool(input, options);
}

}  // namespace functional

namespace impl {

template <class Size>
AdaptiveMaxPool<Size>::AdaptiveMaxPool(Size output_size)
    : AdaptiveMaxPool(AdaptiveAvgPoolOptions<Size>(output_size)) {}

template <class Size>
AdaptiveMaxPool<Size>::AdaptiveMaxPool(AdaptiveAvgPoolOptions<Size> settings)
    : Configured<AdaptiveAvgPoolOptions<Size>>(settings) {}

template <class Size>
Tensor AdaptiveMaxPool<Size>::forward(const Tensor& input) {
  const impl::TracedCall call(*this);
  return std::get<0>(forward_with_indices(input));
}

template <class Size>
std::tuple<Tensor, Tensor> AdaptiveMaxPool<Size>::forward_with_indices(const Tensor& input) {
  return pool(input, this->options);
}

template <class Size>
void AdaptiveMaxPool<Size>::pretty_print(std::ostream& out) const {
  Printer(out, *this).add("output_size", this->options.output_size());
}

template class AdaptiveMaxPool<ExpandingArray<1>>;
template class AdaptiveMaxPool<ExpandingArrayWithOptionalElem<2>>;
template class AdaptiveMaxPool<ExpandingArrayWithOptionalElem<3>>;

}  // namespace impl
}  // namespace torch::nn
