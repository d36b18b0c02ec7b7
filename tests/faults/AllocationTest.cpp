// Fails each allocation of some work in turn.
#include <c10/core/CPUAllocator.h>
#include <glass/Autocast.h>
#include <glass/Sim.h>
#include <tests/faults/Heap.h>
#include <tests/faults/Trainee.h>

namespace torch::test {
namespace {

// An allocator tries twice, so it takes two failures in a row to get its own error.
constexpr int64_t kRunsOfFailures[] = {2, INT64_MAX};

struct Trial {
  std::function<void()> prepare = [] {};
  std::function<void()> work;
  std::function<void()> check = [] {};  // Runs next, on the same thread, with memory to be had.
};

// Returns whether the allocation with this number was reached. A new thread has empty pools, so
// that what they would serve can fail too.
bool attempt(const Trial& trial, int64_t first, int64_t how_many, int64_t& errors) {
  bool was_reached = false;
  std::thread([&] {
    SCOPED_TRACE(str(how_many, " allocations fail from number ", first));
    trial.prepare();
    c10::impl::empty_cpu_cache();
    const DispatchKeySet excluded = c10::impl::local_keys.excluded_;
    std::exception_ptr error;
    {
      const FailingAllocations failing(first, how_many);
      try {
        trial.work();
      } catch (...) {
        error = std::current_exception();
      }
      was_reached = failing.has_failed();
    }
    errors += error != nullptr;
    try {
      if (error) std::rethrow_exception(error);
    } catch (const std::bad_alloc&) {         // NOLINT(bugprone-empty-catch): as it should be
    } catch (const c10::OutOfMemoryError&) {  // NOLINT(bugprone-empty-catch): so is this
    } catch (const std::exception& other) {
      // A loader wraps its workers' errors.
      const std::string_view text = other.what();
      EXPECT_TRUE(text.find("bad_alloc") != text.npos || text.find("memory") != text.npos) << text;
    }
    EXPECT_TRUE(GradMode::is_enabled());
    EXPECT_EQ(c10::impl::local_keys.excluded_, excluded);
    trial.check();
  }).join();
  return was_reached;
}

int64_t sweep(const Trial& trial, int64_t how_many) {
  int64_t errors = 0;
  int64_t first = 0;
  while (!::testing::Test::HasFailure() && attempt(trial, first, how_many, errors)) ++first;
  return errors;
}

// The first sweep also meets what is made only once. The second must leave nothing behind.
void fail_each_allocation(const Trial& trial) {
  EXPECT_GT(sweep(trial, kRunsOfFailures[0]), 10);
  // Threads that outlive the work, OpenMP's and the streams', hold a little that varies.
  const bool is_alone =
      get_num_threads() == 1 && glass::sim::getDeviceStats(0).num_device_alloc == 0;
  c10::impl::empty_cpu_cache();
  const int64_t objects = live_objects();
  const int64_t bytes = heap_bytes();
  const int64_t errors = sweep(trial, kRunsOfFailures[1]);
  c10::impl::empty_cpu_cache();
  EXPECT_GT(errors, 10);
  EXPECT_LE(live_objects() - objects, is_alone ? 0 : 16);
  EXPECT_LE(heap_bytes() - bytes, is_alone ? 16 << 10 : 1 << 20);
  ::testing::Test::RecordProperty("errors", static_cast<int>(errors));
}

// A kernel that failed on a stream is reported at the next wait.
void settle(Device device) {
  for (bool is_clean = device.is_cpu(); !is_clean;) {
    try {
      glass::sim::synchronize();
      is_clean = true;
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    }
  }
}

// Adam moves a weight by the same amount at each step for as long as its gradient stays the same.
// So the step after a failure comes out right only if the optimizer's state is still consistent.
void fail_in_training(Device device, int64_t batch, const std::function<void(Trainee&)>& step) {
  Trainee trainee(device, batch);
  Tensor expected;
  const size_t owners = trainee.owners();
  const auto prepare = [&] {
    if (!expected.defined()) {
      step(trainee);
      expected = trainee.outcome();
    }
    trainee.rewind();
    trainee.renew_optimizer();
    settle(device);
  };
  const auto check = [&] {
    settle(device);
    // What was queued behind a kernel that failed is dropped, and its results are undefined.
    if (!device.is_cpu()) trainee.renew_optimizer();
    trainee.rewind();
    step(trainee);
    EXPECT_SAME(trainee.outcome(), expected, 1e-4);
    EXPECT_EQ(trainee.owners(), owners);
  };
  fail_each_allocation({prepare, [&] { step(trainee); }, check});
}

class Allocation : public ::testing::Test {
  ThreadCount one_{1};
};

TEST_F(Allocation, FailureInATrainingStepIsAnErrorAndTheNextStepIsRight) {
  fail_in_training(kCPU, 4, [](Trainee& trainee) { trainee.step(); });
}

TEST_F(Allocation, FailureWhileTracingLeavesATraceThatCanBeRead) {
  std::unique_ptr<glass::Trace> trace;
  size_t events = 0;
  size_t dropped = 0;
  Trainee trainee(kCPU);
  fail_each_allocation({[&] { trace = std::make_unique<glass::Trace>(); }, [&] { trainee.step(); },
                        [&] {
                          trace->stop();
                          events += trace->events().size();
                          dropped += trace->dropped();
                          trace.reset();
                          trainee.step();
                        }});
  EXPECT_GT(events, 0U);
  EXPECT_GT(dropped, 0U);
}

TEST_F(Allocation, FailureUnderAutocastSwitchesItOffAgain) {
  const Tensor weight = ones({4, 4}).requires_grad_();
  const auto work = [&] {
    weight.mutable_grad().reset();
    const glass::Autocast mixed(kCPU, kBFloat16);
    weight.mm(weight).sum().backward();
  };
  fail_each_allocation({.work = work, .check = [&] {
                          work();
                          EXPECT_SAME(weight.grad(), full({4, 4}, 8.0));
                        }});
}

TEST_F(Allocation, FailureInASecondDerivativeOfAttentionAndRecurrence) {
  manual_seed(0);
  nn::TransformerEncoderLayer attention(
      nn::TransformerEncoderLayerOptions(4, 2).dim_feedforward(4));
  nn::GRUCell cell(4, 4);
  const Tensor x = randn({2, 2, 4}).requires_grad_();
  const auto work = [&] {
    manual_seed(1);
    const Tensor y = cell(attention(x).index({tensor({1, 0}), 0})).cumsum(0).pow(2).sum();
    return autograd::grad({autograd::grad({y}, {x}, {}, true, true)[0].norm()}, {x})[0];
  };
  const Tensor expected = work();
  fail_each_allocation({.work = work, .check = [&] { EXPECT_EQ(x.use_count(), 1U); }});
  EXPECT_SAME(work(), expected);
}

TEST_F(Allocation, FailureWhileADeepAndWideGraphIsFreedLosesNothing) {
  const Tensor x = leaf({1});
  Tensor y = x;
  for (int i = 0; i < 2000; ++i) {
    std::vector<Tensor> terms(10);
    for (Tensor& term : terms) term = y.neg();
    y = cat(terms).sum(0, true);
  }
  {
    const FailingAllocations failing(0, INT64_MAX);
    y.reset();
    EXPECT_TRUE(failing.has_failed());
  }
  EXPECT_EQ(x.use_count(), 1U);
}

TEST_F(Allocation, FailureInALoaderOrItsWorkersLeavesTheNextEpochWhole) {
  const auto rows = data::datasets::TensorDataset(counting({8, 2}));
  const auto epoch = [&] {
    double total = 0;
    const auto loader = data::make_data_loader<data::samplers::SequentialSampler>(
        rows, data::DataLoaderOptions(2).workers(2));
    for (const auto& batch : *loader) {
      for (const auto& row : batch) total += row.data.sum().item<double>();
    }
    return total;
  };
  fail_each_allocation({.work = epoch, .check = [&] { EXPECT_EQ(epoch(), 120); }});
}

TEST_F(Allocation, FailureInAParallelRegionReachesTheCaller) {
  const ThreadCount three(3);
  fail_in_training(kCPU, 320, [](Trainee& trainee) { trainee.step(); });
}

TEST_F(Allocation, FailureOnTheSimulatedDeviceLosesNoBlock) {
  fail_in_training(Device(glass::kSim, 0), 4, [](Trainee& trainee) { trainee.step(); });
  glass::sim::emptyCache();
  EXPECT_EQ(glass::sim::getDeviceStats(0).reserved_bytes[0].current, 0);
}

TEST_F(Allocation, FailureAsABlockThatAnotherStreamUsedIsFreedLosesNoBlock) {
  const Device device(glass::kSim, 0);
  const Stream side = glass::sim::getStreamFromPool();
  const auto work = [&] {
    const Tensor x = ones({5}).pin_memory().to(device, kFloat, /*non_blocking=*/true);
    glass::wait_stream(side, glass::sim::getCurrentStream());
    const StreamGuard guard(side);
    x.record_stream(side);
    return (x * 2).sum().item<double>();
  };
  fail_each_allocation({.work = work, .check = [&] {
                          settle(device);
                          EXPECT_EQ(work(), 10);
                          glass::sim::emptyCache();
                          EXPECT_EQ(glass::sim::getDeviceStats(0).reserved_bytes[0].current, 0);
                        }});
}

}  // namespace
}  // namespace torch::test
