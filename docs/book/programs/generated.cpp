// Those examples of generated.py that C++ can show too. The site has a tab for each.
#include "book.h"

int main() {
  const torch::Tensor x = torch::ones({3}), y = torch::ones({3});
  torch::Tensor out = torch::empty({3});

  Parts parts;
  parts.begin("forms");
  // [forms]
  const torch::Tensor z = torch::mul(x, y);
  x.mul_(y);
  torch::mul_out(out, x, y);
  // [forms]

  parts.begin("node");
  // [node]
  const torch::Tensor w = torch::ones({3}, torch::requires_grad());
  const auto node = (w * y).grad_fn();
  print(node->name());
  // [node]

  parts.begin("no_out");
  // [no_out]
  print_error([&] { torch::mul_out(out, w, y); });
  // [no_out]

  parts.begin("saved");
  // [saved]
  const torch::Tensor h = w.clone();
  const torch::Tensor product = h * y;
  h.zero_();
  product.sum().backward();
  print(w.grad());
  // [saved]

  parts.begin("end");
}
