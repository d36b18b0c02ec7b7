// Those examples of engine.py that C++ can show too. The site has a tab for each.
#include "book.h"

namespace {

// [watch]
torch::Tensor watch(const char* name, torch::Tensor tensor) {
  tensor.register_hook(
      [name](const torch::Tensor& grad) { print(name, "gets", grad.item<float>()); });
  return tensor;
}
// [watch]

void order() {
  // [order]
  const torch::Tensor a = torch::tensor(2.0, torch::requires_grad());
  const torch::Tensor b = watch("b", torch::tensor(1.0, torch::requires_grad()));
  const torch::Tensor c = watch("c", a + b);
  const torch::Tensor d = watch("d", b + 1);
  const torch::Tensor e = watch("e", c * d);
  e.backward();
  // [order]
}

void weights() {
  // [weights]
  const torch::Tensor x = torch::tensor({1.0, 2.0, 3.0}, torch::requires_grad());
  print_error([&] { (x * x).backward(); });
  (x * x).backward(torch::tensor({1.0, 0.0, 10.0}));
  print(x.grad());
  // [weights]
}

void broadcast() {
  // [broadcast]
  const torch::Tensor bias = torch::zeros({3}, torch::requires_grad());
  const torch::Tensor y = torch::ones({4, 3}, torch::kDouble) + bias;
  y.sum().backward();
  print(bias.grad(), bias.grad().dtype());
  // [broadcast]
}

void adds_up() {
  // [adds_up]
  const torch::Tensor w = torch::tensor(1.0, torch::requires_grad());
  for (int i = 0; i < 3; ++i) {
    (w * 10).backward();
    print(w.grad());
  }
  // [adds_up]
}

void twice() {
  // [twice]
  const torch::Tensor x = torch::zeros({2}, torch::requires_grad());
  const torch::Tensor loss = x.exp().sum();
  loss.backward();
  print("the graph is still there:", loss.grad_fn()->next_edge(0).function->name());
  print_error([&] { loss.backward(); });
  // [twice]
}

void pruned() {
  // [pruned]
  const torch::Tensor a = torch::tensor(2.0, torch::requires_grad());
  const torch::Tensor b = torch::tensor(1.0, torch::requires_grad());
  const torch::Tensor c = watch("c", a + b);
  const torch::Tensor e = c * watch("d", b + 1);
  const torch::Tensor slope = torch::autograd::grad({e}, {a})[0];
  print(slope, a.grad().defined());
  // [pruned]
}

void higher() {
  // [higher]
  const torch::Tensor x = torch::tensor(2.0, torch::requires_grad());
  torch::Tensor y = x * x * x;
  for (int i = 0; i < 3; ++i) {
    y = torch::autograd::grad({y}, {x}, {}, /*retain_graph=*/true, /*create_graph=*/true)[0];
    print(y);
  }
  // [higher]
}

void branches() {
  // [branches]
  const torch::Tensor x = watch("x", torch::tensor(1.0, torch::requires_grad()));
  const torch::Tensor p1 = watch("p1", x * 2);
  const torch::Tensor q1 = watch("q1", x * 3);
  const torch::Tensor q2 = watch("q2", q1 * 5);
  const torch::Tensor p2 = watch("p2", p1 * 7);
  (p2 + q2).backward();
  // [branches]
}

void nothing_saved() {
  // [nothing_saved]
  const torch::Tensor x = torch::zeros({2}, torch::requires_grad());
  const torch::Tensor loss = (x + 1).sum();
  loss.backward();
  loss.backward();
  // [nothing_saved]
  print(x.grad());
}

void carried() {
  print_error([] {
    // [carried]
    const torch::Tensor w = torch::tensor(0.5, torch::requires_grad());
    torch::Tensor state = torch::tensor(1.0);
    for (int step = 0; step < 2; ++step) {
      state = (state * w).tanh();
      state.backward();
      print("step", step, "is done");
    }
    // [carried]
  });
}

}  // namespace

int main() {
  return run_parts({{"order", order},
                    {"weights", weights},
                    {"broadcast", broadcast},
                    {"adds_up", adds_up},
                    {"twice", twice},
                    {"pruned", pruned},
                    {"higher", higher},
                    {"branches", branches},
                    {"nothing_saved", nothing_saved},
                    {"carried", carried}});
}
