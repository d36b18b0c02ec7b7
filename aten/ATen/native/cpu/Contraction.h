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
#include <c10/util/Exception.h>

#include <cstdint>
#include <initializer_list>

namespace at::native::cpu {

/// Where each value of an index leads in an array. The index may stand for up to three dimensions.
class Walk {
 public:
  /// One of those dimensions. The stride is in elements.
  struct Level {
    int64_t size;
    int64_t stride;
  };

  /// One dimension, of any size.
  Walk(int64_t stride) : levels_{{INT64_MAX, stride}} {}
  /// Several, the outermost first.
  Walk(std::initializer_list<Level> levels);

  int64_t offset(int64_t index) const;
  /// Writes the offsets of `count` values from `first`.
  void list(int64_t* offsets, int64_t first, int64_t count) const;
  /// The distance between neighbours in a run.
  int64_t stride() const { return levels_[0].stride; }
  /// How many values from `index` on are in its run.
  int64_t run_from(int64_t index) const {
    return count_ == 1 ? INT64_MAX : levels_[0].size - index % levels_[0].size;
  }

 private:
  Level levels_[3];  // The innermost first.
  int count_ = 1;
};

/// `c[i][j] = alpha * (the sum over l of a[i][l] * b[l][j]) + beta * c[i][j] + bias[j]`.
///
/// Vectors run along the columns, so it is quickest when there are 16 or more. b is copied, block
/// by block, and a is not.
///
/// `T` is Float, Double, Half or BFloat16. The last two are widened a block at a time, as they are
/// packed, and the sums are in Float. Each is rounded once, or never if `Out` is Float.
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
  opmath_type<T> beta = 0;  ///< If it is 0, c is not read.
  const T* bias = nullptr;  ///< May be null.
};

/// Works it out with as many threads as it repays.
template <class T, class Out = T>
void contract(const Contraction<T, Out>& problem);

/// The same on this thread. The rows of c may then overlap, if they are contiguous, beta is 1, and
/// `Out` is Float or Double.
template <class T, class Out = T>
void contract_alone(const Contraction<T, Out>& problem);

/// About how many multiplications repay waking a thread.
inline constexpr int64_t kProductGrain = int64_t{1} << 18;

}  // namespace at::native::cpu
