/// \file
/// Turns events into the lines of an indented tree.
#pragma once

#include <c10/trace/Event.h>

#include <optional>
#include <unordered_map>

namespace glass::impl {

class TextWriter {
 public:
  /// The line for the next event, with its newline.
  std::string line(const c10::trace::Event& event);

 private:
  std::string describe(const c10::trace::Payload& payload);

  std::optional<uint32_t> first_thread_;
  // Storages are numbered, since addresses differ from run to run and are hard to tell apart.
  std::unordered_map<const void*, size_t> live_storages_;
  size_t storages_seen_ = 0;
};

/// Acts on `TENSORGLASS_TRACE`.
void start_trace_from_environment();

}  // namespace glass::impl
