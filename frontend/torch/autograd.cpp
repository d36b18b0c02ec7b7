#include <torch/autograd.h>

namespace torch::autograd {

Variable make_variable(const at::Tensor& data, bool requires_grad) {
  return data.defined() ? data.data().set_requires_grad(requires_grad) : data;
}

}  // namespace torch::autograd
