/// \file
/// Which steps of a run a trace keeps.
#pragma once

#include <cstdint>
#include <string_view>

namespace glass::impl {

struct StepChoice {
  enum class Kind : uint8_t {
    All,    ///< Every step while they fit, and then the latest whole ones.
    Range,  ///< From `first` to `last`. Nothing is recorded during the others.
    Last,   ///< The `count` that ended last, and what came after them.
    NaN,    ///< The first in which a result has a NaN, and the one before.
  };

  /// Reads "", "3", "3-5", "3-", "last", "last:3" or "nan". Throws at anything else.
  static StepChoice parse(std::string_view text);

  /// Whether events of this step, from 1, are recorded at all.
  bool covers(int64_t step) const { return step >= first && step <= last; }

  Kind kind = Kind::All;
  int64_t first = 1;
  int64_t last = INT64_MAX;
  int64_t count = INT64_MAX;
};

}  // namespace glass::impl
