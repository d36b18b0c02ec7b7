/// \file
/// The stub for factorising matrices and solving with their factors.
///
/// Only the CPU has a kernel, which calls LAPACK. That is why these matrices lie by columns, as
/// Fortran's do, and why the results of `linalg` have the strides of a transpose.
#pragma once

#include <ATen/native/stubs/DispatchStub.h>
#include <c10/core/ScalarType.h>

namespace at::native {

enum class Lapack : uint8_t {
  Lu,               ///< Turns `a` into its two triangles, and writes `pivots` and `info`.
  LuSolve,          ///< Divides `b` by the matrix whose factors are `a` and `pivots`.
  Cholesky,         ///< Turns one triangle of `a` into its factor, and writes `info`.
  TriangularSolve,  ///< Divides `b` by one triangle of `a`.
  Qr,               ///< Leaves R in the upper triangle of `a`, and writes Q to `b`.
  Svd,              ///< Spoils `a`. Writes U to `b`, Vh to `c`, and `values` and `info`.
  Eigh,             ///< Writes `values` and `info`. Turns `a` into the vectors, if `b` is `a`.
};

inline const char* name_of(Lapack routine) {
  static constexpr const char* kNames[] = {"Lu", "LuSolve", "Cholesky", "TriangularSolve",
                                           "Qr", "Svd",     "Eigh"};
  return kNames[static_cast<size_t>(routine)];
}

/// Matrices that follow one another with no gaps. It is null if they are not wanted.
struct ColumnStack {
  void* data = nullptr;
  int rows = 0;
  int columns = 0;
};

/// Which matrix the elements of `a` stand for.
struct MatrixReading {
  bool upper = false;
  bool transposed = false;
  bool unit_diagonal = false;
};

/// `batch` problems, in which `a` is not empty.
struct LapackProblem {
  ScalarType dtype;  ///< Float or Double.
  int64_t batch;
  bool shares_a;  ///< Whether a division has one `a`, and one set of pivots, for all of them.
  MatrixReading reading;
  ColumnStack a;
  ColumnStack b;
  ColumnStack c;
  void* values;     ///< For each problem, as many as the shorter side of `a`.
  int32_t* pivots;  ///< As many again. They count rows from 1.
  int32_t* info;    ///< For each problem: 0, the step that failed, or kNotFinite.
};

/// The `info` of a matrix that an iteration was not tried on, since it might never end.
inline constexpr int32_t kNotFinite = -1;

inline constinit DispatchStub<Lapack, const LapackProblem&> lapack_stub("lapack");

}  // namespace at::native
