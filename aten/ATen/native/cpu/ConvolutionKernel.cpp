// Picks the way to convolve that fills the vectors best.
#include <ATen/native/cpu/Convolutions.h>
#include <ATen/native/cpu/NetworkKernels.h>
#include <ATen/native/cpu/simd/Blocks.h>

namespace at::native::cpu {

void convolution_kernel(ConvolutionUnknown unknown, const ConvolutionProblem& problem) {
  const Windows& windows = problem.windows;
  if (problem.dtype == kLong) return convolve_by_patches(unknown, problem);
  if (problem.dtype != kFloat && problem.dtype != kDouble)
    return convolve_in_tiles(unknown, problem);
  // The other ways make a padded copy of an image.
  if (!problem.channels_last && windows.is_mostly_padding()) {
    return convolve_by_patches(unknown, problem);
  }

  const int64_t lanes = problem.dtype == kFloat ? simd::block_kernels<float>().lanes
                                                : simd::block_kernels<double>().lanes;
  if (problem.channels == 1 && problem.groups >= std::max<int64_t>(problem.filter_count, 4)) {
    return convolve_depthwise(unknown, problem);
  }
  if (problem.channels_last) return convolve_in_place(unknown, problem);

  // A large image that is its own patches is a matrix already, with nothing to transpose.
  const bool is_product = windows.is_pointwise() && windows.positions() >= 8 * lanes &&
                          unknown != ConvolutionUnknown::Filters;
  const int64_t along_vectors = unknown == ConvolutionUnknown::Images
                                    ? problem.channels * windows.columns.taps
                                    : problem.filter_count;
  const bool fills_vectors = lanes > 1 && 4 * along_vectors > lanes;
  (fills_vectors && !is_product ? convolve_in_place : convolve_by_patches)(unknown, problem);
}

}  // namespace at::native::cpu
