#include <c10/sim/Devices.h>
#include <tests/device/OnDevice.h>

namespace torch::test {
namespace {

DeviceIndex count_of(DeviceType type) {
  if (type == kCUDA) return cuda::device_count();
  return c10::impl::getDeviceGuardImpl(type)->deviceCount();
}

}  // namespace

// The suites that link the CUDA library have their own.
[[gnu::weak]] void hold_gpu_stream(const Stream& stream,
                                   const std::shared_ptr<std::atomic<bool>>&) {
  AT_ERROR("this program cannot hold ", stream, " still");
}

// This is the one thing here that each backend must do in its own way.
Gate::Gate(const Stream& stream) {
  if (stream.device_type() == kCUDA) {
    hold_gpu_stream(stream, is_open_);
  } else {
    c10::impl::sim::enqueue(stream, "gate", [is_open = is_open_] { is_open->wait(false); });
  }
}

void Gate::open() {
  *is_open_ = true;
  is_open_->notify_all();
}

void OnDevice::SetUp() {
  was_checking_ = glass::check_streams(true);
  if (count_of(GetParam()) == 0) GTEST_SKIP() << "there is no " << GetParam() << " device";
  c10::impl::caching_allocator(GetParam()).empty_cache();
  pool().reset_peak_stats();
  pool().reset_accumulated_stats();
}

void OnDevice::TearDown() {
  glass::check_streams(was_checking_);
  for (DeviceIndex index = 0; index < count_of(GetParam()); ++index)
    synchronize_device(device(index));
  if (count_of(GetParam()) > 0) pool().set_memory_fraction(1);
}

Stream OnDevice::new_stream(DeviceIndex index) {
  return c10::impl::getDeviceGuardImpl(GetParam())->getNewStream(device(index));
}

bool OnDevice::has_two_devices() { return count_of(GetParam()) > 1; }

std::string name_of_kind(const testing::TestParamInfo<DeviceType>& info) { return str(info.param); }

}  // namespace torch::test
