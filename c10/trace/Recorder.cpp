#include <c10/trace/Recorder.h>
#include <c10/util/ForkSafeMutex.h>

#include <chrono>
#include <vector>

namespace c10::trace {
namespace {

struct Listeners {
  c10::impl::ForkSafeMutex mutex;
  std::vector<impl::Listener*> all;
  uint32_t threads_seen = 0;
};

// Never destroyed, since a user's static tensors may be freed after our statics are.
Listeners& listeners() {
  static auto* const instance = new Listeners;
  return *instance;
}

constexpr uint32_t kUnnumbered = UINT32_MAX;
C10_FAST_TLS uint32_t thread_number = kUnnumbered;
C10_FAST_TLS uint32_t open_spans = 0;

int64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

constinit std::atomic<bool> impl::anyone_listening = false;

void impl::add_listener(Listener* listener) {
  const std::lock_guard lock(listeners().mutex);
  listeners().all.push_back(listener);
  anyone_listening = true;
}

void impl::remove_listener(Listener* listener) {
  const std::lock_guard lock(listeners().mutex);
  std::erase(listeners().all, listener);
  anyone_listening = !listeners().all.empty();
}

void record(Payload payload) {
  const std::lock_guard lock(listeners().mutex);
  if (thread_number == kUnnumbered) thread_number = listeners().threads_seen++;
  const Event event{std::move(payload), now_ns(), thread_number, open_spans};
  for (impl::Listener* listener : listeners().all) listener->on_event(event);
}

void Span::open(Payload payload) {
  record(std::move(payload));
  ++open_spans;
}

void Span::close() { --open_spans; }

}  // namespace c10::trace
