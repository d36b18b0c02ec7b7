// The programs of the chapter "TensorIterator and broadcasting".
#include <ATen/TensorIterator.h>

#include <cmath>

#include "book.h"

namespace {

// [show]
void show_plan(const char* name, const torch::Tensor& a, const torch::Tensor& b) {
  const torch::Tensor out;  // Undefined, so the iterator makes it.
  const auto iter = at::TensorIteratorConfig().add_output(out).add_input(a).add_input(b).build();
  print(name, " loop", iter.shape(), " out", iter.strides(0), " a", iter.strides(1), " b",
        iter.strides(2));
}
// [show]

void broadcast() {
  // [broadcast]
  const torch::Tensor column = torch::tensor({10, 20}).view({2, 1});
  const torch::Tensor row = torch::tensor({1, 2, 3});
  print(column + row);
  print_error([&] { return row + column.flatten(); });
  // [broadcast]
}

void plans() {
  // [plans]
  const torch::Tensor x = torch::ones({2, 3, 4});
  show_plan("alike     ", x, x);
  show_plan("with a row", x, torch::ones({4}));
  show_plan("permuted  ", x.permute({2, 0, 1}), x.permute({2, 0, 1}));
  show_plan("crossed   ", torch::ones({3, 4}), torch::ones({4, 3}).t());
  // [plans]
}

void order() {
  // [order]
  const torch::Tensor by_rows = torch::ones({3, 4});
  const torch::Tensor by_columns = torch::ones({4, 3}).t();
  print((by_rows + by_columns).strides(), (by_columns + by_rows).strides());
  // [order]
}

// [own]
torch::Tensor distance(const torch::Tensor& a, const torch::Tensor& b) {
  const torch::Tensor out;
  auto iter = at::TensorIteratorConfig().add_output(out).add_input(a).add_input(b).build();
  TORCH_CHECK(iter.dtype() == torch::kFloat, "distance() takes floats");

  iter.for_each([](char** data, const int64_t* strides, int64_t count) {
    print("a run of", count);
    const auto element = [&](int operand, int64_t i) -> float& {
      return *reinterpret_cast<float*>(data[operand] + i * strides[operand]);
    };
    for (int64_t i = 0; i < count; ++i) element(0, i) = std::abs(element(1, i) - element(2, i));
  });
  return iter.output();
}
// [own]

void own() {
  // [use_own]
  const torch::Tensor points = torch::tensor({0.0, 1.0, 5.0});
  print(distance(points.view({3, 1}), points));
  // [use_own]
}

void overlap() {
  // [overlap]
  const torch::Tensor x = torch::arange(4);
  print_error([&] { return x.slice(0, 1, 4).add_(x.slice(0, 0, 3)); });
  print_error([&] { return x.expand({2, 4}).add_(1); });
  print_error([&] { return x.add_(torch::ones({2, 4}, torch::kLong)); });
  // [overlap]
}

void gradient() {
  // [gradient]
  const torch::Tensor bias = torch::zeros({3}, torch::requires_grad());
  (torch::ones({5, 3}) + bias).sum().backward();
  print(bias.grad());
  // [gradient]
}

void wrong_loss() {
  // [wrong_loss]
  const torch::Tensor target = torch::tensor({1.0, 2.0, 3.0});
  const torch::Tensor prediction = target.view({3, 1});
  print((prediction - target).pow(2).mean());
  // [wrong_loss]
}

void channels() {
  // [channels]
  const torch::Tensor images = torch::ones({8, 3, 32, 32});
  const torch::Tensor mean = torch::ones({3, 1, 1});
  // [channels]
  show_plan("contiguous   ", images, mean);
  show_plan("channels last", images.contiguous(torch::MemoryFormat::ChannelsLast), mean);
}

void reduction() {
  // [reduction]
  const torch::Tensor x = torch::ones({5, 3});
  torch::Tensor sums = torch::zeros({1, 3});
  const auto iter = at::TensorIterator::reduce_op(sums, x);
  print("loop", iter.shape(), " sums", iter.strides(0), " x", iter.strides(1));
  // [reduction]
}

}  // namespace

int main() {
  return run_parts({{"broadcast", broadcast},
                    {"plans", plans},
                    {"order", order},
                    {"own", own},
                    {"overlap", overlap},
                    {"gradient", gradient},
                    {"wrong_loss", wrong_loss},
                    {"channels", channels},
                    {"reduction", reduction}});
}
