/// \file
/// The stub that counts elements into bins, for `bincount` and `histc`.
#pragma once

#include <ATen/LoopPlan.h>
#include <ATen/native/stubs/DispatchStub.h>

namespace at::native {

struct HistogramProblem {
  /// Operands: the elements, and perhaps their weights. Each may be of any dtype.
  impl::LoopPlan elements;
  /// These are added to. Counts are of Long. Weights of Float add up in Float, and others in
  /// Double.
  void* totals;
  ScalarType total_dtype;
  int64_t bins;
  /// The range that the bins share equally, if the elements are reals. An integer is its own bin.
  double low = 0;
  double high = 0;
};

/// The bin of a real in a range, whose last bin includes its upper edge; -1 if it is in none.
template <class T>
struct EqualBins {
  explicit EqualBins(const HistogramProblem& p)
      : low(static_cast<T>(p.low)),
        high(static_cast<T>(p.high)),
        width(static_cast<T>(p.high - p.low)),
        bins(p.bins) {}

  C10_HOST_DEVICE int64_t operator()(T x) const {
    if (!(x >= low && x <= high)) return -1;
    const T place = (x - low) * static_cast<T>(bins) / width;
    if (place >= static_cast<T>(bins)) return bins - 1;
    return place > 0 ? static_cast<int64_t>(place) : 0;
  }

  T low;
  T high;
  T width;
  int64_t bins;
};

/// Adds 1, or its weight, to the bin of each element that has one.
inline constinit DispatchStub<const HistogramProblem&> histogram_stub("histogram");

}  // namespace at::native
