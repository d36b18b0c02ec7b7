#include <fstream>

#include "Bench.h"

namespace bench {
namespace {

// getrusage() would count the process that started this one too.
double peak_resident_kib() {
  std::ifstream status("/proc/self/status");
  double kib = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kib;
  }
  return kib;
}

}  // namespace

void add(const std::string& name, std::function<Work()> prepare, Cost cost) {
  const auto measure = [prepare = std::move(prepare), cost](benchmark::State& state) {
    torch::manual_seed(0);
    const Work work = prepare();
    state.counters["checksum"] = work().detach().abs().sum(torch::kDouble).item<double>();
    state.counters["bytes"] = cost.bytes;
    state.counters["flops"] = cost.flops;
    for (auto _ : state) benchmark::DoNotOptimize(work());
    state.counters["peak_kib"] = peak_resident_kib();
  };
  // The clock on the wall, since the work may be spread over threads.
  benchmark::RegisterBenchmark(name.c_str(), measure)->UseRealTime()->Unit(benchmark::kMicrosecond);
}

void add(const std::string& name, const std::vector<int64_t>& first,
         const std::vector<int64_t>& second, Tensor (*work)(const Tensor&, const Tensor&),
         Cost cost) {
  const auto prepare = [=]() -> Work {
    const Tensor a = torch::randn(first);
    return [work, a, b = torch::randn(second)] { return work(a, b); };
  };
  add(name, prepare, cost);
}

}  // namespace bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::AddCustomContext("threads", std::to_string(at::get_num_threads()));
  bench::add_operators();
  bench::add_models();
  bench::add_limits();
  return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 1;
}
