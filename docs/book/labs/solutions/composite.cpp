// A solution to the lab "An operator as a composite".
#include "checks/squareplus.h"

using torch::Tensor;

Tensor squareplus_composite(const Tensor& x, double b) {
  TORCH_CHECK(b > 0, "b must be positive, and is ", b);
  return (x + (x * x + b).sqrt()) / 2;
}

TORCH_LIBRARY(lab, m) { m.def("squareplus(Tensor x, float b=4.0) -> Tensor"); }

TORCH_LIBRARY_IMPL(lab, CompositeImplicitAutograd, m) {
  m.impl("squareplus", squareplus_composite);
}

// What callers use. The generator writes such a function for each built-in operator.
Tensor squareplus(const Tensor& x, double b) {
  static const auto op = c10::Dispatcher::singleton()
                             .findSchemaOrThrow("lab::squareplus", "")
                             .typed<Tensor(const Tensor&, double)>();
  return op.call(x, b);
}

int main() { return lab::check_composite(squareplus); }
