/// \file
/// The receiving end of the recorder. `glass::Trace` is built on it.
#pragma once

#include <c10/trace/Wire.h>
#include <c10/util/FunctionRef.h>

namespace c10::impl::trace {

/// Listeners are called one at a time, on the reporting thread, and must not use tensors.
class Listener {
 public:
  explicit Listener(LayerMask wanted) : layers(wanted) {}
  virtual ~Listener() = default;

  /// Is given the records of `layers`, and those that change an identity.
  virtual void on_record(const Header& header, std::string_view fields) = 0;

  const LayerMask layers;
};

void add_listener(Listener* listener);
/// Once this returns, `listener` is not called again.
void remove_listener(Listener* listener);
/// Runs `body` while no listener is being called.
void with_listeners_paused(function_ref<void()> body);

/// The time on the clock that events use.
int64_t now_ns();

}  // namespace c10::impl::trace
