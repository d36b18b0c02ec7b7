/// \file
/// The product of a matrix and one vector, or a few: GEMV.
///
/// Each element of the matrix is used so few times that there is nothing to gain by copying it into
/// blocks. It is read once, as it lies, several rows at a time. This is what a language model does
/// for each token that it generates.
#pragma once

#include <ATen/Dispatch.h>
#include <ATen/native/cpu/Tile.h>

#include <cstdint>

namespace at::native::cpu {

/// The most vectors in one product.
inline constexpr int64_t kMostVectors = 16;

/// `c[v][i] = alpha * (the sum over l of matrix[i][l] * vectors[v][l]) + beta * c[v][i]`.
///
/// The sums are in `opmath_type<S>`, and either `Out` or `In` may be that type in place of `S`.
template <class S, class Out = S, class In = S>
struct VectorProduct {
  int64_t count;  ///< Of vectors.
  int64_t results;
  int64_t terms;  ///< At least 1.
  const S* matrix;
  int64_t leading_stride;
  bool is_across;  ///< Whether the matrix is stored with a row for each term.
  Strided<const In> vectors;
  Strided<Out> c;
  opmath_type<S> alpha;
  opmath_type<S> beta;      ///< If it is 0, c is not read.
  Strided<const S> bias{};  ///< Is added to c, unless it is null.
};

/// Works it out for Float, Double, Half or BFloat16, with as many threads as it repays.
template <class S, class Out = S, class In = S>
void multiply_by_vectors(const VectorProduct<S, Out, In>& problem);

}  // namespace at::native::cpu
