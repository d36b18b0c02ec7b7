// Each test holds one promise of docs/limits.md. They say most under ThreadSanitizer.
#include <autograd/AccumulateGrad.h>
#include <glass/Autocast.h>
#include <glass/Sim.h>
#include <tests/support/Support.h>

#include <latch>

namespace torch::test {
namespace {

constexpr int kThreads = 4;
constexpr int kRounds = 25;

// Starts them together, so that they meet in whatever is made on first use.
void race(const std::function<void(int)>& body, int rounds = kRounds) {
  std::latch start(kThreads);
  on_threads(kThreads, [&](int thread) {
    start.arrive_and_wait();
    for (int round = 0; round < rounds; ++round) body(thread);
  });
}

TEST(Threads, AskAStaleViewOfADetachedBaseWhetherItRequiresAGradient) {
  const Tensor base = ones({4}, requires_grad()) * 2;
  const Tensor view = base.narrow(0, 1, 2);
  base.detach_().add_(1);
  race([&](int thread) { EXPECT_TRUE(thread % 2 == 0 ? view.requires_grad() : !view.is_leaf()); });
}

TEST(Threads, ReadViewAndPrintOneTensor) {
  const Tensor x = counting({2, 3}).requires_grad_();
  const std::string text = str(x);
  race([&](int /*thread*/) {
    EXPECT_VALUES(x.t()[1] * 2, 2, 8);
    EXPECT_EQ(str(x), text);
  });
  EXPECT_EQ(x.use_count(), 1U);
}

TEST(Threads, WriteDifferentElementsOfOneTensor) {
  const Tensor x = zeros({kThreads});
  race([&](int thread) { x[thread].add_(1); });
  EXPECT_SAME(x, full({kThreads}, double{kRounds}));
  EXPECT_EQ(x._version(), kThreads * kRounds);
}

TEST(Threads, UseOneViewWhoseHistoryIsStale) {
  const Tensor x = leaf({1, 2});
  const Tensor base = x.clone();
  const Tensor view = base[1];
  base.mul_(3);
  race([&](int /*thread*/) { EXPECT_VALUES(autograd::grad({view * 2}, {x}, {}, true)[0], 0, 6); });
}

TEST(Threads, RunOneModuleInEvalMode) {
  nn::Sequential model(nn::Conv2d(1, 2, 3), nn::BatchNorm2d(2), nn::Dropout(), nn::Flatten(),
                       nn::Linear(8, 3));
  nn::LSTM recurrent(3, 2);
  model->eval();
  const Tensor x = randn({2, 1, 4, 4});
  const auto run = [&] { return std::get<0>(recurrent(model->forward(x).unsqueeze(0))).detach(); };
  const Tensor expected = run();
  race([&](int thread) {
    const InferenceMode mode(thread % 2 == 0);
    EXPECT_SAME(run(), expected, 1e-6);
  });
}

TEST(Threads, SumTheirGradientsIntoOneModule) {
  nn::Linear layer(2, 1);
  std::atomic<int> calls = 0;
  layer->weight.register_hook([&](const Tensor& /*gradient*/) { ++calls; });
  race([&](int /*thread*/) { layer(ones({1, 2})).sum().backward(); });
  EXPECT_VALUES(layer->weight.grad(), kThreads * kRounds, kThreads * kRounds);
  EXPECT_EQ(calls, kThreads * kRounds);
}

TEST(Threads, RunOneRetainedGraph) {
  const Tensor x = leaf({1, 2});
  const Tensor middle = x * x;
  middle.retain_grad();
  middle[0].mul_(2);
  const Tensor y = middle.sum();
  race([&](int /*thread*/) { y.backward({}, /*retain_graph=*/true); });
  EXPECT_VALUES(x.grad(), 4 * kThreads * kRounds, 4 * kThreads * kRounds);
  EXPECT_VALUES(middle.grad(), kThreads * kRounds, kThreads * kRounds);
}

TEST(Threads, RaceToFreeOneGraphAndGetAGradientOrAnError) {
  const Tensor x = leaf({3});
  const Tensor y = (x * x).sum();
  std::atomic<int> passes = 0;
  race([&](int /*thread*/) {
    try {
      y.backward();
      ++passes;
    } catch (const c10::Error& error) {
      EXPECT_HOLDS(error.what(), "retain_graph");
    }
  });
  EXPECT_VALUES(x.grad(), 6.0 * passes);
}

// Python's `x.grad` and `x.grad = None` are these two calls.
TEST(Threads, TakeAndDropAGradientWhileOthersAddToIt) {
  const Tensor x = leaf({1, 2});
  autograd::impl::AutogradMeta& meta = *autograd::impl::get_autograd_meta(x);
  race([&](int thread) {
    if (thread > 0) return x.sum().backward();
    if (const Tensor grad = autograd::impl::load_grad(meta); grad.defined()) {
      EXPECT_EQ(grad.numel(), 2);
    }
    autograd::impl::store_grad(meta, Tensor());
  });
}

TEST(Threads, HaveModesOfTheirOwn) {
  const Tensor weight = ones({2, 2}).requires_grad_();
  const NoGradGuard not_inherited;
  race([&](int thread) {
    EXPECT_TRUE(GradMode::is_enabled());
    const AutoGradMode mode(thread % 2 == 0);
    const glass::Autocast mixed(kCPU, kBFloat16, thread < 2);
    const Tensor y = weight.mm(weight);
    EXPECT_EQ(y.requires_grad(), thread % 2 == 0);
    EXPECT_EQ(y.scalar_type(), thread < 2 ? kBFloat16 : kFloat);
  });
}

TEST(Threads, DrawFromOneGeneratorWithoutRepeatsOrGaps) {
  manual_seed(3);
  const Tensor expected = std::get<0>(rand({kThreads * kRounds}, kDouble).sort());
  manual_seed(3);
  const Tensor drawn = expected.new_zeros(expected.sizes());
  std::atomic<int64_t> next = 0;
  race([&](int /*thread*/) { drawn[next++].uniform_(); });
  EXPECT_SAME(std::get<0>(drawn.sort()), expected);
}

TEST(Threads, EachStartParallelKernels) {
  const ThreadCount two(2);
  const Tensor x = ones({200'000});
  race([&](int /*thread*/) { EXPECT_VALUES((x + x).sum(), 400'000); }, 3);
}

TEST(Threads, StartReadAndStopTracesWhileOthersCompute) {
  const Tensor x = leaf({1, 2});
  race(
      [&](int thread) {
        std::optional<glass::Trace> trace;
        if (thread < 2) trace.emplace();
        x.sigmoid().sum().backward();
        if (trace) {
          EXPECT_HOLDS(trace->text(), "SigmoidBackward0");
        }
      },
      5);
}

TEST(Threads, ShareADeviceEachOnItsOwnStream) {
  const Tensor x = ones({8}, glass::kSim);
  glass::sim::synchronize();
  race([&](int thread) {
    const StreamGuard guard(glass::sim::getStreamFromPool());
    const Tensor weight = full({8}, 2.0, glass::kSim).requires_grad_();
    (weight * x * thread).sum().backward();
    EXPECT_VALUES(weight.grad().sum().cpu(), 8.0 * thread);
  });
}

TEST(Threads, SaveAndLoadOneTensor) {
  const Tensor x = counting({3, 2}).t();
  race(
      [&](int /*thread*/) {
        std::stringstream file;
        save(x, file);
        Tensor loaded;
        load(loaded, file);
        EXPECT_SAME(loaded, x);
      },
      5);
}

}  // namespace
}  // namespace torch::test
