#include <c10/core/InferenceMode.h>

#include <utility>

namespace c10 {
namespace {

// ADInplaceOrView is not excluded, only no longer added: ordinary tensors bring it themselves, and
// writes to them must still be counted.
impl::LocalDispatchKeySet keys_for(bool inference) {
  const auto [included, excluded] = impl::local_keys;
  if (inference) {
    return {included.remove(DispatchKey::ADInplaceOrView), excluded | autograd_dispatch_keyset};
  }
  return {included.add(DispatchKey::ADInplaceOrView), excluded - autograd_dispatch_keyset};
}

}  // namespace

C10_FAST_TLS bool impl::inference_mode = false;

InferenceMode::InferenceMode(bool enabled)
    : previous_(std::exchange(impl::inference_mode, enabled)),
      grad_mode_(!enabled),
      keys_(keys_for(enabled)) {}

InferenceMode::~InferenceMode() { impl::inference_mode = previous_; }

}  // namespace c10
