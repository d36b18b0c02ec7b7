/// \file
/// The stubs for reductions that do arithmetic around their fold: norms, logsumexp and variances.
#pragma once

#include <ATen/LoopPlan.h>
#include <ATen/native/stubs/Lines.h>

namespace at::native {

/// Arguments: the order, which may be 0 or infinite, and a plan like that of reduce_stub. The input
/// counts as the output's dtype, which is real.
inline constinit DispatchStub<double, const impl::LoopPlan&> vector_norm_stub("vector norm");

/// The plan is like that of vector_norm_stub.
inline constinit DispatchStub<const impl::LoopPlan&> logsumexp_stub("logsumexp");

/// Lines of any real dtype, with at least one element. Each gives one result, of the same dtype.
struct MomentsProblem {
  Lines lines;
  double freedom;   ///< What divides the sum of the squared distances from the mean.
  bool takes_root;  ///< Whether a spread is a standard deviation, and not a variance.
  void* spreads;
  void* means;  ///< May be null.
};

inline constinit DispatchStub<const MomentsProblem&> moments_stub("moments");

}  // namespace at::native
