// Those examples of map.py that C++ can show too. The site has a tab for each.
#include "book.h"

int main() {
  // [setup]
  const torch::Tensor a = torch::ones({2, 3}, torch::requires_grad());
  torch::Tensor b = torch::tensor({10.0, 20.0, 30.0});
  // [setup]

  Parts parts;
  parts.begin("plus");
  // [plus]
  const torch::Tensor c = a + b;
  // [plus]

  parts.begin("result");
  // [result]
  print(c);
  // [result]

  parts.begin("backward");
  // [backward]
  c.sum().backward();
  print(a.grad());
  // [backward]

  parts.begin("unrecorded");
  // [unrecorded]
  torch::Tensor d;
  {
    const torch::NoGradGuard no_grad;
    d = a + b;
  }
  // [unrecorded]

  parts.begin("meta_setup");
  // [meta_setup]
  const torch::Tensor huge = torch::empty({1'000'000, 1'000'000}, torch::kMeta);
  // [meta_setup]

  parts.begin("meta");
  // [meta]
  print((huge + huge).sizes());
  // [meta]

  parts.begin("in_place");
  b += 1;

  parts.begin("end");
}
