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

  /// Is given the records of `layers`, and those that change an identity, while it is awake.
  virtual void on_record(const Header& header, std::string_view fields) = 0;
  /// Hears that a step of training has ended, even while it is asleep.
  virtual void on_step_end(int64_t time_ns) = 0;
  /// Whether it wants records now. While no listener does, every site is as cheap as with none.
  virtual bool is_awake() const = 0;
  /// Whether it will sleep for good once this step ends.
  virtual bool is_in_last_step() const { return false; }

  const LayerMask layers;
};

void add_listener(Listener* listener);
/// Once this returns, `listener` is not called again.
void remove_listener(Listener* listener);
/// Runs `body` while no listener is being called.
void with_listeners_paused(function_ref<void()> body);

/// Whether there are any, awake or not.
bool has_listeners();
/// Whether Listener::is_in_last_step() holds for any.
bool is_last_step_of_a_listener();
/// Calls each Listener::on_step_end(). See Steps.h, which decides when.
void tell_step_end();

/// Changes when a listener comes and there was none.
uint64_t session_number();
/// Changes when any listener comes, and when a step ends.
uint64_t round_number();

/// While one lives, this thread reports nothing. It is for the work that a trace itself needs,
/// which must free all that it makes.
class MutedScope {
 public:
  MutedScope();
  MutedScope(const MutedScope&) = delete;
  MutedScope& operator=(const MutedScope&) = delete;
  ~MutedScope();
};

/// The time on the clock that events use.
int64_t now_ns();

}  // namespace c10::impl::trace
