#include <ATen/SDPBackend.h>
#include <c10/util/Exception.h>

#include <atomic>

namespace at::impl {
namespace {

constinit std::atomic<unsigned> disabled = 0;

unsigned bit_of(SDPBackend backend) {
  TORCH_CHECK_VALUE(backend >= SDPBackend::math && backend <= SDPBackend::overrideable,
                    "attention has no backend number ", static_cast<int>(backend));
  return 1U << static_cast<unsigned>(backend);
}

}  // namespace

bool is_sdp_backend_enabled(SDPBackend backend) { return (disabled & bit_of(backend)) == 0; }

void enable_sdp_backend(SDPBackend backend, bool enabled) {
  if (enabled) {
    disabled &= ~bit_of(backend);
  } else {
    disabled |= bit_of(backend);
  }
}

}  // namespace at::impl
