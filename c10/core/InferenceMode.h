/// \file
/// A promise that nothing made here will ever be differentiated.
///
/// Tensors made under it are *inference tensors*: they carry no autograd keys and no version
/// counter, so their calls go straight to the backend. The price is that afterwards they can be
/// neither saved for backward nor changed in place. Where that matters, use NoGradGuard.
///
/// In PyTorch: c10/core/InferenceMode.h.
#pragma once

#include <c10/core/GradMode.h>
#include <c10/core/impl/LocalDispatchKeySet.h>

namespace c10 {
namespace impl {

extern C10_FAST_TLS bool inference_mode;

}  // namespace impl

/// Puts this thread into inference mode, or out of it, for as long as it lives.
class InferenceMode {
 public:
  /// Enters the mode; with `false`, leaves it.
  InferenceMode(bool enabled = true);
  InferenceMode(const InferenceMode&) = delete;
  InferenceMode& operator=(const InferenceMode&) = delete;
  ~InferenceMode();

  /// Whether this thread is in inference mode.
  static bool is_enabled() { return impl::inference_mode; }

 private:
  bool previous_;
  AutoGradMode grad_mode_;
  impl::ForceDispatchKeyGuard keys_;
};

}  // namespace c10
