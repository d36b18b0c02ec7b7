// Lab: an operator with a kernel and a derivative. The text is docs/book/labs/kernel.md.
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

Tensor squareplus_cpu(const Tensor& x, double b) {
  return torch::zeros_like(x);  // TODO, steps 1 to 3.
}

TORCH_LIBRARY_IMPL(lab, CPU, m) { m.impl("squareplus", squareplus_cpu); }

// TODO, step 4: a kernel for the key Meta.

// TODO, step 5: a kernel for the key Autograd.

int main() { return lab::check_kernel(squareplus); }
