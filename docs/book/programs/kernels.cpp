// The programs of the chapter "CPU kernels".
#include <limits>

#include "book.h"

namespace {

void one_kernel() {
  torch::set_num_threads(1);
  // [one_kernel]
  const torch::Tensor a = torch::ones({100, 100});
  const torch::Tensor across = torch::ones({100, 100}, torch::kHalf).t();
  print_trace([&] { return a * across; });
  // [one_kernel]
}

void long_sum() {
  // [long_sum]
  const torch::Tensor ones = torch::ones({20'000'000});
  const float* elements = ones.data_ptr<float>();
  float total = 0;
  for (int64_t i = 0; i < ones.numel(); ++i) total += elements[i];
  print("a loop:", static_cast<int64_t>(total), " sum():", ones.sum().item<int64_t>());
  // [long_sum]
}

void windows() {
  // [windows]
  const torch::Tensor image = torch::arange(16.0).view({4, 4});
  const torch::Tensor filter = torch::tensor({1.0, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 3.0});

  // Two dimensions say where the window stands, and two more where it looks from there.
  const torch::Tensor patches = image.as_strided({2, 2, 3, 3}, {4, 1, 4, 1}).reshape({4, 9});
  print(patches);
  print(patches.mv(filter));
  print(torch::conv2d(image.view({1, 4, 4}), filter.view({1, 1, 3, 3})).flatten());
  // [windows]
}

void running_softmax() {
  // [running_softmax]
  const torch::Tensor scores = torch::tensor({1.0, 3.0, 2.0, 90.0, 89.0, 0.0});
  const torch::Tensor values = torch::arange(6.0);

  torch::Tensor largest = torch::full({}, -std::numeric_limits<float>::infinity());
  torch::Tensor total = torch::zeros({});
  torch::Tensor output = torch::zeros({});
  for (int64_t first = 0; first < 6; first += 3) {
    const torch::Tensor tile = scores.narrow(0, first, 3);
    const torch::Tensor now = torch::maximum(largest, tile.max());
    const torch::Tensor shrink = (largest - now).exp();
    const torch::Tensor weights = (tile - now).exp();
    total = total * shrink + weights.sum();
    output = output * shrink + weights.dot(values.narrow(0, first, 3));
    largest = now;
  }
  print(output / total, scores.softmax(0).dot(values));
  // [running_softmax]
}

}  // namespace

int main() {
  return run_parts({{"one_kernel", one_kernel},
                    {"long_sum", long_sum},
                    {"windows", windows},
                    {"running_softmax", running_softmax}});
}
