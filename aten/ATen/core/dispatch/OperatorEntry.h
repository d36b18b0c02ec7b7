/// \file
/// One operator: its schema, the kernels registered for it, and the table worked out from them.
///
/// Registration does the thinking, so that a call is one load from the table. Calls may run on any
/// thread while the Dispatcher, under its lock, changes the table. See \ref book_dispatcher.
///
/// In PyTorch: ATen/core/dispatch/OperatorEntry.h.
#pragma once

#include <ATen/core/boxing/KernelFunction.h>
#include <ATen/core/dispatch/Builtin.h>
#include <ATen/core/function_schema.h>
#include <c10/core/impl/LocalDispatchKeySet.h>

#include <atomic>
#include <typeinfo>

namespace c10::impl {

/// A kernel and the key, perhaps an alias, that it was registered under.
struct Registration {
  DispatchKey key;
  const KernelFunction* kernel;
};

/// Kernels in the order of their registration. The latest for a key is the one that counts.
struct Registrations : SmallVector<Registration, 6> {
  const KernelFunction* find(DispatchKey key) const;
};

/// What fills one column of the table, and why.
struct Resolution {
  const KernelFunction* kernel;
  const char* origin;
};

class OperatorEntry {
 public:
  // [lookup]
  /// The keys that a call passes: those of its tensors and of the thread, less the excluded ones.
  DispatchKeySet keys_for_call(DispatchKeySet from_tensors) const {
    return without_fallthroughs((from_tensors | local_keys.included_) - local_keys.excluded_);
  }

  /// `keys`, less those where this operator has nothing to do.
  DispatchKeySet without_fallthroughs(DispatchKeySet keys) const {
    const auto backend = static_cast<size_t>(keys.highestBackendKey());
    return keys & busy_keys_[backend].load(std::memory_order_relaxed);
  }

  /// The kernel for the first of `keys`. Throws if there is none.
  const KernelFunction& lookup(DispatchKeySet keys) const {
    const auto column = static_cast<size_t>(keys.highestPriorityTypeId());
    const KernelFunction* kernel = table_[column].load(std::memory_order_acquire);
    if (C10_UNLIKELY(kernel == nullptr)) fail_no_kernel(keys.highestPriorityTypeId());
    return *kernel;
  }
  // [lookup]

  /// Such as "aten::add.Tensor".
  std::string_view full_name() const { return full_name_; }
  /// Such as "aten::add".
  std::string_view name() const { return full_name_.substr(0, full_name_.find('.')); }
  bool has_schema() const { return !schema_text_.empty(); }
  /// Parsed when it is first asked for, so that start-up need not parse a thousand.
  const FunctionSchema& schema() const {
    const FunctionSchema* known = schema_.load(std::memory_order_acquire);
    return known != nullptr ? *known : parse_schema();
  }

  /// Its row of the generated tables; null if it is not one of ours.
  const BuiltinOperator* builtin() const { return builtin_; }
  /// The same operator in terms of simpler ones, or null. See Note [Decompositions].
  const KernelFunction* decomposition() const { return decomposition_; }

  /// Decides what fills the column `key`.
  Resolution resolve(DispatchKey key, const Registrations& fallbacks) const;
  void update_table(const Registrations& fallbacks);

 private:
  friend class Registry;

  const FunctionSchema& parse_schema() const;
  [[noreturn]] void fail_no_kernel(DispatchKey key) const;

  std::atomic<const KernelFunction*> table_[kNumColumns] = {};
  std::atomic<DispatchKeySet> busy_keys_[num_backends] = {};

  std::string_view full_name_;
  std::string_view schema_text_;
  mutable std::atomic<const FunctionSchema*> schema_ = nullptr;
  const std::type_info* signature_ = nullptr;  // Of all its unboxed kernels and callers.
  const BuiltinOperator* builtin_ = nullptr;
  Registrations kernels_;
  const KernelFunction* decomposition_ = nullptr;
};

}  // namespace c10::impl
