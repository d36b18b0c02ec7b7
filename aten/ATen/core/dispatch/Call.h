/// \file
/// The path of an unboxed call: from arguments to keys, to a column, to a kernel.
///
/// Every operator call in the library goes through call(), and every kernel that passes a call on
/// goes through redispatch(). See \ref book_dispatcher.
///
/// In PyTorch: `Dispatcher::call`, ATen/core/dispatch/Dispatcher.h.
#pragma once

#include <ATen/core/boxing/Boxing.h>
#include <ATen/core/dispatch/CallTrace.h>
#include <ATen/core/dispatch/OperatorEntry.h>

namespace c10::impl {

// [collect]
/// Gathers the keys of every tensor among a call's arguments.
struct KeyCollector {
  void operator()(const at::Tensor& tensor) {
    keys = keys | tensor.key_set();
    saw_undefined |= !tensor.defined();
  }
  void operator()(const std::optional<at::Tensor>& tensor) {
    if (tensor) keys = keys | tensor->key_set();
  }
  void operator()(at::TensorList tensors) {
    for (const at::Tensor& tensor : tensors) (*this)(tensor);
  }
  void operator()(const std::vector<at::Tensor>& tensors) { (*this)(at::TensorList(tensors)); }
  void operator()(const List<std::optional<at::Tensor>>& tensors) {
    for (const auto& tensor : tensors) (*this)(tensor);
  }
  template <class NotATensor>
  void operator()(const NotATensor& /*argument*/) {}

  DispatchKeySet keys;
  bool saw_undefined = false;
};
// [collect]

// The rare paths, kept out of line. Each takes the arguments boxed.
C10_COLD void check_defined(const OperatorEntry& op, ArrayRef<IValue> arguments);
void run_boxed(const KernelFunction& kernel, const OperatorEntry& op, DispatchKeySet keys,
               Stack* stack);

template <class Result, class... Args>
C10_COLD Result box_and_run(const KernelFunction& kernel, const OperatorEntry& op,
                            DispatchKeySet keys, Args... args) {
  Stack stack = box_all({args...});
  run_boxed(kernel, op, keys, &stack);
  return unbox_results<Result>(stack, args...);
}

template <class Result, class... Args>
Result traced_redispatch(const OperatorEntry& op, DispatchKeySet keys, Args... args);
template <class Result, class... Args>
Result traced_call(const OperatorEntry& op, DispatchKeySet from_tensors, Args... args);

// [call]
/// Runs the kernel for the first of `keys`.
template <class Result, class... Args>
C10_ALWAYS_INLINE Result run_kernel(const OperatorEntry& op, DispatchKeySet keys, Args... args) {
  const KernelFunction& kernel = op.lookup(keys);
  if (C10_UNLIKELY(kernel.unboxed == nullptr)) {
    return box_and_run<Result, Args...>(kernel, op, keys, std::forward<Args>(args)...);
  }
  return kernel.call_unboxed<Result, Args...>(keys, std::forward<Args>(args)...);
}

/// Passes a call on.
template <class Result, class... Args>
C10_NOINLINE Result redispatch(const OperatorEntry& op, DispatchKeySet keys, Args... args) {
  if (trace::enabled()) {
    return traced_redispatch<Result, Args...>(op, keys, std::forward<Args>(args)...);
  }
  return run_kernel<Result, Args...>(op, keys, std::forward<Args>(args)...);
}

/// Starts a call.
template <class Result, class... Args>
C10_NOINLINE Result call(const OperatorEntry& op, Args... args) {
  KeyCollector tensors;
  (tensors(args), ...);
  try {
    if (C10_UNLIKELY(tensors.saw_undefined)) check_defined(op, box_all({args...}));
    if (trace::enabled()) {
      return traced_call<Result, Args...>(op, tensors.keys, std::forward<Args>(args)...);
    }
    return run_kernel<Result, Args...>(op, op.keys_for_call(tensors.keys),
                                       std::forward<Args>(args)...);
  } catch (Error& error) {
    error.note_operator(op.name());
    throw;
  }
}
// [call]

// While a trace is on, the same steps run inside spans. They are kept apart so that an untraced
// call has nothing to close afterwards, and can end in a jump to its kernel.

template <class Result, class... Args>
C10_COLD Result traced_redispatch(const OperatorEntry& op, DispatchKeySet keys, Args... args) {
  const KeySpan span(op, keys);
  return run_kernel<Result, Args...>(op, keys, std::forward<Args>(args)...);
}

template <class Result, class... Args>
C10_COLD Result traced_call(const OperatorEntry& op, DispatchKeySet from_tensors, Args... args) {
  CallSpan span(op, from_tensors, CallSpan::Borrowed{args...});
  const DispatchKeySet keys = op.keys_for_call(from_tensors);
  if constexpr (std::is_void_v<Result>) {
    redispatch<Result, Args...>(op, keys, std::forward<Args>(args)...);
    span.returned({});
  } else {
    return span.pass_on(redispatch<Result, Args...>(op, keys, std::forward<Args>(args)...));
  }
}

}  // namespace c10::impl
