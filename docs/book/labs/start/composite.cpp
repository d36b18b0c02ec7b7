// Lab: an operator as a composite. The text is docs/book/labs/composite.md.
#include "checks/squareplus.h"

using torch::Tensor;

Tensor squareplus_composite(const Tensor& x, double b) {
  return x;  // TODO, steps 2 and 3.
}

TORCH_LIBRARY(lab, m) {
  // TODO, step 1: declare the operator.
}

// TODO, step 2: register squareplus_composite as its kernel.

// What callers use. The generator writes such a function for each built-in operator.
Tensor squareplus(const Tensor& x, double b) {
  static const auto op = c10::Dispatcher::singleton()
                             .findSchemaOrThrow("lab::squareplus", "")
                             .typed<Tensor(const Tensor&, double)>();
  return op.call(x, b);
}

int main() { return lab::check_composite(squareplus); }
