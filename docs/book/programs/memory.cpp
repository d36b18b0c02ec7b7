// Those examples of memory.py that C++ can show too. The site has a tab for each.
#include <glass/Sim.h>

#include <cstdio>

#include "book.h"

namespace {

constexpr double kMiB = 1 << 20;

// [model]
torch::nn::Sequential make_model(int blocks = 4) {
  torch::nn::Sequential model;
  for (int i = 0; i < blocks; ++i) {
    model->push_back(torch::nn::LayerNorm(torch::nn::LayerNormOptions({256})));
    model->push_back(torch::nn::Linear(256, 1024));
    model->push_back(torch::nn::GELU());
    model->push_back(torch::nn::Linear(1024, 256));
  }
  model->to(glass::kSim);
  return model;
}

c10::CachingAllocator::Stat allocated() { return glass::sim::getDeviceStats().allocated_bytes[0]; }

void show(const std::string& label) {
  std::printf("%-22s now %3.0f MiB, peak %3.0f MiB\n", label.c_str(), allocated().current / kMiB,
              allocated().peak / kMiB);
  glass::sim::resetPeakStats();
}
// [model]

void phases() {
  // [phases]
  torch::nn::Sequential model = make_model();
  const torch::Tensor batch = torch::ones({1024, 256}, glass::kSim);
  torch::optim::AdamW optimizer(model->parameters());
  show("model and batch");
  for (const int step : {1, 2}) {
    const torch::Tensor loss = model(batch).sum();
    show(c10::str("forward ", step));
    loss.backward();
    show(c10::str("backward ", step));
    optimizer.step();
    show(c10::str("step ", step));
    optimizer.zero_grad();
  }
  // [phases]
}

void leak() {
  glass::sim::emptyCache();
  glass::sim::resetPeakStats();
  torch::nn::Sequential model = make_model();
  const torch::Tensor batch = torch::ones({1024, 256}, glass::kSim);
  // [leak]
  model->eval();
  std::vector<torch::Tensor> scores;
  for (int number = 0; number < 3; ++number) {
    scores.push_back(model(batch).mean());
    show(c10::str("validation batch ", number));
  }
  // [leak]
}

void frozen() {
  glass::sim::emptyCache();
  const torch::Tensor batch = torch::ones({1024, 256}, glass::kSim);
  // [frozen]
  for (const size_t trained : {0, 3}) {
    torch::nn::Sequential model = make_model();
    for (size_t layer = 0; layer < model->size(); ++layer) {
      for (const auto& p : model[layer]->parameters()) p.requires_grad_(layer / 4 == trained);
    }
    const int64_t before = allocated().current;
    const torch::Tensor loss = model(batch).sum();
    print("block", trained, "learns:", (allocated().current - before) >> 20, "MiB saved");
  }
  // [frozen]
}

}  // namespace

int main() { return run_parts({{"phases", phases}, {"leak", leak}, {"frozen", frozen}}); }
