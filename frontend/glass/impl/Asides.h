/// \file
/// Records that are for the reader, and are not shown as events.
#pragma once

#include <glass/Event.h>

#include <map>
#include <set>
#include <unordered_map>

namespace glass::impl {

struct Asides {
  /// A parameter or a buffer.
  struct Member {
    std::string name;
    std::string module;
  };

  /// Notes what `event` says, and returns whether that is all it was for.
  bool take(const Event& event);

  std::unordered_map<int64_t, Member> members;     ///< By the number of the tensor.
  std::map<std::string, std::string> classes;      ///< The C++ class of each module, by its path.
  std::unordered_map<int64_t, Value> late_values;  ///< By ticket. See ATen/TraceValues.h.

 private:
  std::set<std::tuple<int64_t, int64_t, std::string>> roles_;
};

}  // namespace glass::impl
