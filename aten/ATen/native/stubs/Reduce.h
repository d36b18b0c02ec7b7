/// \file
/// The stub that folds dimensions away.
#pragma once

#include <ATen/LoopPlan.h>
#include <ATen/native/stubs/DispatchStub.h>

namespace at::native {

enum class Reduce : uint8_t {
  Sum,
  Mean,
  Prod,
  Max,
  Min,
  ArgMax,  ///< Its last output is the first place of the value. The values may be left out.
  ArgMin,
  NanSum,  ///< A sum of reals, in which NaN counts as zero.
};

inline const char* name_of(Reduce reduction) {
  static constexpr const char* kNames[] = {"Sum", "Mean",   "Prod",   "Max",
                                           "Min", "ArgMax", "ArgMin", "NanSum"};
  return kNames[static_cast<size_t>(reduction)];
}

/// The plan has some elements, and its reduced dimensions come first. The input counts as the
/// first output's dtype, but sums are kept wider.
inline constinit DispatchStub<Reduce, const impl::LoopPlan&> reduce_stub("reduce");

}  // namespace at::native
