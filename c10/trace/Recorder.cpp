#include <c10/core/TensorImpl.h>
#include <c10/trace/CallSite.h>
#include <c10/trace/Listener.h>
#include <c10/trace/Recorder.h>
#include <c10/util/ForkSafeMutex.h>
#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <set>
#include <vector>

namespace c10::impl::trace {
namespace {

constinit std::atomic<bool> any_listener = false;
constinit std::atomic<uint64_t> sessions = 0;
constinit std::atomic<uint64_t> rounds = 0;

struct Recorder {
  Recorder();

  ForkSafeMutex mutex;
  std::vector<Listener*> listeners;
  std::set<std::string, std::less<>> interned;
  uint32_t threads_seen = 0;
  uint64_t spans_seen = 0;
};

// Never destroyed, since a user's static tensors may be freed after our statics are.
Recorder& recorder() {
  static auto* const instance = new Recorder;
  return *instance;
}

Recorder::Recorder() {
  pthread_atfork(nullptr, nullptr, [] {
    recorder().listeners.clear();
    wanted_layers = 0;
    any_listener = false;
  });
}

struct ThreadState {
  const char* name = nullptr;
  uint32_t number = 0;
  uint16_t open_calls = 0;
  uint16_t primitive_depth = 0;  // How many calls were open when one was marked; 0 if none is.
  uint16_t uncounted_scopes = 0;
  uint16_t muted_scopes = 0;
};
C10_FAST_TLS ThreadState this_thread;

// [wanted]
void update_wanted_layers() {
  LayerMask layers = 0;
  for (const Listener* listener : recorder().listeners)
    layers |= listener->is_awake() ? listener->layers : 0;
  wanted_layers = layers;
  any_listener = !recorder().listeners.empty();
}
// [wanted]

}  // namespace

/// \cond
struct Sender {
  Sender(const Entry& sent, Phase phase) : entry(sent) {
    header.file = entry.source_.file;
    header.line = entry.source_.line;
    header.size = static_cast<uint32_t>(entry.size_);
    header.phase = phase;
    header.layer = entry.layer_;
    header.changes_identity = entry.changes_identity_;
  }

  // The clock is read under the lock, so that the order of the records is the order of their times.
  void send_now() {
    if (this_thread.muted_scopes > 0) return;
    Recorder& all = recorder();
    const std::lock_guard lock(all.mutex);
    if (this_thread.number == 0) this_thread.number = ++all.threads_seen;
    if (header.phase == Phase::Begin) header.span = ++all.spans_seen;
    header.thread = this_thread.number;
    header.thread_name = this_thread.name;
    header.time_ns = now_ns();
    deliver(all);
  }

  void deliver(const Recorder& all) const {
    for (Listener* listener : all.listeners) {
      const bool is_wanted = (listener->layers & bit_of(header.layer)) != 0;
      if ((is_wanted || header.changes_identity) && listener->is_awake())
        listener->on_record(header, {entry.bytes_, header.size});
    }
  }

  bool is_call() const { return entry.is_call_; }

  const Entry& entry;
  Header header{};
};
/// \endcond

constinit std::atomic<LayerMask> wanted_layers = 0;

int64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void add_listener(Listener* listener) {
  const std::lock_guard lock(recorder().mutex);
  sessions += recorder().listeners.empty();
  ++rounds;
  recorder().listeners.push_back(listener);
  update_wanted_layers();
}

void remove_listener(Listener* listener) {
  const std::lock_guard lock(recorder().mutex);
  std::erase(recorder().listeners, listener);
  update_wanted_layers();
}

void with_listeners_paused(function_ref<void()> body) {
  const std::lock_guard lock(recorder().mutex);
  body();
}

bool has_listeners() { return any_listener.load(std::memory_order_relaxed); }

bool is_last_step_of_a_listener() {
  const std::lock_guard lock(recorder().mutex);
  return std::ranges::any_of(recorder().listeners, &Listener::is_in_last_step);
}

void tell_step_end() {
  const std::lock_guard lock(recorder().mutex);
  const int64_t time_ns = now_ns();
  for (Listener* listener : recorder().listeners) listener->on_step_end(time_ns);
  ++rounds;
  update_wanted_layers();
}

uint64_t session_number() { return sessions; }

uint64_t round_number() { return rounds; }

bool is_inside_call() { return this_thread.open_calls > 0; }

void mark_primitive() { this_thread.primitive_depth = this_thread.open_calls; }

bool is_inside_primitive() { return this_thread.primitive_depth > 0; }

bool is_innermost_call_primitive() {
  return is_inside_primitive() && this_thread.primitive_depth == this_thread.open_calls;
}

void record(const Entry& entry) { Sender(entry, Phase::Instant).send_now(); }

void record_interval(const Entry& entry, std::string_view lane, int64_t start_ns, int64_t end_ns) {
  Sender sender(entry, Phase::Begin);
  sender.header.thread_name = intern(lane);
  sender.header.time_ns = start_ns;
  const std::lock_guard lock(recorder().mutex);
  sender.header.span = ++recorder().spans_seen;
  sender.deliver(recorder());
  sender.header.phase = Phase::End;
  sender.header.time_ns = std::max(start_ns, end_ns);
  sender.header.size = 0;
  sender.deliver(recorder());
}

void Span::open(const Entry& entry) {
  Sender sender(entry, Phase::Begin);
  sender.send_now();
  serial_ = sender.header.span;
  exceptions_ = std::uncaught_exceptions();
  layer_ = sender.header.layer;
  is_call_ = is_open() && sender.is_call();
  this_thread.open_calls += is_call_;
}

void Span::finish(const Entry& more_fields) {
  if (!is_open()) return;
  this_thread.open_calls -= is_call_;
  if (this_thread.open_calls < this_thread.primitive_depth) this_thread.primitive_depth = 0;
  Sender sender(more_fields, Phase::End);
  sender.header.layer = layer_;
  sender.header.span = std::exchange(serial_, 0);
  sender.header.failed = std::uncaught_exceptions() > exceptions_;
  sender.send_now();
}

void Span::close() {
  const Entry nothing_more;
  finish(nothing_more);
}

void name_thread(std::string_view name) { this_thread.name = intern(name); }

const char* intern(std::string_view text) {
  const std::lock_guard lock(recorder().mutex);
  auto& known = recorder().interned;
  const auto found = known.find(text);
  return (found != known.end() ? found : known.emplace(text).first)->c_str();
}

MutedScope::MutedScope() { ++this_thread.muted_scopes; }

MutedScope::~MutedScope() { --this_thread.muted_scopes; }

UncountedScope::UncountedScope() { ++this_thread.uncounted_scopes; }

UncountedScope::~UncountedScope() { --this_thread.uncounted_scopes; }

}  // namespace c10::impl::trace

void c10::impl::report_count(const intrusive_ptr_target& object, int change) noexcept {
  using trace::Identity;
  if (trace::this_thread.uncounted_scopes > 0) return;
  // An owner that leaves reports first, since afterwards the object may be gone.
  const int64_t count = int64_t{owners_of(object)} + std::min(change, 0);
  trace::Entry entry(trace::Layer::Counts, "count", change > 0 ? "retain" : "release");
  if (const auto* tensor = dynamic_cast<const TensorImpl*>(&object)) {
    entry.add("tensor", Identity{Identity::Of::Tensor, tensor});
  } else if (const auto* storage = dynamic_cast<const StorageImpl*>(&object)) {
    entry.add("storage", Identity{Identity::Of::Storage, storage});
  } else {
    return;
  }
  if (count > 0) trace::record(entry.add("count", count));
}
