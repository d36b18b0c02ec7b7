// The timed programs of the chapter "CPU kernels": one matmul in six steps, and a roofline.
#include <ATen/Parallel.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <string>

#include "book.h"

namespace {

#if defined(__AVX512F__)
constexpr int kVectorBytes = 64;
#elif defined(__AVX__)
constexpr int kVectorBytes = 32;
#else
constexpr int kVectorBytes = 16;
#endif

// [naive]
// c += a @ b, where a is M by K, b is K by N, and all are contiguous.
constexpr int M = 192, K = 1024, N = 1024;

void naive(const float* a, const float* b, float* c) {
  for (int i = 0; i < M; ++i) {
    for (int j = 0; j < N; ++j) {
      for (int k = 0; k < K; ++k) c[i * N + j] += a[i * K + k] * b[k * N + j];
    }
  }
}
// [naive]

// [reordered]
void reordered(const float* a, const float* b, float* c) {
  for (int i = 0; i < M; ++i) {
    for (int k = 0; k < K; ++k) {
      const float left = a[i * K + k];
      for (int j = 0; j < N; ++j) c[i * N + j] += left * b[k * N + j];
    }
  }
}
// [reordered]

// [vectors]
using Vector = float __attribute__((vector_size(kVectorBytes), may_alias));
constexpr int kLanes = kVectorBytes / sizeof(float);

Vector load(const float* from) { return *reinterpret_cast<const Vector*>(from); }
void add_to(float* to, Vector terms) { *reinterpret_cast<Vector*>(to) += terms; }

void vectors(const float* a, const float* b, float* c) {
  for (int i = 0; i < M; ++i) {
    for (int k = 0; k < K; ++k) {
      const float left = a[i * K + k];
      for (int j = 0; j < N; j += kLanes) add_to(&c[i * N + j], left * load(&b[k * N + j]));
    }
  }
}
// [vectors]

// [microkernel]
constexpr int kRows = 6, kVectors = 2, kColumns = kVectors * kLanes;

// Adds `depth` terms to a kRows by kColumns tile of c. The unrolling puts `sums` in registers.
void microkernel(const float* a, const float* b, int b_stride, float* c, int depth) {
  Vector sums[kRows][kVectors] = {};
  for (int k = 0; k < depth; ++k) {
#pragma GCC unroll 12
    for (int t = 0; t < kRows * kVectors; ++t) {
      const int row = t / kVectors, v = t % kVectors;
      sums[row][v] += a[row * K + k] * load(&b[k * b_stride + v * kLanes]);
    }
  }
#pragma GCC unroll 12
  for (int t = 0; t < kRows * kVectors; ++t) {
    add_to(&c[t / kVectors * N + t % kVectors * kLanes], sums[t / kVectors][t % kVectors]);
  }
}

void register_tiles(const float* a, const float* b, float* c) {
  for (int i = 0; i < M; i += kRows) {
    for (int j = 0; j < N; j += kColumns) microkernel(&a[i * K], &b[j], N, &c[i * N + j], K);
  }
}
// [microkernel]

// [packed]
constexpr int kDepth = 128;  // A panel is 16 KiB at most, and so fits the L1 cache.

// Computes the columns of c from `first` up to `last`.
void packed_columns(const float* a, const float* b, float* c, int64_t first, int64_t last) {
  alignas(64) float panel[kDepth][kColumns];
  for (int k = 0; k < K; k += kDepth) {
    for (int64_t j = first; j < last; j += kColumns) {
      for (int r = 0; r < kDepth; ++r) std::memcpy(panel[r], &b[(k + r) * N + j], sizeof panel[r]);
      for (int i = 0; i < M; i += kRows) {
        microkernel(&a[i * K + k], &panel[0][0], kColumns, &c[i * N + j], kDepth);
      }
    }
  }
}

void cache_tiles(const float* a, const float* b, float* c) { packed_columns(a, b, c, 0, N); }
// [packed]

// [threads]
void threads(const float* a, const float* b, float* c) {
  at::parallel_for(0, N / kColumns, /*grain=*/1, [&](int64_t first, int64_t last) {
    packed_columns(a, b, c, first * kColumns, last * kColumns);
  });
}
// [threads]

// The shortest run in a third of a second. Other programs can only make a run longer.
template <class Body>
double seconds(const Body& body) {
  using Clock = std::chrono::steady_clock;
  const auto end = Clock::now() + std::chrono::milliseconds(333);
  std::chrono::duration<double> best = std::chrono::hours(1);
  do {
    const auto start = Clock::now();
    body();
    best = std::min<std::chrono::duration<double>>(best, Clock::now() - start);
  } while (Clock::now() < end);
  return best.count();
}

void print_machine() {
  std::ifstream description("/proc/cpuinfo");
  std::string line;
  while (std::getline(description, line) && !line.starts_with("model name")) continue;
  const std::string name = description ? line.substr(line.find(':') + 2) : "an unnamed processor";
  print("on", name + ", with", kLanes, "floats in a vector");
}

constexpr double kMatmulFlops = 2.0 * M * K * N;
using Matmul = void (*)(const float*, const float*, float*);

double checked_seconds(Matmul matmul) {
  const torch::Tensor a = torch::rand({M, K}), b = torch::rand({K, N}), c = torch::zeros({M, N});
  const auto run = [&] { matmul(a.data_ptr<float>(), b.data_ptr<float>(), c.data_ptr<float>()); };
  run();
  TORCH_CHECK(c.allclose(a.mm(b), 1e-4), "a matmul of this chapter is wrong");
  return seconds(run);
}

double library_seconds(int64_t rows, int64_t depth, int64_t columns) {
  const torch::Tensor a = torch::ones({rows, depth}), b = torch::ones({depth, columns});
  torch::Tensor c = torch::empty({rows, columns});
  return seconds([&] { torch::mm_out(c, a, b); });
}

double naive_seconds() {
  static const double once = checked_seconds(naive);
  return once;
}

void steps() {
  const auto report = [](const char* name, double time) {
    std::printf("%-24s %7.1f GFLOP/s %6.0f times as fast\n", name, kMatmulFlops / time * 1e-9,
                naive_seconds() / time);
  };
  print_machine();
  const int thread_count = std::min(2, at::get_num_threads());
  at::set_num_threads(1);
  report("1. naive", naive_seconds());
  report("2. loop order", checked_seconds(reordered));
  report("3. vectors", checked_seconds(vectors));
  report("4. register tiles", checked_seconds(register_tiles));
  report("5. cache tiles", checked_seconds(cache_tiles));
  report("   the library's mm", library_seconds(M, K, N));
  at::set_num_threads(thread_count);
  report(c10::str("6. threads: ", thread_count).c_str(), checked_seconds(threads));
  report("   the library's mm", library_seconds(M, K, N));
}

// Multiply-adds that touch no memory, and enough of them at once that none waits for another.
double peak_flops() {
  constexpr int kChains = 12, kRounds = 200'000;
  static volatile float unknown = 0.5F;
  const double time = seconds([] {
    const Vector factor = Vector{} + unknown;
    Vector chains[kChains];
    for (Vector& chain : chains) chain = Vector{} + unknown;
    for (int round = 0; round < kRounds; ++round) {
#pragma GCC unroll 12
      for (Vector& chain : chains) chain = chain * factor + factor;
    }
    for (const Vector& chain : chains) unknown = std::min(0.5F, chain[0]);
  });
  return 2.0 * kLanes * kChains * kRounds / time;
}

// Each matrix has 128 MiB, which is more than most caches hold.
void roofline() {
  constexpr int64_t kHeight = 4096, kWidth = 8192;
  constexpr double kCount = kHeight * kWidth;
  at::set_num_threads(1);
  const torch::Tensor x = torch::ones({kHeight, kWidth}), y = torch::ones({kHeight, kWidth});
  const torch::Tensor row = torch::ones({1, kWidth}), rows = torch::ones({64, kWidth});
  const auto linear = [&](const torch::Tensor& batch) {
    return seconds([&] { return torch::linear(batch, x); });
  };

  const double peak = peak_flops();
  const double adding = seconds([&] { y.add_(x); }), summing = seconds([&] { return x.sum(); });
  const double copying = seconds([&] { y.copy_(x); });
  const double bandwidth = kCount * std::max({12 / adding, 4 / summing, 8 / copying});
  print_machine();
  std::printf("arithmetic: %.0f GFLOP/s, memory: %.0f GB/s\n", peak * 1e-9, bandwidth * 1e-9);
  std::printf("%-22s %10s %8s %8s\n", "kernel", "flops/byte", "GFLOP/s", "of roof");
  const auto report = [&](const char* name, double flops, double bytes, double time) {
    const double roof = std::min(peak, bandwidth * flops / bytes);
    std::printf("%-22s %10.2f %8.1f %7.1f%%\n", name, flops / bytes, flops / time * 1e-9,
                100 * flops / time / roof);
  };
  constexpr double kMatmulBytes = 4.0 * (M * K + K * N + M * N);
  report("y += x", kCount, 12 * kCount, adding);
  report("x.sum()", kCount, 4 * kCount, summing);
  report("linear, batch 1", 2 * kCount, 4 * kCount, linear(row));
  report("linear, batch 4", 8 * kCount, 4 * kCount, linear(rows.narrow(0, 0, 4)));
  report("linear, batch 64", 128 * kCount, 4 * kCount, linear(rows));
  report("naive matmul", kMatmulFlops, kMatmulBytes, naive_seconds());
  report("with vectors", kMatmulFlops, kMatmulBytes, checked_seconds(vectors));
  report("with cache tiles", kMatmulFlops, kMatmulBytes, checked_seconds(cache_tiles));
}

}  // namespace

int main() { return run_parts({{"steps", steps}, {"roofline", roofline}}); }
