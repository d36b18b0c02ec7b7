#include <glass/Sim.h>
#include <tests/faults/Heap.h>
#include <tests/faults/Trainee.h>

namespace torch::test {
namespace {

// Ten thousand steps, fed by a loader with a worker. Some epochs are left early, and some passes
// end in an error. A leak of a few bytes a step would show.
void expect_flat_memory(Device device) {
  const ThreadCount one(1);
  Trainee trainee(device);
  const Tensor batches = trainee.images().expand({50, -1, -1, -1, -1});
  const Tensor x = ones({3}, device).requires_grad_();
  int steps = 0;
  const auto train_until = [&](int last) {
    // Each thread keeps pools of freed blocks until it ends.
    std::thread([&] {
      const auto loader = data::make_data_loader(data::datasets::TensorDataset(batches),
                                                 data::DataLoaderOptions(1).workers(1));
      while (steps < last) {
        for (const auto& batch : *loader) {
          trainee.step(batch[0].data);
          if (++steps % 5 == 0) {
            const Tensor y = x.exp();
            y.register_hook([](const Tensor& gradient) { return gradient.view({2}); });
            EXPECT_THROW(y.sum().backward(), c10::Error);
          }
          if (steps % 125 == 0) break;
        }
      }
    }).join();
    return std::pair(heap_bytes(), glass::sim::getDeviceStats(0).reserved_bytes[0].current);
  };
  const auto [heap_before, device_before] = train_until(1000);
  const auto [heap_after, device_after] = train_until(10'000);
  ::testing::Test::RecordProperty("growth", static_cast<int>(heap_after - heap_before));
  EXPECT_LT(heap_after - heap_before, device.is_cpu() ? 8 << 10 : 128 << 10);
  EXPECT_EQ(device_after, device_before);
}

TEST(LongRun, LeavesMemoryFlatOnTheCpu) { expect_flat_memory(kCPU); }

TEST(LongRun, LeavesMemoryFlatOnTheSimulatedDevice) { expect_flat_memory(Device(glass::kSim, 0)); }

}  // namespace
}  // namespace torch::test
