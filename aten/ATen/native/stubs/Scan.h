/// \file
/// The stub that runs along lines, and keeps the result so far at each element.
#pragma once

#include <ATen/native/stubs/Lines.h>

namespace at::native {

enum class Scan : uint8_t { Sum, Prod, Max, Min, LogSumExp };

inline const char* name_of(Scan scan) {
  static constexpr const char* kNames[] = {"Sum", "Prod", "Max", "Min", "LogSumExp"};
  return kNames[static_cast<size_t>(scan)];
}

/// Lines of any dtype, with at least one element. The results lie as the lines do.
struct ScanProblem {
  /// The dtype that the elements are read as: Float, Double or Long.
  ScalarType computed() const {
    if (!isFloatingType(dtype)) return kLong;
    return dtype == kDouble ? kDouble : kFloat;
  }

  Lines lines;
  ScalarType dtype;  ///< Of the values.
  void* values;      ///< May be the lines themselves.
  int64_t* places;   ///< For Max and Min, where along its line each value was found.
};

inline constinit DispatchStub<Scan, const ScanProblem&> scan_stub("scan");

}  // namespace at::native
