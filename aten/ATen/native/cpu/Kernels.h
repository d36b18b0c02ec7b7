/// \file
/// The CPU's kernels. Each does what its stub in ATen/native/stubs says.
#pragma once

#include <ATen/native/stubs/Gemm.h>
#include <ATen/native/stubs/Indexed.h>
#include <ATen/native/stubs/Lapack.h>
#include <ATen/native/stubs/Lines.h>
#include <ATen/native/stubs/Pointwise.h>
#include <ATen/native/stubs/Reduce.h>
#include <ATen/native/stubs/Softmax.h>

namespace at::native::cpu {

/// Hands each of these to its stub, and picks the SIMD target.
void register_kernels();

void pointwise_kernel(Pointwise functor, const impl::LoopPlan& plan,
                      const FunctorParameters& parameters);
void copy_kernel(const impl::LoopPlan& plan);
void reduce_kernel(Reduce reduction, const impl::LoopPlan& plan);
void order_kernel(const Lines& lines, Ranks ranks, int64_t* places);
void search_kernel(const Lines& sorted, const Lines& wanted, bool right, int64_t* places);
void add_offsets_kernel(const impl::LoopPlan& plan, IndexedDim target);
void indexed_kernel(Indexed access, const impl::LoopPlan& plan);
void nonzero_kernel(int64_t* coordinates, int64_t count, const bool* mask, const DimVector& sizes);
void gemm_kernel(const GemmProblem& problem);
void lapack_kernel(Lapack routine, const LapackProblem& problem);
void softmax_kernel(const SoftmaxProblem& problem);

}  // namespace at::native::cpu
