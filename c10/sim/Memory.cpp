#include <c10/sim/Devices.h>
#include <c10/sim/Memory.h>
#include <sys/mman.h>

#include <charconv>
#include <cstdlib>
#include <cstring>

namespace c10::impl::sim {
namespace {

size_t capacity_from_environment() {
  const char* text = std::getenv("TENSORGLASS_SIM_MEMORY");
  if (text == nullptr || *text == '\0') return size_t{4} << 30;
  uint32_t mebibytes = 0;
  const auto [end, error] = std::from_chars(text, text + std::strlen(text), mebibytes);
  TORCH_CHECK_VALUE(error == std::errc() && *end == '\0',
                    "TENSORGLASS_SIM_MEMORY should be a whole number of MiB, not '", text, "'");
  return size_t{mebibytes} << 20;
}

// The caching allocator is its only user, and keeps within the capacity.
class Memory final : public DeviceMemory {
 public:
  size_t capacity(DeviceIndex /*device*/) const override {
    static const size_t bytes = capacity_from_environment();
    return bytes;
  }

  void* allocate(DeviceIndex /*device*/, size_t bytes) override {
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? nullptr : pages;
  }

  // A copy between the devices runs on one and touches the other, so this waits for both.
  void release(DeviceIndex /*device*/, void* address, size_t bytes) override {
    for (DeviceIndex device = 0; device < kDeviceCount; ++device) wait_for_device(device);
    munmap(address, bytes);
  }

  void copy_async(void* to, const void* from, size_t bytes, const Stream& stream,
                  const char* name) override {
    if (bytes > 0) enqueue(stream, name, [=] { std::memcpy(to, from, bytes); });
  }
};

}  // namespace

DeviceMemory& memory() {
  static auto* const instance = new Memory;
  return *instance;
}

}  // namespace c10::impl::sim
