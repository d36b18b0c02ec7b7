// What only the simulated device does. Forks and exits are tested from Python.
#include <tests/device/OnDevice.h>

#include <map>

namespace torch::test {
namespace {

using glass::kSim;

TEST(Sim, IsNamedSimAndIsNotTheAcceleratorUnasked) {
  EXPECT_EQ(Device("sim:1"), Device(kSim, 1));
  EXPECT_PRINTS(ones({2}, "sim:1"), "tensor([1., 1.], device='sim:1')");
  EXPECT_FALSE(at::getAccelerator() || cuda::is_available());
  EXPECT_ERROR(at::accelerator::synchronizeDevice(-1), "no accelerator");
}

TEST(Sim, AKernelsErrorSurfacesOnceAtTheNextSynchronisation) {
  const Tensor x = zeros({3}, kSim);
  x.index_put_({tensor({0, 7}, kSim)}, ones({2}, kSim));
  EXPECT_RAISES(IndexError, glass::sim::synchronize(), "7", "index_put_", "queued earlier",
                "stream 0 on device sim:0");
  EXPECT_VALUES(x, 0, 0, 0);
  EXPECT_VALUES(x + 1, 1, 1, 1);
}

TEST(Sim, KernelsBehindAFailedOneAreDroppedEvenIfTheErrorIsRaisedFirst) {
  const Stream stream = glass::sim::getCurrentStream();
  const Tensor x = zeros({3}, kSim);
  const Tensor bad = tensor({7}, kSim);
  x.index({bad});
  Event failed(kSim);
  failed.record(stream);
  x.add_(1);
  EXPECT_RAISES(IndexError, failed.synchronize(), "dropped");
  EXPECT_VALUES(x, 0, 0, 0);
}

TEST(Sim, TheTraceShowsWorkOnTheStreamsThreadAndTheWaitsBetween) {
  glass::sim::emptyCache();
  const Stream side = glass::sim::getStreamFromPool();
  const glass::Trace trace;
  {
    const Tensor x = ones({2}, kSim);
    wait_stream(side, glass::sim::getDefaultStream());
    x.record_stream(side);
    const StreamGuard guard(side);
    x.exp();
  }
  glass::sim::synchronize();
  glass::sim::emptyCache();

  std::map<std::string, std::vector<glass::Event>> by_kind;
  for (const glass::Event& event : trace.events()) by_kind[event.kind].push_back(event);
  ASSERT_EQ(by_kind["work"].size(), 2);
  const glass::Event& exp = by_kind["work"][1];
  EXPECT_EQ(exp.name, "pointwise Exp");
  EXPECT_EQ(exp["work"].integer(), by_kind["enqueue"].at(1)["work"].integer());
  EXPECT_EQ(exp.thread_name, str("sim:0 stream ", side.id()));
  EXPECT_EQ(by_kind["stall"].at(0)["mark"].integer(),
            by_kind["event_done"].at(0)["mark"].integer());
  for (const char* kind : {"segment_new", "segment_free", "block_new", "block_free"})
    EXPECT_EQ(by_kind[kind].size(), 2) << kind;
  EXPECT_EQ(by_kind["block_defer"].size(), 1);
}

}  // namespace
}  // namespace torch::test
