// The programs of the chapter "CPU kernels".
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

}  // namespace

int main() {
  return run_parts({{"one_kernel", one_kernel}, {"long_sum", long_sum}, {"windows", windows}});
}
