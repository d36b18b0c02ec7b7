/// \file
/// Carries events from the layers that report them to whoever is listening.
///
/// It is always compiled in. While nobody listens, a site costs one load and one branch:
///
///     if (trace::enabled()) trace::record(trace::Allocation{...});
///
/// Any thread may report. Listeners are called one at a time, on the reporting thread.
#pragma once

#include <c10/macros/Macros.h>
#include <c10/trace/Event.h>

#include <atomic>

namespace c10::trace {
namespace impl {

extern constinit std::atomic<bool> anyone_listening;

/// Receives events. It must not use tensors, since that would report more.
class Listener {
 public:
  virtual ~Listener() = default;
  virtual void on_event(const Event& event) = 0;
};

/// Sends all events to `listener` until it is removed.
void add_listener(Listener* listener);
/// Once this returns, `listener` is not called again.
void remove_listener(Listener* listener);

}  // namespace impl

/// Whether events are wanted.
inline bool enabled() {
  return C10_UNLIKELY(impl::anyone_listening.load(std::memory_order_relaxed));
}

/// Reports something that takes no time.
C10_COLD void record(Payload payload);

/// Reports something that lasts as long as this object. Events in that time nest under it.
class Span {
 public:
  /// Calls `describe` for the payload, if events are wanted.
  template <class Describe>
  explicit Span(const Describe& describe) : open_(enabled()) {
    if (open_) open(describe());
  }
  Span(const Span&) = delete;
  Span& operator=(const Span&) = delete;
  ~Span() {
    if (open_) close();
  }

 private:
  C10_COLD static void open(Payload payload);
  C10_COLD static void close();

  bool open_;
};

}  // namespace c10::trace
