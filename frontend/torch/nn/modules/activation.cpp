#include <ATen/ops/activation.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/softmax.h>
#include <torch/nn/impl/Printer.h>
#include <torch/nn/impl/TracedCall.h>
#include <torch/nn/modules/activation.h>

namespace torch::nn {

Tensor impl::sigmoid_of(const Tensor& input) { return input.sigmoid(); }
Tensor impl::tanh_of(const Tensor& input) { return input.tanh(); }

namespace functional {

Tensor relu(const Tensor& input, const ReLUFuncOptions& options) {
  return options.inplace() ? at::relu_(impl::writable(input)) : at::relu(input);
}

Tensor relu6(const Tensor& input, const ReLU6FuncOptions& options) {
  return options.inplace() ? at::relu6_(impl::writable(input)) : at::relu6(input);
}

Tensor selu(const Tensor& input, const SELUFuncOptions& options) {
  return options.inplace() ? at::selu_(impl::writable(input)) : at::selu(input);
}

Tensor leaky_relu(const Tensor& input, const LeakyReLUFuncOptions& options) {
  return options.inplace() ? at::leaky_relu_(impl::writable(input), options.negative_slope())
                           : at::leaky_relu(input, options.negative_slope());
}

Tensor rrelu(const Tensor& input, const RReLUFuncOptions& options) {
  return options.inplace() ? at::rrelu_(impl::writable(input), options.lower(), options.upper(),
                                        options.training())
                           : at::rrelu(input, options.lower(), options.upper(), options.training());
}

Tensor elu(const Tensor& input, const ELUFuncOptions& options) {
  return options.inplace() ? at::elu_(impl::writable(input), options.alpha())
                           : at::elu(input, options.alpha());
}

Tensor celu(const Tensor& input, const CELUFuncOptions& options) {
  return options.inplace() ? at::celu_(impl::writable(input), options.alpha())
                           : at::celu(input, options.alpha());
}

Tensor hardtanh(const Tensor& input, const HardtanhFuncOptions& options) {
  return options.inplace()
             ? at::hardtanh_(impl::writable(input), options.min_val(), options.max_val())
             : at::hardtanh(input, options.min_val(), options.max_val());
}

Tensor threshold(const Tensor& input, const ThresholdFuncOptions& options) {
  return options.inplace()
             ? at::threshold_(impl::writable(input), options.threshold(), options.value())
             : at::threshold(input, options.threshold(), options.value());
}

Tensor gelu(const Tensor& input, const GELUFuncOptions& options) {
  return at::gelu(input, options.approximate());
}

Tensor glu(const Tensor& input, const GLUFuncOptions& options) {
  return at::glu(input, options.dim());
}

Tensor hardshrink(const Tensor& input, const HardshrinkFuncOptions& options) {
  return at::hardshrink(input, options.lambda());
}

Tensor softshrink(const Tensor& input, const SoftshrinkFuncOptions& options) {
  return at::softshrink(input, options.lambda());
}

Tensor softplus(const Tensor& input, const SoftplusFuncOptions& options) {
  return at::softplus(input, options.beta(), options.threshold());
}

Tensor softmax(const Tensor& input, const SoftmaxFuncOptions& options) {
  return at::softmax(input, options.dim(), options.dtype());
}

Tensor log_softmax(const Tensor& input, const LogSoftmaxFuncOptions& options) {
  return at::log_softmax(input, options.dim(), options.dtype());
}

Tensor softmin(const Tensor& input, const SoftminFuncOptions& options) {
  return softmax(-input, options);
}

Tensor silu(const Tensor& input) { return at::silu(input); }
Tensor mish(const Tensor& input) { return at::mish(input); }
Tensor logsigmoid(const Tensor& input) { return at::log_sigmoid(input); }
Tensor softsign(const Tensor& input) { return input / (input.abs() + 1); }
Tensor tanhshrink(const Tensor& input) { return input - input.tanh(); }
Tensor hardsigmoid(const Tensor& input) { return at::hardsigmoid(input); }
Tensor hardswish(const Tensor& input) { return at::hardswish(input); }
Tensor prelu(const Tensor& input, const Tensor& weight) { return at::prelu(input, weight); }

Tensor gumbel_softmax(const Tensor& logits, const GumbelSoftmaxFuncOptions& options) {
  const Tensor noise = at::empty_like(logits).exponential_().log();
  Tensor soft = ((logits - noise) / options.tau()).softmax(options.dim());
  if (!options.hard()) return soft;
  const Tensor winners = soft.argmax(options.dim(), /*keepdim=*/true);
  return at::zeros_like(soft).scatter_(options.dim(), winners, 1) - soft.detach() + soft;
}

}  // namespace functional

ThresholdImpl::ThresholdImpl(double threshold, double value)
    : Cloneable(ThresholdOptions(threshold, value)) {}

HardtanhImpl::HardtanhImpl(const HardtanhOptions& settings) : Cloneable(settings) {
  TORCH_CHECK(options.min_val() < options.max_val(), "Hardtanh: min_val is ", options.min_val(),
              ", which is not below max_val, ", options.max_val());
}

PReLUImpl::PReLUImpl(const PReLUOptions& settings) : options(settings) { PReLUImpl::reset(); }

void PReLUImpl::reset() {
  weight = register_parameter("weight", torch::full(options.num_parameters(), options.init()));
}

Tensor PReLUImpl::forward(const Tensor& input) {
  const impl::TracedCall call(*this);
  return at::prelu(input, weight);
}
Tensor SoftmaxImpl::forward(const Tensor& input) {
  const impl::TracedCall call(*this);
  return input.softmax(options.dim());
}
Tensor SoftminImpl::forward(const Tensor& input) {
  const impl::TracedCall call(*this);
  return (-input).softmax(options.dim());
}
Tensor LogSoftmaxImpl::forward(const Tensor& input) {
  const impl::TracedCall call(*this);
  return input.log_softmax(options.dim());
}

Tensor Softmax2dImpl::forward(const Tensor& input) {
  const impl::TracedCall call(*this);
  TORCH_CHECK(input.dim() == 3 || input.dim() == 4,
              "Softmax2d takes an image or a batch of them, not sizes ", input.sizes());
  return input.softmax(-3);
}

void ReLUImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this).flag("inplace", options.inplace());
}

