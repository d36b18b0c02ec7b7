/// \file
/// What the tests of tracing share.
#pragma once

#include <tests/support/Support.h>

namespace torch::test {

using Integers = std::vector<int64_t>;

inline std::vector<glass::Event> events_of(const glass::Trace& trace, std::string_view kind) {
  std::vector<glass::Event> events = trace.events();
  std::erase_if(events, [&](const glass::Event& event) { return event.kind != kind; });
  return events;
}

/// The first event of a kind. Throws if there is none.
inline glass::Event first_of(const glass::Trace& trace, std::string_view kind) {
  return events_of(trace, kind).at(0);
}

}  // namespace torch::test
