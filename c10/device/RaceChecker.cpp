#include <c10/device/RaceChecker.h>
#include <c10/device/StreamEntry.h>
#include <c10/util/ForkSafeMutex.h>

#include <algorithm>
#include <atomic>
#include <tuple>

namespace c10::impl::races {
namespace {

// The latest access of one kind to one region. It ends after all the earlier ones on its stream.
struct PastAccess {
  uint64_t launch;
  std::string op;
  std::string role;
  bool was_freed = false;
};

struct Timeline {
  Clock clock;
  std::map<std::pair<Region, bool>, PastAccess> accesses;  // By region, and whether it was written.
};

struct State {
  ForkSafeMutex mutex;
  std::map<Stream, Timeline, StreamOrder> streams;
  std::map<const void*, Clock> events;
  Clock host;
};

constinit std::atomic<bool> enabled = false;

// Never destroyed, since a user's static tensors may be freed after our statics are.
State& state() {
  static auto* const instance = new State;
  return *instance;
}

// Runs `body` with the state to itself, if the checker is on.
template <class Body>
auto if_enabled(Body body) {
  using Result = decltype(body(state()));
  if (!is_enabled()) return Result();
  const std::lock_guard lock(state().mutex);
  return body(state());
}

std::string advice(const std::optional<Stream>& stream, const Stream& other,
                   const PastAccess& past) {
  if (past.was_freed) {
    return str("The earlier tensor was freed and its block reused. Before freeing a tensor that ",
               "another stream uses, call record_stream() on it with that stream");
  }
  if (!stream) return str("Call synchronize() on ", other, " first");
  return str("Make ", *stream, " wait first, with wait_stream() or wait_event()");
}

// [find]
// Only the other streams matter, and of their accesses only those that `known` does not cover.
std::string find_race(std::string_view op, const std::optional<Stream>& stream, const Clock& known,
                      const Access& access) {
  for (const auto& [other, timeline] : state().streams) {
    const uint64_t over = known.at(other);
    if (other == stream || over >= timeline.clock.at(other)) continue;
    for (const auto& [what, past] : timeline.accesses) {
      const auto& [region, wrote] = what;
      if (region.begin() >= access.region.end()) break;
      if (past.launch <= over || !(wrote || access.writes) || !region.overlaps(access.region))
        continue;
      return str("a race: ", op, " on ", stream ? str(*stream) : "the host",
                 access.writes ? " writes " : " reads ", access.role, ", and ", past.op, " on ",
                 other, wrote ? " writes" : " reads", " the same memory as ", past.role,
                 ", with nothing to order them. ", advice(stream, other, past));
    }
  }
  return {};
}
// [find]

// Calls `keeps` for each access that starts within `region`, and drops those that it refuses.
template <class Keeps>
void filter_within(const Region& region, Keeps keeps) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is only compared
  const Region start(reinterpret_cast<const void*>(region.begin()), 0);
  for (auto& [stream, timeline] : state().streams) {
    auto entry = timeline.accesses.lower_bound({start, false});
    while (entry != timeline.accesses.end() && entry->first.first.begin() < region.end())
      entry = keeps(stream, entry->second) ? std::next(entry) : timeline.accesses.erase(entry);
  }
}

}  // namespace

bool StreamOrder::operator()(const Stream& a, const Stream& b) const {
  return std::tuple(a.device_type(), a.device_index(), a.id()) <
         std::tuple(b.device_type(), b.device_index(), b.id());
}

uint64_t Clock::at(const Stream& stream) const {
  const auto found = counts_.find(stream);
  return found == counts_.end() ? 0 : found->second;
}

void Clock::merge(const Clock& other) {
  for (const auto& [stream, count] : other.counts_) counts_[stream] = std::max(at(stream), count);
}

bool is_enabled() { return enabled.load(std::memory_order_relaxed); }

void set_enabled(bool wanted) {
  const std::lock_guard lock(state().mutex);
  if (enabled.exchange(wanted) == wanted) return;
  // The counts go on, since an allocator may be holding a clock.
  for (auto& [stream, timeline] : state().streams) {
    timeline.accesses.clear();
    state().host.merge(timeline.clock);
  }
  state().events.clear();
}

// [check]
void check(std::string_view op, const std::optional<Stream>& stream,
           const std::vector<Access>& accesses) {
  const std::string race = if_enabled([&](State& all) {
    Clock& known = stream ? all.streams[*stream].clock : all.host;
    known.merge(all.host);
    for (const Access& access : accesses) {
      if (std::string found = find_race(op, stream, known, access); !found.empty()) return found;
    }
    // The host's own accesses are over before anything else can be queued.
    if (!stream) return std::string();
    const uint64_t launch = known.tick(*stream);
    for (const Access& access : accesses)
      all.streams[*stream].accesses[{access.region, access.writes}] = {launch, str(op),
                                                                       access.role};
    return std::string();
  });
  if (race.empty()) return;
  if (trace::enabled()) {
    const Stream where = stream.value_or(Stream(Stream::DEFAULT, kCPU));
    trace::record(stream_entry("race", "race", where).add("message", race));
  }
  AT_ERROR(race);
}
// [check]

// [events]
void note_record(const void* event, const Stream& stream) {
  if_enabled([&](State& all) { all.events[event] = all.streams[stream].clock; });
}

void note_wait(const void* event, const Stream& stream) {
  if_enabled([&](State& all) { all.streams[stream].clock.merge(all.events[event]); });
}
// [events]

void note_event_destroyed(const void* event) {
  if_enabled([&](State& all) { all.events.erase(event); });
}

Clock clock_of(const Stream& stream) {
  return if_enabled([&](State& all) { return all.streams[stream].clock; });
}

Clock clock_of(Device device) {
  return if_enabled([&](State& all) {
    Clock clock;
    for (const auto& [stream, timeline] : all.streams) {
      if (stream.device() == device) clock.merge(timeline.clock);
    }
    return clock;
  });
}

Clock clock_of_event(const void* event) {
  return if_enabled([&](State& all) { return all.events[event]; });
}

void note_host_passed(const Clock& clock) {
  if_enabled([&](State& all) {
    all.host.merge(clock);
    // Every later launch inherits the host's clock, so what that covers can race with nothing.
    for (auto& [stream, timeline] : all.streams) {
      const uint64_t over = all.host.at(stream);
      std::erase_if(timeline.accesses, [&](const auto& at) { return at.second.launch <= over; });
    }
  });
}

bool host_has_passed(const Clock& clock, const Stream& stream) {
  return if_enabled([&](State& all) {
    // The stream may have launched nothing itself, and still be waiting for another.
    const auto is_passed = [&](const Stream& s) { return all.host.at(s) >= clock.at(s); };
    return is_passed(stream) && std::ranges::all_of(all.streams, [&](const auto& other) {
             return is_passed(other.first);
           });
  });
}

void note_free(const Region& region, const Clock& awaited) {
  if_enabled([&](State& /*all*/) {
    filter_within(region, [&](const Stream& stream, PastAccess& past) {
      past.was_freed = true;
      return past.launch > awaited.at(stream);
    });
  });
}

void forget(const Region& region) {
  if_enabled([&](State& /*all*/) {
    filter_within(region, [](const Stream& /*stream*/, PastAccess& /*past*/) { return false; });
  });
}

}  // namespace c10::impl::races
