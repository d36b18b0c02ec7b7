#include <tests/device/OnDevice.h>

#include <random>
#include <set>

namespace torch::test {
namespace {

DEVICE_SUITE(Races);

TEST_P(Races, AMissingWaitIsFoundBeforeTheSecondAccessIsQueued) {
  const Gate gate(main_stream());
  const Tensor x = ones({4}, device()).exp();
  const Stream side = new_stream();
  const StreamGuard guard(side);
  EXPECT_ERROR(x.sin(), "race", "aten::sin", "aten::exp", str(side), str(main_stream()));
  EXPECT_TRUE(side.query());
}

TEST_P(Races, ItIsFoundEvenIfTheFirstAccessHappensToBeOver) {
  const Tensor x = ones({4}, device());
  c10::impl::getDeviceGuardImpl(GetParam())->synchronizeStream(main_stream());  // Unseen by it.
  const StreamGuard guard(new_stream());
  EXPECT_ERROR(x.sin(), "race");
}

TEST_P(Races, EveryWayOfWaitingMendsIt) {
  const Stream side = new_stream();
  Event event(GetParam());
  const std::function<void(const Tensor&)> mends[] = {
      [&](auto&) { wait_stream(side, main_stream()); },
      [&](auto&) { event.record(main_stream()), side.wait(event); },
      [&](auto&) { event.record(main_stream()), event.synchronize(); },
      [&](auto&) { main_stream().synchronize(); },
      [&](auto&) { synchronize_device(device()); },
      [&](const Tensor& x) { x.sum().item(); },
      [&](auto&) {
        while (!main_stream().query()) std::this_thread::yield();
      },
      [&](auto&) {
        const Stream between = new_stream();
        wait_stream(between, main_stream());
        wait_stream(side, between);
      }};
  for (const auto& mend : mends) {
    const Tensor x = ones({2}, device());
    mend(x);
    const StreamGuard guard(side);
    EXPECT_VALUES(x + 1, 2, 2);
  }
}

TEST_P(Races, AWaitThatComesTooEarlyDoesNot) {
  const Stream side = new_stream();
  const Tensor x = ones({2}, device());
  wait_stream(side, main_stream());
  x.mul_(2);
  const StreamGuard guard(side);
  EXPECT_ERROR(x.sum(), "race", "aten::mul_");
}

TEST_P(Races, ReadsMayShareButAWriteMustWaitForThem) {
  const Tensor x = ones({2}, device());
  const Stream side = new_stream();
  wait_stream(side, main_stream());
  x.cos();
  {
    const StreamGuard guard(side);
    x.sin();
  }
  EXPECT_ERROR(x.zero_(), "race", "aten::zero_", "aten::sin");
  wait_stream(main_stream(), side);
  EXPECT_VALUES(x.zero_(), 0, 0);
}

TEST_P(Races, ViewsRaceOnlyWhereTheyShareAByte) {
  const Tensor x = empty({3, 2}, device());
  x.select(1, 0).fill_(1);
  const StreamGuard guard(new_stream());
  x.select(1, 1).fill_(2);
  at::zeros_like(x.t());
  EXPECT_ERROR(x[2].fill_(3), "race");
  wait_stream(current_stream(device()), main_stream());
  EXPECT_VALUES(x, 1, 2, 1, 2, 1, 2);
}

// `x` is made on the main stream, read on another, and freed while that read may still be queued.
Tensor read_elsewhere_and_free(const Stream& main, const Stream& side, bool records) {
  const Tensor x = ones({64}, main.device());
  wait_stream(side, main);
  if (records) x.record_stream(side);
  const StreamGuard guard(side);
  return x.sum();
}

TEST_P(Races, AMissingRecordStreamIsFoundWhenTheBlockIsReused) {
  const Stream side = new_stream();
  const Tensor total = read_elsewhere_and_free(main_stream(), side, /*records=*/false);
  EXPECT_ERROR(zeros({64}, device()), "race", "aten::zeros", "aten::sum", "record_stream",
               str(side), str(main_stream()));
  EXPECT_ERROR(at::zeros_like(ones({8}), device()), "race");
}

TEST_P(Races, RecordStreamMendsIt) {
  const Stream side = new_stream();
  for (int step = 0; step < 100; ++step) {  // Enough for the blocks to come round again.
    const Tensor total = read_elsewhere_and_free(main_stream(), side, /*records=*/true);
    zeros({64}, device());
    const StreamGuard guard(side);
    if (step == 99) EXPECT_VALUES(total, 64);
  }
}

TEST_P(Races, SoDoesWaitingBeforeTheBlockIsReused) {
  const Stream side = new_stream();
  const Tensor total = read_elsewhere_and_free(main_stream(), side, /*records=*/false);
  wait_stream(main_stream(), side);
  zeros({64}, device());
  EXPECT_VALUES(total, 64);
}

TEST_P(Races, TheHostMustWaitForACopyOfPinnedMemory) {
  const Tensor upload = ones({2}).pin_memory();
  const Tensor download = upload.to(device(), /*non_blocking=*/true).to(kCPU, true);
  EXPECT_ERROR(upload.zero_(), "race", "the host", "aten::copy_");
  EXPECT_ERROR(download.sum(), "race", "the host");
  main_stream().synchronize();
  EXPECT_VALUES(download + upload.zero_(), 1, 1);
}

TEST(Region, OverlapsExactlyWhenAnElementIsShared) {
  std::mt19937 random(2);
  const Tensor base = empty({200});
  const auto pick = [&] {
    const auto below = [&](int bound) { return static_cast<int64_t>(random() % bound); };
    return base.as_strided({1 + below(4), 1 + below(4)}, {below(9), below(9)}, below(12));
  };
  for (int trial = 0; trial < 2000; ++trial) {
    const Tensor a = pick();
    const Tensor b = pick();
    std::set<int64_t> places;
    for (const int64_t at : offsets_of(a.sizes(), a.strides()))
      places.insert(at + a.storage_offset());
    bool shared = false;
    for (const int64_t at : offsets_of(b.sizes(), b.strides()))
      shared |= places.contains(at + b.storage_offset());
    using c10::impl::Region;
    ASSERT_EQ(Region(*a.unsafeGetTensorImpl()).overlaps(Region(*b.unsafeGetTensorImpl())), shared);
  }
}

}  // namespace
}  // namespace torch::test
