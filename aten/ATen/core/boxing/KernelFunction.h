/// \file
/// One cell of an operator's table: a kernel, callable boxed or unboxed.
///
/// A kernel is written in one convention, and a caller uses either. Where they differ, an adapter
/// that was compiled for the signature stands between them. See \ref book_dispatcher.
///
/// In PyTorch: ATen/core/boxing/KernelFunction.h.
#pragma once

#include <ATen/core/ivalue.h>

#include <memory>
#include <utility>

namespace c10 {

class OperatorHandle;

namespace impl {

// [kernel]
struct KernelFunction {
  using Erased = void (*)();
  using Boxed = void (*)(const KernelFunction&, const OperatorHandle&, DispatchKeySet, Stack*);

  /// The function itself, with its type erased; null if the kernel is boxed only.
  Erased unboxed = nullptr;
  /// Whether that function's first parameter is the key set, which it needs to pass the call on.
  bool takes_keys = false;
  /// Runs the kernel on a stack. Null marks a fallthrough: the key is skipped.
  Boxed boxed = nullptr;
  /// Whatever `boxed` needs, such as a lambda's captures.
  std::shared_ptr<void> state;

  bool is_fallthrough() const { return boxed == nullptr; }

  /// Calls `unboxed`, whose signature the dispatcher has checked to be this one.
  template <class Result, class... Args>
  C10_ALWAYS_INLINE Result call_unboxed(DispatchKeySet keys, Args... args) const {
    if (takes_keys) {
      return reinterpret_cast<Result (*)(DispatchKeySet, Args...)>(unboxed)(
          keys, std::forward<Args>(args)...);
    }
    return reinterpret_cast<Result (*)(Args...)>(unboxed)(std::forward<Args>(args)...);
  }
};
// [kernel]

}  // namespace impl
}  // namespace c10
