/// \file
/// Reads a saved trace back into events, from its JSON or from the viewer's page that holds it.
#pragma once

#include <glass/Event.h>

namespace glass::impl {

/// What a trace says about itself.
struct Provenance {
  std::vector<std::string> layers{};
  size_t dropped = 0;
  std::string pytorch{};  ///< The version of PyTorch that recorded it; empty if TensorGlass did.
};

struct Record {
  std::vector<Event> events;  ///< As slimmed() leaves them.
  Provenance provenance;
};

/// `event` without its key sets and its place in our source, which no answer reads.
Event slimmed(Event event);

/// The JSON of the trace in a `.json` or `.html` file. Throws if it cannot be read.
std::string read_trace_json(const std::string& path);
/// Throws a ValueError, which names `path`, if `json` is not a trace of a version that we know.
Record parse_trace(std::string_view json, const std::string& path);

}  // namespace glass::impl
