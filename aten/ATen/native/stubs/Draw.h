/// \file
/// The stub by which a GPU draws its own random values.
///
/// The CPU has no kernel for it, since there the values must come in PyTorch's order, one by one.
#pragma once

#include <ATen/native/stubs/DispatchStub.h>
#include <c10/core/ScalarType.h>

namespace at::native {

enum class Distribution : uint8_t {
  Uniform,      ///< From `first`, and below `second`.
  Normal,       ///< With the mean `first` and the deviation `second`.
  Exponential,  ///< With the rate `first`.
  Bernoulli,    ///< 1 with the probability `first`, and otherwise 0.
  Integers,     ///< Any of `range` integers from `lowest`.
};

inline const char* name_of(Distribution kind) {
  static constexpr const char* kNames[] = {"Uniform", "Normal", "Exponential", "Bernoulli",
                                           "Integers"};
  return kNames[static_cast<size_t>(kind)];
}

struct DrawSettings {
  double first = 0;
  double second = 0;
  int64_t lowest = 0;
  uint64_t range = 0;  ///< 0 stands for 2^64.
};

/// `count` contiguous values: Long for Integers, and otherwise of a real dtype.
struct DrawProblem {
  ScalarType dtype;
  int64_t count;
  void* values;
  DrawSettings settings;
  uint64_t seed;
  uint64_t offset;  ///< The first of the generator's positions that it may use.

  /// How many positions it may use. Each gives at least two values.
  uint64_t positions() const { return static_cast<uint64_t>(count + 1) / 2; }
};

inline constinit DispatchStub<Distribution, const DrawProblem&> draw_stub("draw");

}  // namespace at::native
