// Those examples of views.py that C++ can show too. The site has a tab for each.
#include <string>

#include "book.h"

namespace {

// The nodes along the first edge of each, from the tensor back to a leaf.
std::string history(const torch::Tensor& tensor) {
  std::string names;
  for (auto node = tensor.grad_fn(); node; node = node->next_edge(0).function) {
    names += (names.empty() ? "" : " -> ") + node->name();
    if (node->next_edges().empty()) break;
  }
  return names;
}

void broken() {
  // [broken]
  const torch::Tensor x = torch::zeros({3}, torch::requires_grad());
  const torch::Tensor y = x.sigmoid();
  y.slice(0, 0, 2).mul_(2);
  print_error([&] { y.sum().backward(); });
  // [broken]
}

void versions() {
  // [versions]
  torch::Tensor x = torch::zeros({2, 2});
  const torch::Tensor row = x[0], other_row = x[1], copy = x.clone();
  row.add_(1);
  x += 0;
  x[0][0] = 5;
  print(x._version(), row._version(), other_row._version(), copy._version());
  // [versions]
}

void in_place() {
  // [in_place]
  const torch::Tensor x = torch::ones({3}, torch::requires_grad());
  const torch::Tensor y = x + 1;
  print(history(y));
  y.mul_(x);
  print(history(y));
  y.sum().backward();
  print(x.grad());
  // [in_place]
}

void rebased() {
  // [rebased]
  const torch::Tensor x = torch::ones({3}, torch::requires_grad());
  const torch::Tensor base = x + 1;
  const torch::Tensor head = base.slice(0, 0, 2), tail = base.slice(0, 1);
  print("tail:", history(tail));

  head.mul_(10);
  print("base:", history(base));
  print("tail:", history(tail));
  tail.sum().backward();
  print(x.grad());
  // [rebased]
}

void refused() {
  // [refused]
  const torch::Tensor w = torch::ones({4}, torch::requires_grad());
  print_error([&] { w.add_(1); });
  print_error([&] { w[0].add_(1); });
  print_error([&] { (w * 2).split(2)[0].add_(1); });
  // [refused]
}

void finding() {
  // [finding]
  const torch::Tensor x = torch::zeros({2, 3}, torch::requires_grad());
  torch::Tensor y = x.sigmoid();
  const torch::Tensor suspect = y.detach();  // It shares the counter, whatever becomes of y.
  y = y.flatten();
  print("after flatten:", suspect._version());
  y = torch::nn::functional::relu(y, torch::nn::functional::ReLUFuncOptions().inplace(true));
  print("after relu:   ", suspect._version());
  // [finding]
}

void pairs() {
  // [pairs]
  const torch::Tensor x = torch::ones({2}, torch::requires_grad());
  const torch::Tensor first = x.sin().relu_();
  const torch::Tensor second = x.exp().relu_();
  const torch::Tensor third = (x + 1).relu_().add_(1);
  // [pairs]
  for (const torch::Tensor& result : {first, second, third}) {
    print_error([&] { result.sum().backward(); });
  }
}

void early_step() {
  // [early_step]
  const torch::Tensor w = torch::ones({2}, torch::requires_grad());
  torch::optim::SGD optimizer({w}, 0.1);
  const torch::Tensor first = (w * w).sum(), second = w.sin().sum();
  first.backward();
  optimizer.step();
  print_error([&] { second.backward(); });
  // [early_step]
}

void filled() {
  // [filled]
  const torch::Tensor x = torch::tensor({1.0, 2.0}, torch::requires_grad());
  const torch::Tensor out = torch::zeros({3});
  out[0] = x[0] * 10;
  out[1] = x[1] * 20;
  out[0] = 7;
  out.sum().backward();
  // [filled]
  print(history(out));
  print(x.grad());
}

}  // namespace

int main() {
  return run_parts({{"broken", broken},
                    {"versions", versions},
                    {"in_place", in_place},
                    {"rebased", rebased},
                    {"refused", refused},
                    {"finding", finding},
                    {"pairs", pairs},
                    {"early_step", early_step},
                    {"filled", filled}});
}
