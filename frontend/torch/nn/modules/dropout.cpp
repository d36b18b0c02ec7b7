#include <ATen/ops/dropout.h>
#include <torch/nn/impl/Printer.h>
#include <torch/nn/impl/TracedCall.h>
#include <torch/nn/modules/dropout.h>

namespace torch::nn {
namespace {

template <class FuncOptions>
FuncOptions for_mode(const impl::Dropping& module) {
  return FuncOptions()
      .p(module.options.p())
      .inplace(module.options.inplace())
      .training(module.is_training());
}

// Whatever lacks a batch, channels and `axes` more dimensions is taken as one example.
Tensor drop_channels(const Tensor& input, int64_t axes,
                     const functional::DropoutFuncOptions& options) {
  const bool is_batch = input.dim() == axes + 2;
  Tensor batch = is_batch ? input : input.unsqueeze(0);
  batch = options.inplace() ? at::feature_dropout_(batch, options.p(), options.training())
                            : at::feature_dropout(batch, options.p(), options.training());
  return is_batch ? batch : batch.squeeze(0);
}

}  // namespace

namespace functional {

Tensor dropout(const Tensor& input, const DropoutFuncOptions& options) {
  return options.inplace() ? at::dropout_(impl::writable(input), options.p(), options.training())
                           : at::dropout(input, options.p(), options.training());
}

Tensor dropout2d(const Tensor& input, const Dropout2dFuncOptions& options) {
  return drop_channels(input, 2, options);
}

Tensor dropout3d(const Tensor& input, const Dropout3dFuncOptions& options) {
  return drop_channels(input, 3, options);
}

Tensor alpha_dropout(const Tensor& input, const AlphaDropoutFuncOptions& options) {
  return options.inplace()
             ? at::alpha_dropout_(impl::writable(input), options.p(), options.training())
             : at::alpha_dropout(input, options.p(), options.training());
}

Tensor feature_alpha_dropout(const Tensor& input, const FeatureAlphaDropoutFuncOptions& options) {
  return options.inplace()
             ? at::feature_alpha_dropout_(impl::writable(input), options.p(), options.training())
             : at::feature_alpha_dropout(input, options.p(), options.training());
}

}  // namespace functional

impl::Dropping::Dropping(const DropoutOptions& settings) : Configured(settings) {
  TORCH_CHECK(options.p() >= 0 && options.p() <= 1, "dropout takes a probability, not ",
              options.p());
}

void impl::Dropping::pretty_print(std::ostream& out) const {
  Printer(out, *this).add("p", options.p()).add("inplace", options.inplace());
}

Tensor DropoutImpl::forward(const Tensor& input) {
  const impl::TracedCall call(*this);
  return functional::dropout(input, for_mode<functional::DropoutFuncOptions>(*this));
}

Tensor Dropout2dImpl::forward(const Tensor& input) {
  const impl::TracedCall call(*this);
  return functional::dropout2d(input, for_mode<functional::Dropout2dFuncOptions>(*this));
}

Tensor Dropout3dImpl::forward(const Tensor& input) {
  const impl::TracedCall call(*this);
  return functional::dropout3d(input, for_mode<functional::Dropout3dFuncOptions>(*this));
}

Tensor AlphaDropoutImpl::forward(const Tensor& input) {
  const impl::TracedCall call(*this);
  return functional::alpha_dropout(input, for_mode<functional::AlphaDropoutFuncOptions>(*this));
}

Tensor FeatureAlphaDropoutImpl::forward(const Tensor& input) {
  const impl::TracedCall call(*this);
  return functional::feature_alpha_dropout(
      input, for_mode<functional::FeatureAlphaDropoutFuncOptions>(*this));
}

}  // namespace torch::nn
