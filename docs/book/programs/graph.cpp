// Those examples of graph.py that C++ can show too. The site has a tab for each.
#include <autograd/AccumulateGrad.h>

#include <string>
#include <thread>

#include "book.h"

namespace {

// [show]
void show(const torch::autograd::Node* node, size_t depth = 0) {
  std::cout << std::string(2 * depth, ' ');
  if (node == nullptr) {
    print("(nowhere)");
  } else if (const auto* sink = dynamic_cast<const torch::autograd::AccumulateGrad*>(node)) {
    print("AccumulateGrad into", sink->variable.detach());
  } else {
    print(node->name());
    for (const auto& edge : node->next_edges()) show(edge.function.get(), depth + 1);
  }
}
// [show]

void example() {
  // [example]
  const torch::Tensor a = torch::tensor(2.0, torch::requires_grad());
  const torch::Tensor b = torch::tensor(1.0, torch::requires_grad());
  const torch::Tensor one = torch::tensor(1.0);  // Python makes a tensor of a bare 1 too.
  const torch::Tensor e = (a + b) * (b + one);
  print(e);
  show(e.grad_fn().get());

  e.backward();
  print(a.grad(), b.grad());
  // [example]
}

void dynamic() {
  // [dynamic]
  const auto grow = [](torch::Tensor x) {
    while (x.item<float>() < 10) x = x * x;
    return x;
  };
  for (const double start : {20.0, 4.0, 2.0}) {
    const torch::Tensor x = torch::tensor(start, torch::requires_grad());
    const torch::Tensor y = grow(x);
    y.backward();
    print(c10::str("grow(", start, ") = ", y.item<float>(), ", with the slope"),
          x.grad().item<float>());
  }
  // [dynamic]
}

void cuts() {
  // [cuts]
  for (const bool detaches : {true, false}) {
    const torch::Tensor x = torch::zeros({2}, torch::requires_grad());
    const torch::Tensor y = x.exp();
    const torch::Tensor cut = detaches ? y.detach() : y.data();
    cut.add_(100);
    std::cout << (detaches ? "detach()" : "data()  ") << " version " << y._version() << ", ";
    try {
      y.sum().backward();
      print("gradient", x.grad());
    } catch (const c10::Error&) {
      print("and backward refuses");
    }
  }
  // [cuts]
}

void threads() {
  // [threads]
  const torch::Tensor w = torch::ones({2}, torch::requires_grad());
  const auto work = [&](const char* where) { print(where, w * 2); };

  const torch::NoGradGuard no_grad;
  work("this thread:");
  std::thread other(work, "another one:");
  other.join();
  // [threads]
}

void custom() {
  // [custom]
  using torch::autograd::AutogradContext, torch::autograd::variable_list;
  struct RoundThrough : torch::autograd::Function<RoundThrough> {
    static torch::Tensor forward(AutogradContext*, const torch::Tensor& x) { return x.round(); }
    static variable_list backward(AutogradContext*, variable_list grads) { return grads; }
  };

  const torch::Tensor x = torch::tensor({0.4, 1.6}, torch::requires_grad());
  for (const torch::Tensor& y : {x.round(), RoundThrough::apply(x)}) {
    print(y.detach(), torch::autograd::grad({y.sum()}, {x})[0]);
  }
  // [custom]
}

void not_a_leaf() {
  // [not_a_leaf]
  const torch::Tensor w = torch::ones({2}, torch::requires_grad()) * torch::tensor(0.5);
  (w * w).sum().backward();
  // [not_a_leaf]
  print("w.is_leaf():", w.is_leaf());
  show(w.grad_fn().get());
}

void running_total() {
  // [running_total]
  const torch::Tensor w = torch::tensor(1.0, torch::requires_grad());
  torch::Tensor total = torch::zeros({});
  for (int i = 0; i < 3; ++i) {
    const torch::Tensor loss = w.exp();
    total += loss;
  }
  // [running_total]
  show(total.grad_fn().get());
}

void half_cut() {
  // [half_cut]
  const torch::Tensor x = torch::tensor(3.0, torch::requires_grad());
  const torch::Tensor y = x * x.detach();
  y.backward();
  // [half_cut]
  show(y.grad_fn().get());
  print(x.grad());
}

}  // namespace

int main() {
  return run_parts({{"example", example},
                    {"dynamic", dynamic},
                    {"cuts", cuts},
                    {"threads", threads},
                    {"custom", custom},
                    {"not_a_leaf", not_a_leaf},
                    {"running_total", running_total},
                    {"half_cut", half_cut}});
}
