/// \file
/// The stubs that work on whole lines of elements: moments and scans.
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

/// Writes the mean of each line of reals, and the sum of its squared distances from that mean.
/// There is at least one element.
inline constinit DispatchStub<const Lines&, double*, double*> moments_stub("moments");

enum class Scan : uint8_t { Sum, Prod, Max, Min };

inline const char* name_of(Scan scan) {
  static constexpr const char* kNames[] = {"Sum", "Prod", "Max", "Min"};
  return kNames[static_cast<size_t>(scan)];
}

/// Writes the running result at each element, and for Max and Min also the place that it came from.
/// There is at least one element.
inline constinit DispatchStub<Scan, const Lines&, void*, int64_t*> scan_stub("scan");

}  // namespace at::native
