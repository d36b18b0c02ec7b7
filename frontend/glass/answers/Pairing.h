/// \file
/// Finds, for each value of one run, the value of another run that should equal it.
///
/// Two runs seldom make the same list of calls: a library may split an operator otherwise, compiled
/// code keeps values out of memory, and a device adds copies. So values are paired within a step, a
/// phase and a module, by the operator's name. A value whose twin the other run made under another
/// name agrees too. What is left is each run's own way of getting from one pair to the next.
#pragma once

#include <glass/answers/Flow.h>

namespace glass::impl {

/// One of two runs that are compared.
struct Run {
  /// How one result stands to the other run.
  struct Match {
    size_t partner = Flow::kNone;  ///< The other run's result in the same place.
    std::optional<double> gap;     ///< Its relative distance from its twin, or else its partner.
    bool agrees = false;           ///< Whether `gap` is within the tolerance.
    bool is_compared = false;      ///< Whether the other run has its step.
  };

  explicit Run(const History& whole) : history(whole), flow(whole), matches(flow.results.size()) {}

  const Value& tensor(size_t result) const { return *flow.results[result].tensor; }
  const Event& event(size_t result) const { return *flow.results[result].event; }
  bool is_given(size_t result) const { return flow.results[result].call == Flow::kNone; }
  const History::Storage& storage(size_t result) const;

  const History& history;
  Flow flow;
  std::vector<Match> matches;  ///< For each result.
};

/// The relative error that rounding alone may leave in one operator's result of this dtype.
double rounding_of(const Value& tensor);

/// Fills in the matches of both runs. With no `tolerance`, it is that of the coarser dtype.
void pair_up(Run& first, Run& second, std::optional<double> tolerance);

}  // namespace glass::impl
