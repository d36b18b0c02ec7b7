// The programs of the two chapters on CUDA kernels. They run on the host, under emulation.
#include <cstdio>

#include "book.h"
#include "lessons_on_host.h"
// These come second, since they need what the emulation defines.
#include <ATen/native/cuda/Philox.h>

#include "lessons.cu"

namespace {

void add() {
  // [add]
  const int count = 600, threads = 256, blocks = (count + threads - 1) / threads;
  const torch::Tensor a = torch::randn({count}), b = torch::randn({count});
  const torch::Tensor out = torch::empty({count});
  launch(lessons::add, blocks, threads, a.data_ptr<float>(), b.data_ptr<float>(),
         out.data_ptr<float>(), count);
  print(blocks, "blocks of", threads, "threads, and the sum is right:", out.equal(a + b));
  // [add]
}

void strided() {
  const torch::Tensor in = torch::ones({256 * 1024}), out = torch::empty({256});
  for (const int stride : {1, 2, 8, 1024}) {
    launch(lessons::copy_strided, 1, 256, in.data_ptr<float>(), stride, out.data_ptr<float>());
    std::printf("stride %4d: %zu bytes used, %zu fetched\n", stride, traffic.bytes_used(),
                traffic.bytes_fetched());
  }
}

// [sum]
float sum_on_gpu(const torch::Tensor& x) {
  float total = 0;
  launch(lessons::sum, 4, 256, x.data_ptr<float>(), static_cast<int>(x.numel()), &total);
  return total;
}

void sum() { print(sum_on_gpu(torch::ones({40000}))); }
// [sum]

void matmul() {
  constexpr int n = 64;
  const torch::Tensor a = torch::randn({n, n}), b = torch::randn({n, n});
  const auto report = [&](const char* name, auto kernel, int blocks) {
    const torch::Tensor c = torch::zeros({n, n});
    launch(kernel, blocks, 256, a.data_ptr<float>(), b.data_ptr<float>(), c.data_ptr<float>(), n);
    TORCH_CHECK(c.allclose(a.mm(b), 1e-4, 1e-4), name, " is wrong");
    std::printf("%-16s %2d blocks, %6zu loads, %5.2f flops/byte\n", name, blocks,
                traffic.loads.size(), 2.0 * n * n * n / traffic.bytes_used());
  };
  report("matmul_naive", lessons::matmul_naive, n * n / 256);
  report("matmul_tiled<1>", lessons::matmul_tiled<1>, (n / 16) * (n / 16));
  report("matmul_tiled<4>", lessons::matmul_tiled<4>, (n / 64) * (n / 64));
}

// [occupancy]
// How many blocks one SM of an H100 holds at once.
int resident_blocks(int threads, int registers, int shared_bytes) {
  const int warps = threads / 32;
  const int registers_of_warp = (32 * registers + 255) / 256 * 256;  // They come 256 at a time.
  const int warps_that_fit = 4 * (16384 / registers_of_warp);        // An SM has four quarters.
  const int by_shared_memory = 228 * 1024 / (shared_bytes + 1024);   // CUDA takes 1 KiB of each.
  return std::min({32, 64 / warps, warps_that_fit / warps, by_shared_memory});
}
// [occupancy]

void occupancy() {
  print("threads  registers  shared KiB  blocks  occupancy");
  const int cases[][3] = {{256, 32, 2}, {256, 56, 8}, {256, 255, 8}, {256, 32, 96}, {32, 32, 0}};
  for (const auto& [threads, registers, shared] : cases) {
    const int blocks = resident_blocks(threads, registers, shared * 1024);
    std::printf("%7d %10d %11d %7d %9d%%\n", threads, registers, shared, blocks,
                100 * blocks * threads / 2048);
  }
}

void tensor_cores() {
  torch::manual_seed(0);
  // [tensor_cores]
  const torch::Tensor a = torch::randn({64, 64}), b = torch::randn({64, 64});
  const torch::Tensor a16 = a.to(torch::kHalf), b16 = b.to(torch::kHalf),
                      c = torch::empty({64, 64});
  launch(lessons::matmul_tensor_cores, 2, 256, a16.data_ptr<half>(), b16.data_ptr<half>(),
         c.data_ptr<float>(), 64);
  const torch::Tensor rounded = a16.to(torch::kFloat).mm(b16.to(torch::kFloat));
  print("within 0.0001 of the product of the 16-bit inputs:", c.allclose(rounded, 0, 1e-4));
  print("within 0.001 of the float32 product:", c.allclose(a.mm(b), 0, 1e-3));
  print("within 0.1:", c.allclose(a.mm(b), 0, 0.1));
  // [tensor_cores]
}

void order() {
  // [order]
  const torch::Tensor x = torch::tensor({1e8F, 1.0F, -1e8F, 1.0F});
  float in_turn = 0;
  for (int i = 0; i < 4; ++i) in_turn += x[i].item<float>();
  print("a loop:", in_turn, " the kernel:", sum_on_gpu(x));
  // [order]
}

void reverse() {
  for (const bool waits : {false, true}) {
    const torch::Tensor x = torch::arange(1, 257, torch::kInt);
    const torch::Tensor expected = x.flip(0);
    launch(lessons::reverse, 1, 256, x.data_ptr<int>(), waits);
    print("waits:", waits, "wrong:", (x != expected).sum().item<int64_t>());
  }
}

void bits() {
  using at::native::cuda::philox;
  // [bits]
  for (const uint32_t counter : {0, 1, 1000000, 1}) {
    print("counter", counter, "gives", philox({{counter, 0, 0, 0}}, /*key=*/42).at[0] * 0x1p-32);
  }
  // [bits]
}

}  // namespace

int main() {
  return run_parts({{"add", add},
                    {"strided", strided},
                    {"sum", sum},
                    {"matmul", matmul},
                    {"occupancy", occupancy},
                    {"tensor_cores", tensor_cores},
                    {"order", order},
                    {"reverse", reverse},
                    {"bits", bits}});
}
