// The examples of the chapter on CUDA kernels. They run on the host, under the tests' emulation.
#include <tests/emulation/device/Emulator.h>

#include "book.h"
// These come second, since they need what the emulation defines.
#include <ATen/native/cuda/Philox.h>

#include <ATen/native/cuda/Fold.cuh>

namespace {

using namespace at::native::cuda;

void print_launches() {
  for (const auto& [name, blocks] : std::exchange(emulation::launches, {})) {
    print("launched", name, "with", blocks, "x", kBlockSize, "threads");
  }
}

// [who]
__global__ void who_kernel(int64_t* out, int64_t count) {
  for (const int64_t i : grid_indices(count)) out[i] = 1000 * blockIdx.x + threadIdx.x;
}

void who() {
  const torch::Tensor x = torch::empty({600}, torch::kLong);
  launch_threads("who", who_kernel, x.numel(), x.data_ptr<int64_t>(), x.numel());
  print_launches();
  print(x.slice(0, 254, 258), x.slice(0, -2));
}
// [who]

// [total]
struct RowSums {
  using Total = float;
  const float* terms;
  int64_t length;
  float* sums;

  __device__ float identity() const { return 0; }
  __device__ float merge(float a, float b) const { return a + b; }
  __device__ int64_t locate(int64_t row) const { return row * length; }
  __device__ float load(int64_t start, int64_t i) const { return terms[start + i]; }
  __device__ float lift(int64_t /*start*/, int64_t /*i*/, float term) const { return term; }
  __device__ void finish(int64_t row, int64_t /*start*/, float total) const { sums[row] = total; }
};

torch::Tensor sum_rows(const torch::Tensor& x) {
  torch::Tensor sums = torch::empty({x.size(0)});
  fold("sum", RowSums{x.data_ptr<float>(), x.size(1), sums.data_ptr<float>()},
       along_rows(x.size(0), x.size(1)));
  print_launches();
  return sums;
}

void total() {
  print(sum_rows(torch::ones({100, 400})).slice(0, 0, 3));
  print(sum_rows(torch::ones({1, 40000})));
}
// [total]

void order() {
  // [order]
  const torch::Tensor x = torch::tensor({1e8F, 1.0F, -1e8F, 1.0F});
  float in_turn = 0;
  for (int i = 0; i < 4; ++i) in_turn += x[i].item<float>();
  const auto as_a_team = sum_rows(x.view({1, 4})).item<float>();
  print("in turn:", in_turn, "as a team:", as_a_team);
  // [order]
}

// [reverse]
__global__ void reverse_kernel(int* values, bool waits) {
  __shared__ int copy[kBlockSize];
  copy[threadIdx.x] = values[threadIdx.x];
  if (waits) __syncthreads();
  values[threadIdx.x] = copy[kBlockSize - 1 - threadIdx.x];
}
// [reverse]

void reverse() {
  for (const bool waits : {false, true}) {
    const torch::Tensor x = torch::arange(1, kBlockSize + 1, torch::kInt);
    const torch::Tensor expected = x.flip(0);
    launch_blocks("reverse", reverse_kernel, 1, x.data_ptr<int>(), waits);
    print("waits:", waits, "wrong:", (x != expected).sum().item<int64_t>());
  }
  emulation::launches.clear();
}

void bits() {
  // [bits]
  for (const uint32_t counter : {0, 1, 1000000, 1}) {
    print("counter", counter, "gives", philox({{counter, 0, 0, 0}}, /*key=*/42).at[0] * 0x1p-32);
  }
  // [bits]
}

}  // namespace

int main() {
  return run_parts(
      {{"who", who}, {"total", total}, {"order", order}, {"reverse", reverse}, {"bits", bits}});
}
