#include <c10/core/impl/OutOfMemory.h>

#include <atomic>
#include <utility>

namespace c10::impl {
namespace {

constinit std::atomic<std::string (*)(Device)> describer = nullptr;
constinit thread_local std::optional<Device> undescribed;

}  // namespace

void set_memory_describer(std::string (*describe)(Device)) { describer = describe; }

void throw_with_memory_use(const OutOfMemoryError& error, Device device) {
  std::string use;
  try {
    if (const auto describe = describer.load()) use = describe(device);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the error matters more
  }
  undescribed = use.empty() ? std::optional(device) : std::nullopt;
  throw OutOfMemoryError(error.location(), use.empty() ? error.msg() : error.msg() + "\n\n" + use);
}

std::optional<Device> take_undescribed_device() { return std::exchange(undescribed, std::nullopt); }

}  // namespace c10::impl
