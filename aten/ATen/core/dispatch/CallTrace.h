/// \file
/// What the dispatcher tells a trace: each call, and each key that it passes.
#pragma once

#include <ATen/core/boxing/Boxing.h>
#include <ATen/core/dispatch/OperatorEntry.h>
#include <c10/trace/Recorder.h>

namespace c10::impl {

/// Lasts for one call of an operator. Make one only while tracing.
class CallSpan {
 public:
  using Borrowed = std::initializer_list<Boxable>;

  CallSpan(const OperatorEntry& op, DispatchKeySet from_tensors, Borrowed arguments,
           trace::Source source = trace::Source::here());
  CallSpan(const OperatorEntry& op, DispatchKeySet from_tensors, ArrayRef<IValue> arguments,
           trace::Source source = trace::Source::here());

  void returned(Borrowed results);
  void returned_boxed(ArrayRef<IValue> results);

  /// Reports `result`, and returns it.
  template <class Result>
  Result pass_on(Result&& result) {
    if constexpr (Tuple<Result>) {
      std::apply([&](const auto&... each) { returned({each...}); }, result);
    } else {
      returned({result});
    }
    return std::forward<Result>(result);
  }

 private:
  trace::Span span_;
};

/// Lasts while the kernel for the first of `keys` runs. Make one only while tracing.
class KeySpan {
 public:
  KeySpan(const OperatorEntry& op, DispatchKeySet keys,
          trace::Source source = trace::Source::here());

 private:
  trace::Span span_;
};

}  // namespace c10::impl
