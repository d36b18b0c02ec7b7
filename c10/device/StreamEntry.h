/// \file
/// What every backend's events about streams have in common. docs/trace-format.md lists them.
#pragma once

#include <c10/core/Stream.h>
#include <c10/trace/Recorder.h>

#include <atomic>

namespace c10::impl {

/// An event of the `stream` layer, with its device and stream.
inline trace::Entry stream_entry(std::string_view kind, std::string_view name, const Stream& stream,
                                 trace::Source source = trace::Source::here()) {
  return trace::Entry(trace::Layer::Stream, kind, name, source)
      .add("device", stream.device())
      .add("stream", stream.id());
}

/// A number that no other piece of work or mark has. It ties what the program queued to what ran.
inline uint64_t next_work_number() {
  static constinit std::atomic<uint64_t> count = 0;
  return count.fetch_add(1, std::memory_order_relaxed) + 1;
}

}  // namespace c10::impl
