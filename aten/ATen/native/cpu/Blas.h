/// \file
/// The routines of the BLAS and LAPACK, from a library that is loaded when one is first called for.
///
/// OpenBLAS is larger than all the rest of TensorGlass, and most programs factorise no matrix. So
/// they do not map it, start it or need it. In PyTorch, which links MKL:
/// ATen/native/BatchLinearAlgebra.cpp.
#pragma once

#include <cstddef>

namespace at::native::cpu {

/// Those for Float or Double. Fortran takes every argument by address, and then the length of each
/// string.
template <class T>
struct Blas {
  void (*gemm)(const char* transa, const char* transb, const int* m, const int* n, const int* k,
               const T* alpha, const T* a, const int* lda, const T* b, const int* ldb,
               const T* beta, T* c, const int* ldc, size_t, size_t);
  void (*trsm)(const char* side, const char* uplo, const char* trans, const char* diag,
               const int* m, const int* n, const T* alpha, const T* a, const int* lda, T* b,
               const int* ldb, size_t, size_t, size_t, size_t);
  void (*getrf)(const int* m, const int* n, T* a, const int* lda, int* pivots, int* info);
  void (*getrs)(const char* trans, const int* n, const int* nrhs, const T* a, const int* lda,
                const int* pivots, T* b, const int* ldb, int* info, size_t);
  void (*potrf)(const char* uplo, const int* n, T* a, const int* lda, int* info, size_t);
  void (*geqrf)(const int* m, const int* n, T* a, const int* lda, T* tau, T* work, const int* lwork,
                int* info);
  void (*orgqr)(const int* m, const int* n, const int* k, T* a, const int* lda, const T* tau,
                T* work, const int* lwork, int* info);
  void (*gesdd)(const char* job, const int* m, const int* n, T* a, const int* lda, T* s, T* u,
                const int* ldu, T* vt, const int* ldvt, T* work, const int* lwork, int* iwork,
                int* info, size_t);
  void (*syevd)(const char* job, const char* uplo, const int* n, T* a, const int* lda, T* w,
                T* work, const int* lwork, int* iwork, const int* liwork, int* info, size_t,
                size_t);
};

/// The routines, ready to run from this thread on at most get_num_threads() threads. It throws if
/// the library cannot be loaded.
template <class T>
const Blas<T>& blas();

}  // namespace at::native::cpu
