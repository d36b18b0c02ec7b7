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

}  // namespace
}  // namespace torch::test
