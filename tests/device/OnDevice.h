/// \file
/// The fixture of the tests that every accelerator must pass. A kind that is absent is skipped.
#pragma once

#include <c10/device/CachingAllocator.h>
#include <glass/Sim.h>
#include <tests/support/Support.h>

#include <memory>

namespace torch::test {

using c10::impl::current_stream;
using c10::impl::synchronize_device;
using glass::wait_stream;

/// Holds a stream still until it is opened or destroyed, so that no test depends on timing.
class Gate {
 public:
  explicit Gate(const Stream& stream);
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { open(); }
  void open();

 private:
  std::shared_ptr<std::atomic<bool>> is_open_ = std::make_shared<std::atomic<bool>>(false);
};

/// What a Gate does to a stream of a GPU.
void hold_gpu_stream(const Stream& stream, const std::shared_ptr<std::atomic<bool>>& is_open);

/// A test starts with idle devices, empty caches and the race checker on, unless it says otherwise.
class OnDevice : public testing::TestWithParam<DeviceType> {
 protected:
  void SetUp() override;
  void TearDown() override;

  static Device device(DeviceIndex index = 0) { return {GetParam(), index}; }
  static Stream main_stream() { return Stream(Stream::DEFAULT, device()); }
  static Stream new_stream(DeviceIndex index = 0);
  static c10::impl::BlockPool& pool() { return c10::impl::caching_allocator(GetParam()).pool(0); }
  static bool has_two_devices();

 private:
  bool was_checking_ = false;
};

std::string name_of_kind(const testing::TestParamInfo<DeviceType>& info);

}  // namespace torch::test

/// Declares a suite whose tests run on each kind of accelerator.
#define DEVICE_SUITE(Name)                        \
  class Name : public ::torch::test::OnDevice {}; \
  INSTANTIATE_TEST_SUITE_P(On, Name, testing::Values(::glass::kSim, kCUDA), name_of_kind)
