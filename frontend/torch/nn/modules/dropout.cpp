#include <torch/nn/impl/Printer.h>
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

}  // namespace

namespace functional {

Tensor dropout(const Tensor& input, const DropoutFuncOptions& options) {
  return options.inplace() ? at::dropout_(impl::writable(input), options.p(), options.training())
                           : at::dropout(input, options.p(), options.training());
}

Tensor dropout2d(const Tensor& input, const Dropout2dFuncOptions& options) {
  return options.inplace()
             ? at::feature_dropout_(impl::writable(input), options.p(), options.training())
             : at::feature_dropout(input, options.p(), options.training());
}

Tensor dropout3d(const Tensor& input, const Dropout3dFuncOptions& options) {
  return input.dim() == 5 ? dropout2d(input, options)
                          : dropout2d(input.unsqueeze(0), options).squeeze(0);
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
  return functional::dropout(input, for_mode<functional::DropoutFuncOptions>(*this));
}

Tensor Dropout2dImpl::forward(const Tensor& input) {
  return functional::dropout2d(input, for_mode<functional::Dropout2dFuncOptions>(*this));
}

Tensor Dropout3dImpl::forward(const Tensor& input) {
  return functional::dropout3d(input, for_mode<functional::Dropout3dFuncOptions>(*this));
}

Tensor AlphaDropoutImpl::forward(const Tensor& input) {
  return functional::alpha_dropout(input, for_mode<functional::AlphaDropoutFuncOptions>(*this));
}

Tensor FeatureAlphaDropoutImpl::forward(const Tensor& input) {
  return functional::feature_alpha_dropout(
      input, for_mode<functional::FeatureAlphaDropoutFuncOptions>(*this));
}

}  // namespace torch::nn
