#include <tests/device/OnDevice.h>

namespace torch::test {
namespace {

DEVICE_SUITE(Streams);

TEST_P(Streams, AnOperatorReturnsBeforeItsKernelHasRun) {
  Gate gate(main_stream());
  const Tensor x = arange(4, device()) * 2 + rand({4}, device()).floor();
  EXPECT_FALSE(main_stream().query());
  gate.open();
  EXPECT_VALUES(x, 0, 2, 4, 6);
  EXPECT_TRUE(main_stream().query());
}

TEST_P(Streams, QueuedWorkOwnsNoTensor) {
  const Gate gate(main_stream());
  Tensor x = ones({4}, device());
  const Tensor y = x * 2;
  EXPECT_EQ(x.use_count(), 1);
  EXPECT_EQ(x.storage().use_count(), 1);
  x.reset();
  EXPECT_EQ(pool().stats().allocation[0].current, 1);
}

TEST_P(Streams, OneRunsWhileAnotherIsHeldUp) {
  const Gate gate(main_stream());
  const StreamGuard guard(new_stream());
  EXPECT_EQ(ones({4}, device()).sum().item<float>(), 4);
}

TEST_P(Streams, WaitingHoldsUpTheStreamAndNotTheHost) {
  Gate gate(main_stream());
  const Tensor x = ones({2}, device());
  const Stream side = new_stream();
  wait_stream(side, main_stream());
  const StreamGuard guard(side);
  const Tensor y = x + 1;
  EXPECT_FALSE(side.query());
  gate.open();
  EXPECT_VALUES(y, 2, 2);
}

TEST_P(Streams, AWaitIsForTheMarkAsItStoodThen) {
  const Stream side = new_stream();
  Event event(GetParam());
  event.record(main_stream());
  side.wait(event);
  const Gate gate(main_stream());
  event.record(main_stream());
  side.synchronize();
  EXPECT_FALSE(event.query());
}

TEST_P(Streams, TimedEventsAreStampedWhenTheStreamReachesThem) {
  Event start(GetParam(), EventFlag::BACKEND_DEFAULT);
  Event end(GetParam(), EventFlag::BACKEND_DEFAULT);
  start.record(main_stream());
  start.synchronize();
  Gate gate(main_stream());
  end.record(main_stream());
  EXPECT_ERROR(start.elapsedTime(end), "not been reached");
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  gate.open();
  end.synchronize();
  EXPECT_GE(start.elapsedTime(end), 5);
}

TEST_P(Streams, EachThreadHasItsOwnCurrentStream) {
  const StreamGuard guard(new_stream());
  on_threads(4, [&](int i) {
    EXPECT_EQ(current_stream(device()), main_stream());
    const StreamGuard own(new_stream());
    Tensor x = zeros({64}, device());
    for (int step = 0; step < 50; ++step) x = x + i;
    EXPECT_EQ(x.sum().item<float>(), 64 * 50 * i);
  });
}

TEST_P(Streams, LargeKernelsRunSideBySide) {
  const ThreadCount threads(2);
  const Stream side = new_stream();
  const Tensor here = ones({1 << 18}, device()).sum();
  const StreamGuard guard(side);
  const Tensor there = ones({1 << 18}, device()).sum();
  wait_stream(side, main_stream());
  EXPECT_VALUES(here + there, 1 << 19);
}

TEST_P(Streams, ThePoolGoesRound) {
  const Stream first = new_stream();
  for (int i = 1; i < 32; ++i) EXPECT_NE(new_stream(), first);
  EXPECT_EQ(new_stream(), first);
}

TEST_P(Streams, AShapeThatDependsOnDataMakesTheHostWait) {
  const Tensor x = arange(6, device());
  EXPECT_VALUES(x.masked_select(x > 3), 4, 5);
  EXPECT_EQ(x.nonzero().size(0), 5);
}

TEST_P(Streams, ADeviceThatDoesNotExistIsNamed) {
  EXPECT_ERROR(ones({2}, device(99)), device(99).str(), "does not exist");
  EXPECT_ERROR(ones({2}).to(device(99)), "does not exist");
  EXPECT_ERROR(ones({2}, device()).record_stream(Stream(Stream::UNSAFE, device(), 999)), "999");
}

TEST_P(Streams, TensorsOnDifferentDevicesAreRefused) {
  const Tensor x = ones({2, 2}, device());
  EXPECT_ERROR(x + ones({2, 2}), "same device", "cpu", device().str());
  EXPECT_VALUES(x[0] * scalar_tensor(3), 3, 3);
  if (has_two_devices()) EXPECT_ERROR(x.mm(x.to(device(1))), device().str(), device(1).str());
}

DEVICE_SUITE(Copies);

TEST_P(Copies, ConvertBroadcastAndKeepToTheTargetsGaps) {
  std::vector<Device> places{kCPU, device()};
  if (has_two_devices()) places.push_back(device(1));
  for (const Device from : places) {
    for (const Device to : places) {
      for (const bool non_blocking : {false, true}) {
        const Tensor source = counting({2, 3}, kInt).to(from).t();
        const Tensor target = full({3, 4}, -1.0, to);
        target.slice(1, 0, 4, 2).copy_(source, non_blocking);
        EXPECT_VALUES(target, 0, -1, 3, -1, 1, -1, 4, -1, 2, -1, 5, -1);
        EXPECT_VALUES(empty({2, 2}, to).copy_(source[0], non_blocking), 0, 3, 0, 3);
        EXPECT_EQ(source.to(to).strides(), source.strides());
        EXPECT_ERROR(target.copy_(source, non_blocking), "copy_");
      }
    }
  }
}

TEST_P(Copies, AnUploadThatDoesNotWaitLeavesOrdinaryMemoryFreeToChange) {
  Gate gate(main_stream());
  const Tensor host = ones({3});
  const Tensor x = host.to(device(), /*non_blocking=*/true);
  host.fill_(7);
  gate.open();
  EXPECT_VALUES(x, 1, 1, 1);
}

TEST_P(Copies, ADownloadThatDoesNotWaitLandsInPinnedMemory) {
  Gate gate(main_stream());
  const Tensor host = full({2}, 5.0, device()).to(kCPU, /*non_blocking=*/true);
  EXPECT_TRUE(host.is_pinned());
  gate.open();
  main_stream().synchronize();
  EXPECT_VALUES(host, 5, 5);
}

TEST_P(Copies, APinnedBlockIsNotReusedWhileItsCopyIsQueued) {
  Gate gate(main_stream());
  Tensor host = ones({1000}).pin_memory();
  const void* address = host.data_ptr();
  const Tensor x = host.to(device(), /*non_blocking=*/true);
  host.reset();
  const Tensor next = zeros({1000}, TensorOptions().pinned_memory(true));
  EXPECT_NE(next.data_ptr(), address);
  gate.open();
  EXPECT_EQ(x.sum().item<float>(), 1000);
}

TEST_P(Copies, PinningIsForHostMemoryAndPassesGradientsOn) {
  const Tensor x = leaf({1, 2});
  const Tensor pinned = x.pin_memory();
  EXPECT_TRUE(pinned.is_pinned() && pinned[0].is_pinned() && !x.is_pinned());
  EXPECT_TRUE(pinned.pin_memory().is_same(pinned));
  pinned.to(device()).square().sum().backward();
  EXPECT_VALUES(x.grad(), 2, 4);
  EXPECT_ERROR(ones({2}, device()).pin_memory(), "host memory");
}

TEST_P(Copies, ADeviceWithoutAnIndexIsTheCurrentOne) {
  if (!has_two_devices()) GTEST_SKIP();
  const Tensor x = ones({2}, device(1));
  EXPECT_EQ(x.to(GetParam()).device(), device(0));
  const DeviceGuard guard(device(1));
  EXPECT_TRUE(x.to(GetParam()).is_same(x));
  EXPECT_EQ(empty({0}, GetParam()).device(), device(1));
}

TEST_P(Copies, AStorageGrowsOnItsOwnDevice) {
  const Device place = device(has_two_devices() ? 1 : 0);
  const Tensor x = arange(3, place);
  x.resize_({1000});
  EXPECT_EQ(x.storage().device(), place);
  EXPECT_VALUES(x.slice(0, 0, 3), 0, 1, 2);
}

}  // namespace
}  // namespace torch::test
