/// \file
/// Guards that keep the calls made inside a kernel out of autograd.
///
/// Redispatching skips autograd for one call. The kernel below may call other operators on the same
/// tensors, which start from the top again, so the thread must exclude the key as well.
#pragma once

#include <c10/core/impl/LocalDispatchKeySet.h>

namespace at {

/// Skips autograd for as long as it lives. Views and in-place writes are still tracked.
struct AutoDispatchBelowAutograd : c10::impl::ExcludeDispatchKeyGuard {
  AutoDispatchBelowAutograd() : LocalKeyGuard(autograd_dispatch_keyset) {}
};

/// Skips autograd and the tracking of views and writes for as long as it lives.
struct AutoDispatchBelowADInplaceOrView : c10::impl::ExcludeDispatchKeyGuard {
  AutoDispatchBelowADInplaceOrView()
      : LocalKeyGuard(autograd_dispatch_keyset_with_ADInplaceOrView) {}
};

}  // namespace at
