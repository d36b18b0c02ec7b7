/// \file
/// The CPU's kernels for the layers of neural networks. Each does what its stub says.
#pragma once

#include <ATen/Parallel.h>
#include <ATen/native/stubs/Attention.h>
#include <ATen/native/stubs/Filter.h>
#include <ATen/native/stubs/FractionalPool.h>
#include <ATen/native/stubs/GridSample.h>
#include <ATen/native/stubs/Normalization.h>
#include <ATen/native/stubs/Resample.h>
#include <ATen/native/stubs/Windows.h>

namespace at::native::cpu {

/// Hands each of these to its stub.
void register_network_kernels();

void im2col_kernel(const PatchProblem& problem);
void col2im_kernel(const PatchProblem& problem);
void convolution_kernel(ConvolutionUnknown unknown, const ConvolutionProblem& problem);
void max_pool_kernel(const MaxPoolProblem& problem);
void adaptive_max_pool_kernel(const MaxPoolProblem& problem);
void max_pool_backward_kernel(const MaxPoolProblem& problem);
void fractional_pool_kernel(const FractionalPoolProblem& problem);
void filter_kernel(const FilterProblem& problem);
void grid_sample_kernel(GridUnknown unknown, const GridProblem& problem);
void resample_kernel(const ResampleProblem& problem);
void resample_backward_kernel(const ResampleProblem& problem);
void norm_kernel(Normalization kind, const NormProblem& problem, const NormForward& forward);
void norm_backward_kernel(Normalization kind, const NormProblem& problem,
                          const NormBackward& backward);
void attention_kernel(const AttentionProblem& problem);
void attention_backward_kernel(const AttentionProblem& problem, const AttentionGradients& grads);

/// How many tasks of about `steps` cheap steps each repay waking a thread.
inline int64_t grain_for(int64_t steps) {
  return 1 + internal::GRAIN_SIZE / std::max<int64_t>(steps, 1);
}

}  // namespace at::native::cpu
