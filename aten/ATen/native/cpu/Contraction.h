/// \file
/// A matrix product whose operands need not lie in memory as matrices do.
///
/// Note [A convolution is a product]
/// A convolution is the product of the filters and a matrix of patches, with a row for each
/// position and a column for each tap of each channel. That matrix is many times larger than the
/// image, but it never has to be made: each of its elements is in the image, at an offset that is
/// the sum of one part for the row and one for the column. So one routine that takes such offsets
/// serves products, convolutions and their gradients, in any order of dimensions.
#pragma once

#include <ATen/Dispatch.h>
#include <ATen/native/cpu/Walk.h>

#include <cstdint>

namespace at::native::cpu {

/// `c[i][j] = alpha * (the sum over l of a[i][l] * b[l][j]) + beta * c[i][j] + bias[j]`.
///
/// Vectors run along the columns, so it is quickest when there are 16 or more. b is copied, block
/// by block, and a is not.
///
/// `T` is Float, Double, Half or BFloat16. The last two are widened a block at a time, as they are
/// packed, unless the processor multiplies them as they are: see Note [Pairs]. Their sums are in
/// Float. Each is rounded once, or never if `Out` is Float.
///
/// The order of a sum's additions depends on the sizes alone, and not on how many threads work.
template <class T, class Out = T>
struct Contraction {
  int64_t rows;
  int64_t columns;
  int64_t steps;  ///< The terms of each sum; at least 1.
  const T* a;
  Walk a_rows;
  Walk a_steps;
  const T* b;
  Walk b_steps;
  int64_t b_column_stride;
  Out* c;
  Walk c_rows;
  int64_t c_column_stride;
  opmath_type<T> alpha = 1;
  opmath_type<T> beta = 0;    ///< If it is 0, c is not read.
  const T* bias = nullptr;    ///< May be null.
  bool bias_by_rows = false;  ///< Whether it is `bias[i]` instead.
  /// Whether a few long sums may be cut into parts for the threads, which changes their rounding.
  /// A caller whose rows depend on the number of threads forbids it.
  bool may_cut_sums = true;
};

/// Works it out with as many threads as it repays.
template <class T, class Out = T>
void contract(const Contraction<T, Out>& problem);

/// The same on this thread. The rows of c may then overlap, if they are contiguous, beta is 1, and
/// `Out` is Float or Double.
template <class T, class Out = T>
void contract_alone(const Contraction<T, Out>& problem);

/// The most parts into which a sum is cut for threads. The number is fixed by the sizes alone.
inline constexpr int64_t kMostCuts = 64;

/// About how many multiplications repay waking a thread.
inline constexpr int64_t kProductGrain = int64_t{1} << 18;

}  // namespace at::native::cpu
