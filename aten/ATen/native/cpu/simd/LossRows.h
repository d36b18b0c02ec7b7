/// \file
/// The innermost loops of the losses, picked at run time as Simd.h's are.
#pragma once

#include <ATen/native/stubs/Losses.h>

namespace at::native::simd {

/// Loops over `count` contiguous floats or doubles.
template <class T>
struct LossRows {
  /// The loss of each element. `pos_weight` may be null. Throws if Binary is given no probability.
  void (*losses)(ElementLoss kind, const ElementLossProblem& settings, T* out, const T* x,
                 const T* target, const T* pos_weight, int64_t count);
  /// Its slope in `x`, times `scale`.
  void (*slopes)(ElementLoss kind, const ElementLossProblem& settings, T* out, const T* x,
                 const T* target, T scale, int64_t count);
  /// Multiplies `out` by `factors`.
  void (*weigh)(T* out, const T* factors, int64_t count);
  /// For at most a few thousand terms. See Note [Long sums].
  double (*sum)(const T* terms, int64_t count);
  /// `log(exp(a) + exp(b) + exp(c + barrier))`
  void (*log_of_sums)(T* out, const T* a, const T* b, const T* c, const T* barrier, int64_t count);
  /// `out` may be `x`.
  void (*exponentials)(T* out, const T* x, int64_t count);
};

/// The loops for the instruction set in use.
template <class T>
const LossRows<T>& loss_rows();
template <>
const LossRows<float>& loss_rows();
template <>
const LossRows<double>& loss_rows();

}  // namespace at::native::simd
