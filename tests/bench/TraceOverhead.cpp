// Times the work that trace_overhead.py compares, and prints a name and nanoseconds on each line.
//
//     trace_overhead small    Small operators, with no trace recording.
//     trace_overhead cnn      A CNN's training step, by turns without a trace and with one.
#include <glass/Trace.h>
#include <torch/torch.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

namespace {

using torch::Tensor;

template <class Work>
double mean_ns(int calls, const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < calls; ++i) work();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start)
             .count() /
         calls;
}

// Whatever else the machine does only adds time, so the quickest of many short batches is the
// truest.
template <class Work>
void report(const char* name, int calls, const Work& work) {
  double best = mean_ns(calls, work);
  for (int batch = 0; batch < 100; ++batch) best = std::min(best, mean_ns(calls, work));
  std::printf("%s %.2f\n", name, best);
}

void time_small_operators() {
  const Tensor a = torch::randn({4, 4});
  const Tensor b = torch::randn({4, 4});
  const Tensor target = torch::zeros({4, 4});
  report("empty_like", 2000, [&] { torch::empty_like(a); });
  report("view", 2000, [&] { a.view({16}); });
  report("select", 2000, [&] { a[1][2]; });
  report("add", 2000, [&] { a + b; });
  report("add_number", 2000, [&] { a + 2.5; });
  report("copy_", 2000, [&] { target.copy_(a); });
  report("broadcast_mul", 2000, [&] { a* b[0]; });
  report("sum_item", 2000, [&] { a.sum().item<float>(); });
  report("mm", 2000, [&] { a.mm(b); });
  report("backward_of_32", 20, [&] {
    Tensor x = a.detach().requires_grad_();
    for (int i = 0; i < 16; ++i) x = (x + b).tanh();
    x.sum().backward();
  });
}

void time_cnn_step() {
  const auto parameter = [](torch::IntArrayRef sizes) {
    return (0.05 * torch::randn(sizes)).requires_grad_();
  };
  const std::vector<Tensor> w{parameter({16, 1, 3, 3}),    parameter({16}),
                              parameter({32, 16, 3, 3}),   parameter({32}),
                              parameter({10, 32 * 7 * 7}), parameter({10})};
  torch::optim::SGD optimizer(w, torch::optim::SGDOptions(0.001).momentum(0.9));
  const Tensor images = torch::rand({64, 1, 28, 28});
  const Tensor targets = torch::randint(10, {64}, torch::kLong);
  const auto step = [&] {
    optimizer.zero_grad();
    Tensor x = torch::max_pool2d(torch::conv2d(images, w[0], w[1], 1, 1).relu(), 2);
    x = torch::max_pool2d(torch::conv2d(x, w[2], w[3], 1, 1).relu(), 2);
    torch::nll_loss(torch::linear(x.flatten(1), w[4], w[5]).log_softmax(1), targets).backward();
    optimizer.step();
  };

  constexpr int kSteps = 3;
  double off = mean_ns(kSteps, step);
  double on = 1e18;
  for (int turn = 0; turn < 15; ++turn) {
    off = std::min(off, mean_ns(kSteps, step));
    const glass::Trace trace;
    on = std::min(on, mean_ns(kSteps, step));
    TORCH_CHECK(trace.dropped() == 0, "a full trace would flatter the figure");
    if (turn == 0) std::printf("events %zu\n", trace.events().size() / kSteps);
  }
  std::printf("off %.0f\non %.0f\n", off, on);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string mode = argc == 2 ? argv[1] : "";
  if (mode != "small" && mode != "cnn") {
    std::fputs("usage: trace_overhead small|cnn\n", stderr);
    return 2;
  }
  torch::manual_seed(0);
  mode == "small" ? time_small_operators() : time_cnn_step();
  return 0;
}
