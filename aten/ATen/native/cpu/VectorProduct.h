/// \file
/// The product of a matrix and a vector.
///
/// Each element of the matrix is used once, so there is nothing to gain by copying it into blocks.
/// It is read as it lies, several rows at a time. A BLAS does the same, but one that is older than
/// the processor falls back to its narrowest vectors, and is then half as fast.
#pragma once

#include <cstdint>

namespace at::native::cpu {

/// `c[i] = alpha * (the sum over l of matrix[i][l] * vector[l]) + beta * c[i]`.
template <class T>
struct VectorProduct {
  int64_t results;
  int64_t terms;
  const T* matrix;
  int64_t leading_stride;
  bool is_across;  ///< Whether the matrix is stored with a row for each term.
  const T* vector;
  int64_t vector_stride;
  T* c;
  int64_t c_stride;
  T alpha;
  T beta;  ///< If it is 0, c is not read.
};

/// Works it out for Float or Double. Threads share the results, so there should be many.
template <class T>
void multiply_by_vector(const VectorProduct<T>& problem);

}  // namespace at::native::cpu
