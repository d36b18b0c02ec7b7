// What this machine can do at best: multiply and add in registers, and move memory.
#include <cstring>

#include "Bench.h"

namespace bench {
namespace {

constexpr int64_t kRounds = 100'000;
constexpr int kChains = 12;  // Enough independent sums to hide each one's latency.

// Returns the flops that it did.
template <int kLanes>
[[gnu::always_inline]] inline double multiply_and_add() {
  using Vector [[gnu::vector_size(4 * kLanes)]] = float;
  float seed = 0.5F;
  benchmark::DoNotOptimize(seed);
  const Vector factor = Vector{} + seed;
  Vector sums[kChains];
#pragma GCC unroll 12
  for (int i = 0; i < kChains; ++i) sums[i] = factor + static_cast<float>(i);
  for (int64_t round = 0; round < kRounds; ++round) {
#pragma GCC unroll 12
    for (Vector& sum : sums) sum = sum * factor + factor;
  }
  Vector total = {};
#pragma GCC unroll 12
  for (const Vector& sum : sums) total += sum;
  float lanes[kLanes];
  std::memcpy(lanes, &total, sizeof lanes);
  benchmark::DoNotOptimize(lanes);
  return 2.0 * kRounds * kChains * kLanes;
}

#ifdef __x86_64__
[[gnu::target("avx512f")]] double with_avx512() { return multiply_and_add<16>(); }
[[gnu::target("avx2,fma")]] double with_avx2() { return multiply_and_add<8>(); }
#endif

double with_widest_vectors() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return with_avx512();
  if (__builtin_cpu_supports("fma")) return with_avx2();
#endif
  return multiply_and_add<4>();
}

void arithmetic(benchmark::State& state) {
  const int64_t threads = at::get_num_threads();
  state.counters["flops"] = with_widest_vectors() * static_cast<double>(threads);
  for (auto _ : state) {
    at::parallel_for(0, threads, 1, [](int64_t, int64_t) { with_widest_vectors(); });
  }
}

// The C library's search and copy are tuned for each processor. The first only reads.
void memory(benchmark::State& state, bool writes) {
  const int64_t bytes = state.range(0) << 20;
  const Tensor block = torch::zeros({bytes}, torch::kByte);
  uint8_t* data = block.data_ptr<uint8_t>();
  state.counters["bytes"] = static_cast<double>(bytes);
  for (auto _ : state) {
    at::parallel_for(0, writes ? bytes / 2 : bytes, 1, [&](int64_t begin, int64_t end) {
      benchmark::DoNotOptimize(
          writes ? std::memcpy(data + bytes / 2 + begin, data + begin, end - begin)
                 : std::memchr(data + begin, 1, end - begin));
    });
  }
}

}  // namespace

void add_limits() {
  benchmark::RegisterBenchmark("limits/arithmetic", arithmetic)
      ->UseRealTime()
      ->Unit(benchmark::kMicrosecond);
  for (const bool writes : {false, true}) {
    auto* limit =
        benchmark::RegisterBenchmark(writes ? "limits/copy" : "limits/read", memory, writes);
    for (const int64_t mebibytes : {2, 8, 16, 26, 34, 256}) limit->Arg(mebibytes);
    limit->UseRealTime()->Unit(benchmark::kMicrosecond);
  }
}

}  // namespace bench
