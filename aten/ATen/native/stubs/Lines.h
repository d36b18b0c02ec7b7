/// \file
/// An array seen as lines of elements, and the stubs that sort and search them.
#pragma once

#include <ATen/native/stubs/DispatchStub.h>
#include <c10/core/ScalarType.h>

namespace at::native {

/// A contiguous array with the sizes `[outer, length, inner]`. A line runs along the middle one.
struct Lines {
  ScalarType dtype;  ///< Float, Double or Long.
  const void* data;
  int64_t outer;
  int64_t length;
  int64_t inner;
};

/// A run of positions in a sorted line. NaN counts as the largest, and equals keep their order.
struct Ranks {
  int64_t first;
  int64_t count;
  bool descending;
};

/// Writes, for each line, the places of the elements that have these ranks. `inner` is 1.
inline constinit DispatchStub<const Lines&, Ranks, int64_t*> order_stub("order");

/// Arguments: sorted lines, as many lines of values, whether to pass over equal elements, and the
/// place in its sorted line for each value. `inner` is 1.
inline constinit DispatchStub<const Lines&, const Lines&, bool, int64_t*> search_stub("search");

}  // namespace at::native
