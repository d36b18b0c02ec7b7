#include <ATen/ops/normalization.h>
#include <ATen/ops/pointwise.h>
#include <ATen/ops/pooling.h>
#include <ATen/ops/rearrange.h>
#include <torch/nn/impl/Printer.h>
#include <torch/nn/impl/TracedCall.h>
#include <torch/nn/impl/Weights.h>
#include <torch/nn/modules/normalization.h>

namespace torch::nn {
namespace functional {

LayerNormFuncOptions::LayerNormFuncOptions(std::vector<int64_t> normalized_shape)
    : normalized_shape_(std::move(normalized_shape)) {}

Tensor layer_norm(const Tensor& input, const LayerNormFuncOptions& options) {
  return at::layer_norm(input, options.normalized_shape(), options.weight(), options.bias(),
                        options.eps());
}

Tensor group_norm(const Tensor& input, const GroupNormFuncOptions& options) {
  return at::group_norm(input, options.num_groups(), options.weight(), options.bias(),
                        options.eps());
}

Tensor local_response_norm(const Tensor& input, const LocalResponseNormFuncOptions& options) {
  const int64_t size = options.size();
  TORCH_CHECK(
      input.dim() >= 3 && size > 0,
      "local_response_norm needs a batch, channels, an axis and a positive size, not sizes ",
      input.sizes(), " and a size of ", size);
  // The channels become the rows of an image, so that pooling takes the means.
  const Tensor squares =
      at::constant_pad_nd(input.square().flatten(2), {0, 0, size / 2, (size - 1) / 2});
  const Tensor means =
      at::avg_pool2d(squares.unsqueeze(1), {size, 1}, {1, 1}).reshape(input.sizes());
  return input / (means * options.alpha() + options.k()).pow(options.beta());
}

Tensor normalize(const Tensor& input, const NormalizeFuncOptions& options) {
  const Tensor norms =
      input.norm(options.p(), options.dim(), /*keepdim=*/true).clamp_min(options.eps());
  return options.out() ? at::div_out(impl::writable(*options.out()), input, norms) : input / norms;
}

}  // namespace functional

LayerNormOptions::LayerNormOptions(std::vector<int64_t> normalized_shape)
    : normalized_shape_(std::move(normalized_shape)) {}

LayerNormImpl::LayerNormImpl(std::vector<int64_t> normalized_shape)
    : LayerNormImpl(LayerNormOptions(std::move(normalized_shape))) {}

LayerNormImpl::LayerNormImpl(LayerNormOptions settings) : options(std::move(settings)) {
  LayerNormImpl::reset();
}

void LayerNormImpl::reset() {
  const bool affine = options.elementwise_affine();
  weight = register_parameter("weight", impl::empty_if(affine, options.normalized_shape()));
  bias = register_parameter("bias", impl::empty_if(affine, options.normalized_shape()));
  reset_parameters();
}

void LayerNormImpl::reset_parameters() {
  if (weight.defined()) init::ones_(weight);
  if (bias.defined()) init::zeros_(bias);
}

Tensor LayerNormImpl::forward(const Tensor& input) {
  const impl::TracedCall call(*this);
  return at::layer_norm(input, options.normalized_shape(), weight, bias, options.eps());
}

void LayerNormImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this)
      .add(IntArrayRef(options.normalized_shape()))
      .add("eps", options.eps())
      .add("elementwise_affine", options.elementwise_affine());
}

RMSNormOptions::RMSNormOptions(std::vector<int64_t> normalized_shape)
    : normalized_shape_(std::move(normalized_shape)) {}

RMSNormImpl::RMSNormImpl(RMSNormOptions settings) : options(std::move(settings)) {
  RMSNormImpl::reset();
}

void RMSNormImpl::reset() {
  weight = register_parameter(
      "weight", impl::empty_if(options.elementwise_affine(), options.normalized_shape()));
  reset_parameters();
}

void RMSNormImpl::reset_parameters() {
  if (weight.defined()) init::ones_(weight);
}

Tensor RMSNormImpl::forward(const Tensor& input) {
  const impl::TracedCall call(*this);
  return at::rms_norm(input, options.normalized_shape(), weight, options.eps());
}

void RMSNormImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this)
      .add(IntArrayRef(options.normalized_shape()))
      .add("eps", options.eps() ? str(*options.eps()) : "None")
      .add("elementwise_affine", options.elementwise_affine());
}

GroupNormImpl::GroupNormImpl(int64_t num_groups, int64_t num_channels)
    : GroupNormImpl(GroupNormOptions(num_groups, num_channels)) {}

GroupNormImpl::GroupNormImpl(const GroupNormOptions& settings) : options(settings) {
  GroupNormImpl::reset();
}

void GroupNormImpl::reset() {
  weight = register_parameter("weight", impl::empty_if(options.affine(), options.num_channels()));
  bias = register_parameter("bias", impl::empty_if(options.affine(), options.num_channels()));
  reset_parameters();
}

void GroupNormImpl::reset_parameters() {
  if (weight.defined()) init::ones_(weight);
  if (bias.defined()) init::zeros_(bias);
}

Tensor GroupNormImpl::forward(const Tensor& input) {
  const impl::TracedCall call(*this);
  return at::group_norm(input, options.num_groups(), weight, bias, options.eps());
}

void GroupNormImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this)
      .add(options.num_groups())
      .add(options.num_channels())
      .add("eps", options.eps())
      .add("affine", options.affine());
}

void LocalResponseNormImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this)
      .add(options.size())
      .add("alpha", options.alpha())
      .add("beta", options.beta())
      .add("k", options.k());
}

Tensor CrossMapLRN2dImpl::forward(const Tensor& input) {
  const impl::TracedCall call(*this);
  TORCH_CHECK(input.dim() == 4, "CrossMapLRN2d takes a batch of images, not sizes ", input.sizes());
  return functional::local_response_norm(input, options);
}

void CrossMapLRN2dImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this)
      .add(options.size())
      .add("alpha", options.alpha())
      .add("beta", options.beta())
      .add("k", options.k());
}

}  // namespace torch::nn
