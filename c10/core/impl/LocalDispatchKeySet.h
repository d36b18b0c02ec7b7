/// \file
/// The keys that this thread adds to every call, and those that it removes.
///
/// Tensors say what a call *can* pass through; these two sets say what is switched on here and now.
/// A new thread starts with the defaults. See \ref book_dispatcher.
///
/// In PyTorch: c10/core/impl/LocalDispatchKeySet.h.
#pragma once

#include <c10/core/DispatchKeySet.h>

namespace c10::impl {

// [local]
struct LocalDispatchKeySet {
  /// A factory has no tensor to carry BackendSelect, and an inference tensor does not carry
  /// ADInplaceOrView, yet writes to it must still be noticed.
  DispatchKeySet included_{DispatchKey::BackendSelect, DispatchKey::ADInplaceOrView};
  /// Every tensor carries autocast, which is switched on by taking it out of here.
  DispatchKeySet excluded_ = autocast_dispatch_keyset;
};

extern C10_FAST_TLS LocalDispatchKeySet local_keys;
// [local]

inline LocalDispatchKeySet tls_local_dispatch_key_set() { return local_keys; }

/// Adds keys to one of this thread's sets for as long as it lives.
template <DispatchKeySet LocalDispatchKeySet::* kSet>
class LocalKeyGuard {
 public:
  explicit LocalKeyGuard(DispatchKeySet keys) : previous_(local_keys.*kSet) {
    local_keys.*kSet = previous_ | keys;
  }
  explicit LocalKeyGuard(DispatchKey key) : LocalKeyGuard(DispatchKeySet(key)) {}
  LocalKeyGuard(const LocalKeyGuard&) = delete;
  LocalKeyGuard& operator=(const LocalKeyGuard&) = delete;
  ~LocalKeyGuard() { local_keys.*kSet = previous_; }

 private:
  DispatchKeySet previous_;
};

using IncludeDispatchKeyGuard = LocalKeyGuard<&LocalDispatchKeySet::included_>;
using ExcludeDispatchKeyGuard = LocalKeyGuard<&LocalDispatchKeySet::excluded_>;

/// Replaces both of this thread's sets for as long as it lives.
class ForceDispatchKeyGuard {
 public:
  explicit ForceDispatchKeyGuard(LocalDispatchKeySet keys) : previous_(local_keys) {
    local_keys = keys;
  }
  ForceDispatchKeyGuard(const ForceDispatchKeyGuard&) = delete;
  ForceDispatchKeyGuard& operator=(const ForceDispatchKeyGuard&) = delete;
  ~ForceDispatchKeyGuard() { local_keys = previous_; }

 private:
  LocalDispatchKeySet previous_;
};

}  // namespace c10::impl
