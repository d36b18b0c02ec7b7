/// \file
/// The stubs that sort lines of elements, and search in sorted ones. They take every dtype.
#pragma once

#include <ATen/LoopPlan.h>
#include <ATen/native/stubs/DispatchStub.h>

namespace at::native {

/// Asks for a run of ranks in each line: all for a sort, the first few for `topk`, one for a
/// median. NaN counts as the largest, and equals keep their order.
struct OrderProblem {
  enum Operand : uint8_t { kValues, kPlaces, kInput };

  /// Has a step for each line, and points at its start in each operand. The places are of Long.
  impl::LoopPlan lines = {};
  DimVector steps = {};  ///< For each operand, the bytes between the elements of a line.
  int64_t length;        ///< Of a line of the input.
  int64_t first;         ///< The first rank that is wanted, from 0.
  int64_t count;
  bool descending = false;
  bool nan_wins = false;  ///< Whether a line with a NaN gives its first one. `count` is then 1.
};

/// Writes the elements that have those ranks, and the places where they stood.
inline constinit DispatchStub<const OrderProblem&> order_stub("order");

/// Every array is contiguous.
struct SearchProblem {
  ScalarType dtype;
  const void* sorted;      ///< `[lines, length]`
  const void* wanted;      ///< `[lines, count]`
  void* places;            ///< `[lines, count]`
  ScalarType place_dtype;  ///< Long or Int.
  int64_t lines;
  int64_t length;
  int64_t count;
  bool right;  ///< Whether to pass over equal elements.
};

/// Writes the place in its sorted line at which each wanted value would go.
inline constinit DispatchStub<const SearchProblem&> search_stub("search");

}  // namespace at::native
