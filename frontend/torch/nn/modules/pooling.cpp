#include <ATen/ops/pooling.h>
#include <torch/nn/impl/Printer.h>
#include <torch/nn/modules/pooling.h>

namespace torch::nn {
namespace {

template <size_t D>
Tensor pool_powers(const Tensor& input, const LPPoolOptions<D>& options,
                   Tensor (*average)(const Tensor&, const AvgPoolOptions<D>&)) {
  int64_t taps = 1;
  for (const int64_t size : *options.kernel_size()) taps *= size;
  const Tensor means =
      average(input.pow(options.norm_type()), AvgPoolOptions<D>(options.kernel_size())
                                                  .stride(options.stride())
                                                  .ceil_mode(options.ceil_mode()));
  // The relu changes no value, but stops the root's infinite slope at zero from getting through.
  return (means.sign() * means.abs().relu() * taps).pow(1 / options.norm_type());
}

template <size_t D>
void print(impl::Printer&& call, const MaxPoolOptions<D>& options) {
  call.add("kernel_size", options.kernel_size()).add("stride", options.stride());
  call.add("padding", options.padding()).add("dilation", options.dilation());
  call.add("ceil_mode", options.ceil_mode());
}

template <size_t D>
void print(impl::Printer&& call, const AvgPoolOptions<D>& options) {
  call.add("kernel_size", options.kernel_size()).add("stride", options.stride());
  call.add("padding", options.padding());
}

template <size_t D>
void print(impl::Printer&& call, const LPPoolOptions<D>& options) {
  call.add("norm_type", options.norm_type()).add("kernel_size", options.kernel_size());
  call.add("stride", options.stride()).add("ceil_mode", options.ceil_mode());
}

template <class Size>
void print(impl::Printer&& call, const AdaptiveAvgPoolOptions<Size>& options) {
  call.add("output_size", options.output_size());
}

}  // namespace

DimVector impl::pooled_sizes(const Tensor& input, ArrayRef<std::optional<int64_t>> wanted) {
  DimVector sizes;
  int64_t dim = -std::ssize(wanted);
  for (const std::optional<int64_t>& size : wanted) {
    sizes.push_back(size ? *size : input.size(dim));
    ++dim;
  }
  return sizes;
}

namespace functional {

Tensor max_pool1d(const Tensor& input, const MaxPool1dFuncOptions& options) {
  return at::max_pool1d(input, options.kernel_size(), options.stride(), options.padding(),
                        options.dilation(), options.ceil_mode());
}

std::tuple<Tensor, Tensor> max_pool1d_with_indices(const Tensor& input,
                                                   const MaxPool1dFuncOptions& options) {
  return at::max_pool1d_with_indices(input, options.kernel_size(), options.stride(),
                                     options.padding(), options.dilation(), options.ceil_mode());
}

Tensor max_pool2d(const Tensor& input, const MaxPool2dFuncOptions& options) {
  return at::max_pool2d(input, options.kernel_size(), options.stride(), options.padding(),
                        options.dilation(), options.ceil_mode());
}

Tensor max_pool3d(const Tensor& input, const MaxPool3dFuncOptions& options) {
  return at::max_pool3d(input, options.kernel_size(), options.stride(), options.padding(),
                        options.dilation(), options.ceil_mode());
}

std::tuple<Tensor, Tensor> max_pool2d_with_indices(const Tensor& input,
                                                   const MaxPool2dFuncOptions& options) {
  return at::max_pool2d_with_indices(input, options.kernel_size(), options.stride(),
                                     options.padding(), options.dilation(), options.ceil_mode());
}

std::tuple<Tensor, Tensor> max_pool3d_with_indices(const Tensor& input,
                                                   const MaxPool3dFuncOptions& options) {
  return at::max_pool3d_with_indices(input, options.kernel_size(), options.stride(),
                                     options.padding(), options.dilation(), options.ceil_mode());
}

Tensor avg_pool1d(const Tensor& input, const AvgPool1dFuncOptions& options) {
  return at::avg_pool1d(input, options.kernel_size(), options.stride(), options.padding(),
                        options.ceil_mode(), options.count_include_pad());
}

Tensor avg_pool2d(const Tensor& input, const AvgPool2dFuncOptions& options) {
  return at::avg_pool2d(input, options.kernel_size(), options.stride(), options.padding(),
                        options.ceil_mode(), options.count_include_pad(),
                        options.divisor_override());
}

Tensor avg_pool3d(const Tensor& input, const AvgPool3dFuncOptions& options) {
  return at::avg_pool3d(input, options.kernel_size(), options.stride(), options.padding(),
                        options.ceil_mode(), options.count_include_pad(),
                        options.divisor_override());
}

Tensor adaptive_avg_pool1d(const Tensor& input, const AdaptiveAvgPool1dFuncOptions& options) {
  return at::adaptive_avg_pool1d(input, options.output_size());
}

Tensor adaptive_avg_pool2d(const Tensor& input, const AdaptiveAvgPool2dFuncOptions& options) {
  return at::adaptive_avg_pool2d(input, impl::pooled_sizes(input, options.output_size()));
}

Tensor adaptive_avg_pool3d(const Tensor& input, const AdaptiveAvgPool3dFuncOptions& options) {
  return at::adaptive_avg_pool3d(input, impl::pooled_sizes(input, options.output_size()));
}

Tensor lp_pool1d(const Tensor& input, const LPPool1dFuncOptions& options) {
  return pool_powers<1>(input, options, avg_pool1d);
}

Tensor lp_pool2d(const Tensor& input, const LPPool2dFuncOptions& options) {
  return pool_powers<2>(input, options, avg_pool2d);
}

Tensor lp_pool3d(const Tensor& input, const LPPool3dFuncOptions& options) {
  return pool_powers<3>(input, options, avg_pool3d);
}

}  // namespace functional

MaxPool1dImpl::MaxPool1dImpl(ExpandingArray<1> kernel_size)
    : Cloneable(MaxPool1dOptions(kernel_size)) {}

std::tuple<Tensor, Tensor> MaxPool1dImpl::forward_with_indices(const Tensor& input) {
  return functional::max_pool1d_with_indices(input, options);
}

void MaxPool1dImpl::pretty_print(std::ostream& out) const { print({out, *this}, options); }

MaxPool2dImpl::MaxPool2dImpl(ExpandingArray<2> kernel_size)
    : Cloneable(MaxPool2dOptions(kernel_size)) {}

MaxPool3dImpl::MaxPool3dImpl(ExpandingArray<3> kernel_size)
    : Cloneable(MaxPool3dOptions(kernel_size)) {}

std::tuple<Tensor, Tensor> MaxPool2dImpl::forward_with_indices(const Tensor& input) {
  return functional::max_pool2d_with_indices(input, options);
}

std::tuple<Tensor, Tensor> MaxPool3dImpl::forward_with_indices(const Tensor& input) {
  return functional::max_pool3d_with_indices(input, options);
}

void MaxPool2dImpl::pretty_print(std::ostream& out) const { print({out, *this}, options); }

void MaxPool3dImpl::pretty_print(std::ostream& out) const { print({out, *this}, options); }

AvgPool1dImpl::AvgPool1dImpl(ExpandingArray<1> kernel_size)
    : Cloneable(AvgPool1dOptions(kernel_size)) {}

void AvgPool1dImpl::pretty_print(std::ostream& out) const { print({out, *this}, options); }

AvgPool2dImpl::AvgPool2dImpl(ExpandingArray<2> kernel_size)
    : Cloneable(AvgPool2dOptions(kernel_size)) {}

AvgPool3dImpl::AvgPool3dImpl(ExpandingArray<3> kernel_size)
    : Cloneable(AvgPool3dOptions(kernel_size)) {}

void AvgPool2dImpl::pretty_print(std::ostream& out) const { print({out, *this}, options); }

void AvgPool3dImpl::pretty_print(std::ostream& out) const { print({out, *this}, options); }

LPPool1dImpl::LPPool1dImpl(double norm_type, ExpandingArray<1> kernel_size)
    : Cloneable(LPPool1dOptions(norm_type, kernel_size)) {}

void LPPool1dImpl::pretty_print(std::ostream& out) const { print({out, *this}, options); }

LPPool2dImpl::LPPool2dImpl(double norm_type, ExpandingArray<2> kernel_size)
    : Cloneable(LPPool2dOptions(norm_type, kernel_size)) {}

LPPool3dImpl::LPPool3dImpl(double norm_type, ExpandingArray<3> kernel_size)
    : Cloneable(LPPool3dOptions(norm_type, kernel_size)) {}

void LPPool2dImpl::pretty_print(std::ostream& out) const { print({out, *this}, options); }

void LPPool3dImpl::pretty_print(std::ostream& out) const { print({out, *this}, options); }

AdaptiveAvgPool1dImpl::AdaptiveAvgPool1dImpl(ExpandingArray<1> output_size)
    : Cloneable(AdaptiveAvgPool1dOptions(output_size)) {}

void AdaptiveAvgPool1dImpl::pretty_print(std::ostream& out) const { print({out, *this}, options); }

AdaptiveAvgPool2dImpl::AdaptiveAvgPool2dImpl(ExpandingArrayWithOptionalElem<2> output_size)
    : Cloneable(AdaptiveAvgPool2dOptions(output_size)) {}

AdaptiveAvgPool3dImpl::AdaptiveAvgPool3dImpl(ExpandingArrayWithOptionalElem<3> output_size)
    : Cloneable(AdaptiveAvgPool3dOptions(output_size)) {}

void AdaptiveAvgPool2dImpl::pretty_print(std::ostream& out) const { print({out, *this}, options); }

void AdaptiveAvgPool3dImpl::pretty_print(std::ostream& out) const { print({out, *this}, options); }

}  // namespace torch::nn
