// A solution to the lab "An operator with a kernel and a derivative".
#include <ATen/Dispatch.h>
#include <ATen/Parallel.h>
#include <ATen/core/LegacyTypeDispatch.h>

#include <cmath>

#include "checks/squareplus.h"

using torch::Tensor;
using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

TORCH_LIBRARY(lab, m) { m.def("squareplus(Tensor x, float b=4.0) -> Tensor"); }

// What callers use. The generator writes such a function for each built-in operator.
Tensor squareplus(const Tensor& x, double b) {
  static const auto op = c10::Dispatcher::singleton()
                             .findSchemaOrThrow("lab::squareplus", "")
                             .typed<Tensor(const Tensor&, double)>();
  return op.call(x, b);
}

// Describes the result. It reads no element, so every device can share it.
Tensor squareplus_meta(const Tensor& x, double b) {
  TORCH_CHECK(b > 0, "b must be positive, and is ", b);
  return torch::empty(x.sizes(), x.options());
}

Tensor squareplus_cpu(const Tensor& x, double b) {
  Tensor y = squareplus_meta(x, b);
  const Tensor dense = x.contiguous();
  AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "squareplus", [&] {
    const scalar_t* in = dense.const_data_ptr<scalar_t>();
    scalar_t* out = y.data_ptr<scalar_t>();
    const auto shift = static_cast<scalar_t>(b);
    at::parallel_for(0, y.numel(), /*grain=*/32768, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) out[i] = (in[i] + std::sqrt(in[i] * in[i] + shift)) / 2;
    });
  });
  return y;
}

struct Squareplus : torch::autograd::Function<Squareplus> {
  static Tensor forward(AutogradContext* ctx, const Tensor& x, double b) {
    // Without the guard, the dispatcher would send this call straight back here.
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    Tensor y = squareplus(x, b);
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

Tensor squareplus_autograd(const Tensor& x, double b) { return Squareplus::apply(x, b); }

TORCH_LIBRARY_IMPL(lab, CPU, m) { m.impl("squareplus", squareplus_cpu); }
TORCH_LIBRARY_IMPL(lab, Meta, m) { m.impl("squareplus", squareplus_meta); }
TORCH_LIBRARY_IMPL(lab, Autograd, m) { m.impl("squareplus", squareplus_autograd); }

int main() { return lab::check_kernel(squareplus); }
