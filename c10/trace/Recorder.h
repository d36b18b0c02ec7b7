/// \file
/// Carries events from the layers that report them to whoever is listening.
///
/// A site stands where the thing happens, and does nothing but test a flag while nobody listens:
///
///     if (trace::enabled()) trace::record(trace::Entry(Layer::Stream, "enqueue", name));
///     const trace::Span span([&] { return trace::Entry(Layer::Stream, "work", name); });
///
/// Any thread may report. A forked child reports nothing to its parent's traces.
#pragma once

#include <c10/trace/Entry.h>

namespace c10::impl::trace {

/// Reports something that takes no time.
void record(const Entry& entry);

/// Reports something that was timed elsewhere on the steady clock, as if by a thread called `lane`.
void record_interval(const Entry& entry, std::string_view lane, int64_t start_ns, int64_t end_ns);

/// Reports something that lasts until this object goes. Events in that time nest under it.
class Span {
 public:
  /// Reports nothing unless it is opened.
  Span() = default;
  /// Opens with the Entry that `describe` returns, if events are wanted.
  template <std::invocable Describe>
  C10_ALWAYS_INLINE explicit Span(const Describe& describe) {
    if (enabled()) open_with(describe);
  }
  Span(const Span&) = delete;
  Span& operator=(const Span&) = delete;
  C10_ALWAYS_INLINE ~Span() {
    if (C10_UNLIKELY(is_open())) close();
  }

  /// Starts the event.
  void open(const Entry& entry);
  /// Whether it has started and not ended.
  bool is_open() const { return serial_ != 0; }
  /// Ends the event now, and adds the fields that were not known at its start.
  void finish(const Entry& more_fields);

 private:
  template <class Describe>
  C10_COLD void open_with(const Describe& describe) {
    open(describe());
  }
  void close();

  uint64_t serial_ = 0;
  // These are set when it opens, so that a closed span costs one store.
  int exceptions_;
  Layer layer_;
  bool is_call_;
};

/// Gives the calling thread a name in all traces, now or later.
void name_thread(std::string_view name);

/// A copy of `text` that lasts for ever. Equal texts share one.
const char* intern(std::string_view text);

/// While one lives, this thread reports no changes of reference counts. It is for handles that
/// exist only so that something can be reported.
class UncountedScope {
 public:
  UncountedScope();
  UncountedScope(const UncountedScope&) = delete;
  UncountedScope& operator=(const UncountedScope&) = delete;
  ~UncountedScope();
};

}  // namespace c10::impl::trace
