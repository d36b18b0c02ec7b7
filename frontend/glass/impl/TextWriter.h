/// \file
/// Turns events into the lines of an indented tree.
#pragma once

#include <c10/util/FunctionRef.h>
#include <glass/Trace.h>

#include <unordered_set>

namespace glass::impl {

class TextWriter {
 public:
  /// An outline leaves out the finer events, unless `layers` shows that they were asked for.
  TextWriter(Detail detail, c10::impl::trace::LayerMask layers);

  /// The lines for the next event, each with its newline; empty if the event is left out.
  std::string lines(const Event& event);

 private:
  bool is_shown(const Event& event) const;
  std::string describe(const Event& event);
  std::string describe_memory(const Event& event);

  bool in_full_;
  bool shows_all_kinds_;
  std::string last_site_;
  int64_t last_step_ = 0;
  std::unordered_set<int64_t> storages_made_;
};

/// The whole of a tape as text.
void write_text(const Tape& tape, Detail detail, c10::function_ref<void(std::string_view)> write);

}  // namespace glass::impl
