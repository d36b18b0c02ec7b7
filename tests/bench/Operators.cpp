// Single operators: small calls, large kernels, products, and how time grows with size.
#include "Bench.h"

namespace bench {
namespace {

using Operand = const Tensor&;
using Binary = Tensor (*)(Operand, Operand);

Tensor chain_and_backward(Operand a, Operand b, int length) {
  const Tensor leaf = a.detach().requires_grad_();
  Tensor x = leaf;
  for (int i = 0; i < length; i += 2) x = (x + b).tanh();
  x.sum().backward();
  return leaf.grad();
}

// On tiny tensors, the time is all dispatch, allocation and bookkeeping.
void add_small_calls() {
  const auto small = [](const char* name, Binary work) {
    add(std::string("overhead/") + name, {3, 3}, {3, 3}, work);
  };
  small("ones_like", [](Operand a, Operand) { return torch::ones_like(a); });
  small("transpose", [](Operand a, Operand) { return a.t(); });
  small("multiply", [](Operand a, Operand b) { return a * b; });
  small("add a number", [](Operand a, Operand) { return a + 1; });
  small("copy_", [](Operand a, Operand b) { return a.copy_(b); });
  small("sum", [](Operand a, Operand) { return a.sum(); });
  small("mm", [](Operand a, Operand b) { return a.mm(b); });
  small("32 steps and backward", [](Operand a, Operand b) { return chain_and_backward(a, b, 32); });
}

// These operands are larger than a core's own caches. `arrays` counts those read and written.
void add_large_kernels() {
  static constexpr int64_t kSide = 1500;
  const auto large = [](const char* name, double arrays, Binary work) {
    add(std::string("kernels/") + name, {kSide, kSide}, {kSide, kSide}, work,
        {.bytes = arrays * kSide * kSide * sizeof(float)});
  };
  large("multiply", 3, [](Operand a, Operand b) { return a * b; });
  large("add a row", 2, [](Operand a, Operand b) { return a + b[0]; });
  large("add a transpose", 3, [](Operand a, Operand b) { return a + b.t(); });
  large("transposed copy", 2, [](Operand a, Operand) { return a.t().contiguous(); });
  large("to half", 1.5, [](Operand a, Operand) { return a.to(torch::kHalf); });
  large("stack", 4, [](Operand a, Operand b) { return torch::stack({a, b}); });
  large("sigmoid", 2, [](Operand a, Operand) { return a.sigmoid(); });
  large("gelu", 2, [](Operand a, Operand) { return torch::gelu(a); });
  large("sum of rows", 1, [](Operand a, Operand) { return a.sum(1); });
  large("sum of columns", 1, [](Operand a, Operand) { return a.sum(0); });
  large("argmax", 1, [](Operand a, Operand) { return a.argmax(1); });
  large("softmax", 2, [](Operand a, Operand) { return a.softmax(1); });
  large("layer_norm", 2,
        [](Operand a, Operand b) { return torch::layer_norm(a, {kSide}, b[0], b[1]); });
  large("max_pool2d", 1.75,
        [](Operand a, Operand) { return torch::max_pool2d(a.view({-1, 30, 30}), 2); });
  large("randn_like", 1, [](Operand a, Operand) { return torch::randn_like(a); });
}

Cost multiplications(double count) { return {.flops = 2 * count}; }

Tensor convolution_gradients(Operand images, Operand filters) {
  const Tensor x = images.detach().requires_grad_();
  const Tensor w = filters.detach().requires_grad_();
  const Tensor y = torch::conv2d(x, w, {}, 1, 1);
  return torch::autograd::grad({y}, {x, w}, {y})[1];
}

void add_products() {
  const Binary product = [](Operand a, Operand b) { return a.matmul(b); };
  const Binary linear = [](Operand a, Operand b) { return torch::linear(a, b); };
  for (const int64_t n : {64, 257, 1024}) {
    add("products/mm " + std::to_string(n), {n, n}, {n, n}, product, multiplications(n * n * n));
  }
  add("products/bmm", {24, 100, 48}, {24, 48, 100}, product, multiplications(24 * 100 * 48 * 100));
  add("products/linear of 100 rows", {100, 1000}, {2000, 1000}, linear, multiplications(2e8));
  add("products/linear of 1 row", {1, 1000}, {2000, 1000}, linear, {.bytes = 8e6});
  constexpr double kThreeByThree = 4.0 * 28 * 28 * 128 * 128 * 9;
  add(
      "products/conv 3x3", {4, 128, 28, 28}, {128, 128, 3, 3},
      [](Operand x, Operand w) { return torch::conv2d(x, w, {}, 1, 1); },
      multiplications(kThreeByThree));
  add("products/conv 3x3 and backward", {4, 128, 28, 28}, {128, 128, 3, 3}, convolution_gradients,
      multiplications(3 * kThreeByThree));
  add(
      "products/conv 3x3 stride 2", {4, 64, 56, 56}, {128, 64, 3, 3},
      [](Operand x, Operand w) { return torch::conv2d(x, w, {}, 2, 1); },
      multiplications(kThreeByThree / 2));
  add(
      "products/conv 1x1", {4, 128, 28, 28}, {128, 128, 1, 1},
      [](Operand x, Operand w) { return torch::conv2d(x, w); }, multiplications(kThreeByThree / 9));
  add("products/conv depthwise", {4, 96, 28, 28}, {96, 1, 3, 3},
      [](Operand x, Operand w) { return torch::conv2d(x, w, {}, 1, 1, 1, 96); },
      {.bytes = 2.0 * 4 * 96 * 28 * 28 * sizeof(float)});
  add(
      "products/attention", {1, 4, 512, 64}, {1, 4, 512, 64},
      [](Operand q, Operand k) { return torch::scaled_dot_product_attention(q, k, k); },
      multiplications(2.0 * 4 * 512 * 512 * 64));
}

// Each is run at one size and at ten times that. Attention's work grows a hundredfold.
void add_growth() {
  for (const int64_t n : {1, 10}) {
    const std::string times = " x" + std::to_string(n);
    add("growth/elements" + times, {n * 4'000'000}, {1},
        [](Operand a, Operand b) { return (a * b).relu_(); });
    add("growth/graph nodes" + times, {3}, {n * 2000},
        [](Operand a, Operand b) { return chain_and_backward(a, a, static_cast<int>(b.size(0))); });
    add("growth/cat inputs" + times, [n]() -> Work {
      return [parts = torch::randn({n * 2000, 8}).unbind()] { return torch::cat(parts); };
    });
    add("growth/batch" + times, {n * 16, 16, 32, 32}, {32, 16, 3, 3}, convolution_gradients);
    add("growth/sequence" + times, {1, 2, n * 1000, 32}, {1, 2, n * 1000, 32},
        [](Operand q, Operand k) {
          return torch::scaled_dot_product_attention(q, k, k, {}, 0, /*is_causal=*/true);
        });
  }
}

}  // namespace

void add_operators() {
  add_small_calls();
  add_large_kernels();
  add_products();
  add_growth();
}

}  // namespace bench
