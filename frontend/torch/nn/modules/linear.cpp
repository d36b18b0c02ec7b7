#include <torch/nn/modules/linear.h>

#include <cmath>

namespace torch::nn {

LinearImpl::LinearImpl(const LinearOptions& settings)
    : options(settings),
      weight(register_parameter("weight",
                                torch::empty({options.out_features(), options.in_features()}))),
      bias(register_parameter("bias",
                              options.bias() ? torch::empty(options.out_features()) : Tensor())) {
  reset_parameters();
}

void LinearImpl::reset_parameters() {
  const NoGradGuard no_grad;
  const double bound =
      options.in_features() > 0 ? 1 / std::sqrt(static_cast<double>(options.in_features())) : 0;
  weight.uniform_(-bound, bound);
  if (bias.defined()) bias.uniform_(-bound, bound);
}

Tensor LinearImpl::forward(const Tensor& input) { return at::linear(input, weight, bias); }

void LinearImpl::pretty_print(std::ostream& out) const {
  out << "torch::nn::Linear(in_features=" << options.in_features()
      << ", out_features=" << options.out_features()
      << ", bias=" << (options.bias() ? "true" : "false") << ")";
}

}  // namespace torch::nn