void ReLU6Impl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this).flag("inplace", options.inplace());
}

void SELUImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this).flag("inplace", options.inplace());
}

void LeakyReLUImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this)
      .add("negative_slope", options.negative_slope())
      .flag("inplace", options.inplace());
}

Tensor RReLUImpl::forward(const Tensor& input) {
  const impl::TracedCall call(*this);
  return functional::rrelu(input, functional::RReLUFuncOptions()
                                      .lower(options.lower())
                                      .upper(options.upper())
                                      .inplace(options.inplace())
                                      .training(is_training()));
}

void RReLUImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this)
      .add("lower", options.lower())
      .add("upper", options.upper())
      .flag("inplace", options.inplace());
}

void ELUImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this).add("alpha", options.alpha()).flag("inplace", options.inplace());
}

void CELUImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this).add("alpha", options.alpha()).flag("inplace", options.inplace());
}

void HardtanhImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this)
      .add("min_val", options.min_val())
      .add("max_val", options.max_val())
      .flag("inplace", options.inplace());
}

void ThresholdImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this)
      .add("threshold", options.threshold())
      .add("value", options.value())
      .flag("inplace", options.inplace());
}

void GLUImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this).add("dim", options.dim());
}

void HardshrinkImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this).add(options.lambda());
}

void SoftshrinkImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this).add(options.lambda());
}

void SoftplusImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this).add("beta", options.beta()).add("threshold", options.threshold());
}

void SoftmaxImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this).add("dim", options.dim());
}

void SoftminImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this).add("dim", options.dim());
}

void LogSoftmaxImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this).add("dim", options.dim());
}

void PReLUImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this).add("num_parameters", options.num_parameters());
}

}  // namespace torch::nn
