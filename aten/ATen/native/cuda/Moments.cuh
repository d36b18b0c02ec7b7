/// \file
/// The start of a job that finds a mean and a variance in one pass. See Note [Jobs].
///
/// The mean of the squares less the square of the mean would cancel. So each part keeps its squared
/// distances from its own mean, and merging adds what the gap between two means contributes.
#pragma once

#include <ATen/native/cuda/Grid.cuh>
#include <cmath>

namespace at::native::cuda {

template <class T>
struct Moments {
  struct Total {
    T count;
    T mean;     ///< From the origin.
    T squares;  ///< The sum of the squared distances from the mean.
  };
  /// Terms are measured from one of their own, so that a large mean costs no digits.
  struct Place {
    int64_t start;
    T origin;
  };

  __device__ static Place place_at(int64_t start, T first) {
    return {start, std::isfinite(first) ? first : 0};
  }

  __device__ Total identity() const { return {0, 0, 0}; }
  __device__ Total lift(const Place& place, int64_t /*i*/, T x) const {
    const T mean = x - place.origin;
    return {1, mean, mean * 0};  // An infinite term has a spread of NaN.
  }
  __device__ Total merge(Total a, Total b) const {
    if (a.count == 0) return b;
    if (b.count == 0) return a;
    const T count = a.count + b.count;
    const T share = b.count / count;
    const T gap = b.mean - a.mean;
    return {count, std::isfinite(gap) ? a.mean + gap * share : a.mean + b.mean,
            a.squares + b.squares + gap * gap * a.count * share};
  }
};

}  // namespace at::native::cuda
