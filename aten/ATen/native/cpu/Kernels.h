/// \file
/// The CPU's kernels. Each does what its stub in ATen/native/stubs says.
#pragma once

#include <ATen/native/stubs/Bags.h>
#include <ATen/native/stubs/Gemm.h>
#include <ATen/native/stubs/Histogram.h>
#include <ATen/native/stubs/Indexed.h>
#include <ATen/native/stubs/Order.h>
#include <ATen/native/stubs/Pointwise.h>
#include <ATen/native/stubs/Reduce.h>
#include <ATen/native/stubs/Softmax.h>
#include <ATen/native/stubs/Triangle.h>

namespace at::native::cpu {

/// Hands each of these to its stub, and picks the SIMD target.
void register_kernels();

void pointwise_kernel(Pointwise functor, const impl::LoopPlan& plan,
                      const FunctorParameters& parameters);
void copy_kernel(const impl::LoopPlan& plan);
void join_kernel(const std::vector<impl::LoopPlan>& plans);
void reduce_kernel(Reduce reduction, const impl::LoopPlan& plan);
void order_kernel(const OrderProblem& problem);
void search_kernel(const SearchProblem& problem);
void histogram_kernel(const HistogramProblem& problem);
void bags_kernel(const BagProblem& problem);
void bag_products_kernel(const BagProductProblem& problem);
void triangle_kernel(const TriangleProblem& problem);
void indexed_kernel(Indexed access, const impl::LoopPlan& plan, const std::vector<PickedDim>& dims,
                    const IndexedOptions& options);
void nonzero_kernel(int64_t* coordinates, int64_t count, const bool* mask, const DimVector& sizes);
void gemm_kernel(const GemmProblem& problem);
void softmax_kernel(const SoftmaxProblem& problem);

}  // namespace at::native::cpu
