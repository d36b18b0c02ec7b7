// Times small calls, large kernels, products and training. It uses libtorch's API and nothing else.
#include <benchmark/benchmark.h>
#include <torch/torch.h>

#include <string>

namespace {

using torch::Tensor;

// Registers `work`, which is given two random square matrices with `side` rows.
template <class Work>
void add(const std::string& name, int64_t side, Work work) {
  const auto measure = [=](benchmark::State& state) {
    torch::manual_seed(0);
    const Tensor a = torch::randn({side, side});
    const Tensor b = torch::randn({side, side});
    for (auto _ : state) benchmark::DoNotOptimize(work(a, b));
  };
  // The clock on the wall, since the work may be spread over threads.
  benchmark::RegisterBenchmark((name + "/" + std::to_string(side)).c_str(), measure)
      ->UseRealTime()
      ->Unit(side < 64 ? benchmark::kNanosecond : benchmark::kMicrosecond);
}

// On tiny tensors, the time is all dispatch, allocation and bookkeeping.
void add_small_calls() {
  add("small/empty_like", 3, [](auto& a, auto&) { return torch::empty_like(a); });
  add("small/transpose", 3, [](auto& a, auto&) { return a.t(); });
  add("small/multiply", 3, [](auto& a, auto& b) { return a * b; });
  add("small/add_number", 3, [](auto& a, auto&) { return a + 1; });
  add("small/copy_into", 3, [](auto& a, auto& b) { return a.copy_(b); });
  add("small/sum_item", 3, [](const Tensor& a, auto&) { return a.sum().item<float>(); });
  add("small/backward_of_32", 3, [](const Tensor& a, auto& b) {
    const Tensor leaf = a.detach().requires_grad_();
    Tensor x = leaf;
    for (int i = 0; i < 16; ++i) x = (x + b).tanh();
    x.sum().backward();
    return leaf.grad();
  });
}

// These operands are larger than a core's caches.
void add_large_kernels() {
  constexpr int64_t kSide = 1500;
  add("large/multiply", kSide, [](auto& a, auto& b) { return a * b; });
  add("large/add_row", kSide, [](auto& a, auto& b) { return a + b[0]; });
  add("large/transposed_copy", kSide, [](auto& a, auto&) { return a.t().contiguous(); });
  add("large/to_half", kSide, [](auto& a, auto&) { return a.to(torch::kHalf); });
  add("large/sigmoid", kSide, [](auto& a, auto&) { return a.sigmoid(); });
  add("large/sum_rows", kSide, [](auto& a, auto&) { return a.sum(1); });
  add("large/sum_columns", kSide, [](auto& a, auto&) { return a.sum(0); });
  add("large/argmax", kSide, [](auto& a, auto&) { return a.argmax(1); });
  add("large/softmax", kSide, [](auto& a, auto&) { return a.softmax(1); });
  add("large/stack", kSide, [](auto& a, auto& b) { return torch::stack({a, b}); });
  add("large/randn_like", kSide, [](auto& a, auto&) { return torch::randn_like(a); });
}

void add_products() {
  for (const int64_t side : {8, 64, 256, 1024}) {
    add("product/mm", side, [](auto& a, auto& b) { return a.mm(b); });
  }
  add("product/mv", 1024, [](auto& a, auto& b) { return a.mv(b[0]); });
}

// Forward, backward and the update, for a batch of the size given.
void mlp_step(benchmark::State& state) {
  torch::manual_seed(0);
  torch::nn::Linear hidden(784, 128);
  torch::nn::Linear output(128, 10);
  torch::optim::SGD optimizer({hidden->weight, hidden->bias, output->weight, output->bias},
                              torch::optim::SGDOptions(0.001));
  const Tensor images = torch::rand({state.range(0), 784});
  const Tensor targets = torch::randint(10, {state.range(0)}, torch::kLong);
  for (auto _ : state) {
    optimizer.zero_grad();
    torch::nll_loss(output(hidden(images).relu()).log_softmax(1), targets).backward();
    optimizer.step();
  }
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::AddCustomContext("threads", std::to_string(at::get_num_threads()));
  add_small_calls();
  add_large_kernels();
  add_products();
  benchmark::RegisterBenchmark("training/mlp_step", mlp_step)
      ->Arg(8)
      ->Arg(100)
      ->UseRealTime()
      ->Unit(benchmark::kMicrosecond);
  return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 1;
}
