#include <tests/device/OnDevice.h>

#include <random>

namespace torch::test {
namespace {

constexpr int64_t kMiB = 1 << 20;

DEVICE_SUITE(Allocator);

Tensor bytes(int64_t count, Device device) { return empty({count}, dtype(kByte).device(device)); }

TEST_P(Allocator, RoundsRequestsAndSegmentsAsPyTorchDoes) {
  const Tensor small = bytes(1, device());
  EXPECT_EQ(pool().stats().allocated_bytes[0].current, 512);
  EXPECT_EQ(pool().stats().reserved_bytes[0].current, 2 * kMiB);
  const Tensor middling = bytes(2 * kMiB, device());
  EXPECT_EQ(pool().stats().reserved_bytes[0].current, 22 * kMiB);
  const Tensor large = bytes(31 * kMiB, device());
  EXPECT_EQ(pool().stats().reserved_bytes[0].current, 54 * kMiB);
  // The last MiB was not worth splitting off.
  EXPECT_EQ(pool().stats().allocated_bytes[0].current, 512 + 34 * kMiB);
  EXPECT_EQ(pool().stats().requested_bytes[0].current, 1 + 33 * kMiB);
}

TEST_P(Allocator, ReusesABlockAtOnceButOnlyOnItsStream) {
  const Gate gate(main_stream());
  const void* address = ones({100}, device()).data_ptr();
  EXPECT_EQ(ones({100}, device()).data_ptr(), address);
  const StreamGuard guard(new_stream());
  EXPECT_NE(ones({100}, device()).data_ptr(), address);
}

TEST_P(Allocator, SplitsAndMerges) {
  Tensor a = bytes(6 * kMiB, device());
  Tensor b = bytes(6 * kMiB, device());
  const Tensor c = bytes(6 * kMiB, device());
  const void* first = a.data_ptr();
  a.reset();
  b.reset();
  EXPECT_EQ(pool().stats().inactive_split[0].current, 2);
  EXPECT_EQ(bytes(12 * kMiB, device()).data_ptr(), first);
  EXPECT_EQ(pool().stats().num_device_alloc, 1);
}

TEST_P(Allocator, EmptyCacheReleasesOnlyWholeSegments) {
  const Tensor kept = bytes(2 * kMiB, device());
  bytes(40 * kMiB, device());
  pool().empty_cache();
  EXPECT_EQ(pool().stats().reserved_bytes[0].current, 20 * kMiB);
  EXPECT_EQ(pool().stats().reserved_bytes[0].peak, 60 * kMiB);
}

TEST_P(Allocator, RecordStreamHoldsABlockBackUntilThatStreamIsDone) {
  for (const bool checking : {true, false}) {
    glass::check_streams(checking);
    const Stream side = new_stream();
    Gate gate(side);
    Tensor x = bytes(100, device());
    const void* address = x.data_ptr();
    x.record_stream(side);
    x.reset();
    EXPECT_NE(bytes(100, device()).data_ptr(), address);
    EXPECT_EQ(pool().stats().active[0].current, 1);
    gate.open();
    side.synchronize();
    EXPECT_EQ(bytes(100, device()).data_ptr(), address);
  }
}

TEST_P(Allocator, AFullDeviceEmptiesItsCacheAndThenSaysSo) {
  const size_t capacity = c10::impl::caching_allocator(GetParam()).memory().capacity(0);
  pool().set_memory_fraction(64.0 * kMiB / static_cast<double>(capacity));
  bytes(40 * kMiB, device());
  const Tensor kept = bytes(50 * kMiB, device());
  EXPECT_EQ(pool().stats().num_alloc_retries, 1);
  EXPECT_RAISES(OutOfMemoryError, bytes(30 * kMiB, device()), device().str(), "out of memory",
                "30.00 MiB", "50.00 MiB");
  EXPECT_RAISES(OutOfMemoryError, bytes(INT64_MAX, device()), "out of memory");
  EXPECT_VALUES(ones({2}, device()), 1, 1);
}

TEST_P(Allocator, NeverHandsOutAByteTwiceAndGetsEverythingBack) {
  std::mt19937 random(1);
  const Stream streams[] = {main_stream(), new_stream()};
  std::vector<Tensor> live(40);
  for (int step = 0; step < 1000; ++step) {
    const StreamGuard guard(streams[random() % 2]);
    Tensor& slot = live[random() % live.size()];
    slot = bytes(1 + random() % (int64_t{8} << (random() % 21)), device());
    if (random() % 4 == 0) slot.record_stream(streams[random() % 2]);
    const c10::impl::Region made(*slot.unsafeGetTensorImpl());
    for (const Tensor& other : live) {
      if (!other.defined() || other.is_same(slot)) continue;
      ASSERT_FALSE(made.overlaps(c10::impl::Region(*other.unsafeGetTensorImpl())));
    }
  }
  live.clear();
  pool().empty_cache();
  const auto stats = pool().stats();
  for (const auto& stat : {stats.reserved_bytes, stats.active_bytes, stats.inactive_split_bytes,
                           stats.requested_bytes, stats.allocation})
    EXPECT_EQ(stat[0].current, 0);
}

}  // namespace
}  // namespace torch::test
