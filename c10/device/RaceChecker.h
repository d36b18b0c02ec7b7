/// \file
/// Finds accesses to one piece of memory that nothing orders. See \ref book_streams.
///
/// Note [Happens before]
/// The checker never looks at what has run, only at what was asked for, so timing cannot change
/// its verdict. Each stream counts its launches. A stream's *clock* says, for every stream, how
/// many of that one's launches are sure to be over before its own next one starts. An event carries
/// a copy of a clock to whoever waits for it. The host has a clock too, shared by its threads: it
/// moves when the host waits, and every later launch inherits it. An earlier access races with a
/// new one if either writes, they share a byte, and the new one's clock does not cover the earlier.
///
/// It knows no backend. Any thread may call any function; while it is off, they do nothing.
///
/// In PyTorch: torch/cuda/_sanitizer.py.
#pragma once

#include <c10/core/Stream.h>
#include <c10/device/Region.h>

#include <map>
#include <optional>
#include <string_view>

namespace c10::impl::races {

/// Orders streams, so that they can be keys.
struct StreamOrder {
  bool operator()(const Stream& a, const Stream& b) const;
};

// [clock]
/// For each stream, how many of its launches are known to be over.
class Clock {
 public:
  uint64_t at(const Stream& stream) const;
  /// Counts one more launch, and returns its number.
  uint64_t tick(const Stream& stream) { return ++counts_[stream]; }
  /// Learns all that `other` knows.
  void merge(const Clock& other);

 private:
  std::map<Stream, uint64_t, StreamOrder> counts_;
};
// [clock]

/// What a launch does to some memory.
struct Access {
  Region region;
  bool writes;
  std::string role;  ///< Such as "`self`", for the message.
};

bool is_enabled();
/// Switching on starts from a clean slate: what was queued before is taken to be ordered.
void set_enabled(bool enabled);

/// Remembers the accesses of the operator `op`, which is about to queue work on `stream`, or with
/// no stream to run on the host. If one of them races, it throws and remembers nothing.
void check(std::string_view op, const std::optional<Stream>& stream,
           const std::vector<Access>& accesses);

void note_record(const void* event, const Stream& stream);
void note_wait(const void* event, const Stream& stream);
void note_event_destroyed(const void* event);

/// What is over once a stream, a whole device or an event has been waited for.
Clock clock_of(const Stream& stream);
Clock clock_of(Device device);
Clock clock_of_event(const void* event);
/// Notes that the program has waited for that, or has been told that it is over.
void note_host_passed(const Clock& clock);
/// Whether the program has waited for all that `stream` had queued when `clock` was read.
bool host_has_passed(const Clock& clock, const Stream& stream);

/// Notes that a tensor's memory went back to its allocator. The accesses to it are remembered,
/// since the next owner may race with them, except those that `awaited` covers: the allocator
/// itself waits for these.
void note_free(const Region& region, const Clock& awaited);
/// Forgets all accesses to memory that the allocator hands out only once every stream is done.
void forget(const Region& region);

}  // namespace c10::impl::races
