// A solution to the lab "An operator as a custom function".
#include "checks/squareplus.h"

using torch::Tensor;
using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

struct Squareplus : torch::autograd::Function<Squareplus> {
  static Tensor forward(AutogradContext* ctx, const Tensor& x, double b) {
    Tensor y = (x + (x * x + b).sqrt()) / 2;
    ctx->save_for_backward({y});
    ctx->saved_data["b"] = b;
    return y;
  }

  static variable_list backward(AutogradContext* ctx, const variable_list& grads) {
    const Tensor squared = ctx->get_saved_variables()[0].square();
    const double b = ctx->saved_data["b"].toDouble();
    return {grads[0] * squared / (squared + b / 4), Tensor()};
  }
};

Tensor squareplus(const Tensor& x, double b) { return Squareplus::apply(x, b); }

int main() { return lab::check_custom_function(squareplus); }
