// Lab: an operator as a custom function. The text is docs/book/labs/custom_function.md.
#include "checks/squareplus.h"

using torch::Tensor;
using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

struct Squareplus : torch::autograd::Function<Squareplus> {
  static Tensor forward(AutogradContext* ctx, const Tensor& x, double b) {
    return x.clone();  // TODO, step 1.
  }

  static variable_list backward(AutogradContext* ctx, const variable_list& grads) {
    return {grads[0], Tensor()};  // TODO, step 2.
  }
};

Tensor squareplus(const Tensor& x, double b) { return Squareplus::apply(x, b); }

int main() { return lab::check_custom_function(squareplus); }
