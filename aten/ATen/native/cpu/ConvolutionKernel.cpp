// Picks the way to convolve that fills the vectors best.
#include <ATen/native/cpu/Convolutions.h>
#include <ATen/native/cpu/Kernels.h>
#include <ATen/native/cpu/NetworkKernels.h>
#include <ATen/native/cpu/simd/Blocks.h>

namespace at::native::cpu {
namespace {

using Unknown = ConvolutionUnknown;

// With one tap and the channels last, it is a linear layer whose rows are the pixels.
void convolve_as_linear(Unknown unknown, const ConvolutionProblem& p) {
  const int64_t pixels = p.batch * p.windows.pixels();
  const auto images = [&](bool transposed) {
    return MatrixStack{p.images, 0, p.channels, transposed};
  };
  const auto filters = [&](bool transposed) {
    return MatrixStack{p.filters, 0, p.channels, transposed};
  };
  const auto responses = [&](bool transposed) {
    return MatrixStack{p.responses, 0, p.filter_count, transposed};
  };
  const auto multiply = [&](int64_t m, int64_t n, int64_t k, MatrixStack a, MatrixStack b,
                            MatrixStack c) {
    gemm_kernel({p.dtype, 1, m, n, k, 1, 0, a, b, c, /*keeps_float_sums=*/false,
                 unknown == Unknown::Filters ? nullptr : p.bias});
  };
  if (unknown == Unknown::Responses) {
    multiply(pixels, p.filter_count, p.channels, images(false), filters(true), responses(false));
  } else if (unknown == Unknown::Images) {
    multiply(pixels, p.channels, p.filter_count, responses(false), filters(false), images(false));
  } else {
    multiply(p.filter_count, p.channels, pixels, responses(true), images(false), filters(false));
  }
}

enum class Way : uint8_t { ByPatches, Depthwise, AsLinear, InPlace, Flipped };

// The way for reals, whose vectors have `lanes` sums.
Way way_for(Unknown unknown, const ConvolutionProblem& problem, int64_t lanes) {
  const Windows& windows = problem.windows;
  // The other ways make a padded copy of an image.
  if (!problem.channels_last && windows.is_mostly_padding()) return Way::ByPatches;
  if (problem.channels == 1 && problem.groups >= std::max<int64_t>(problem.filter_count, 4))
    return Way::Depthwise;
  // With few filters, each tap would add too few terms to repay writing the sums. The flipped way
  // has a sum for each pixel, so those should not be many more than the positions.
  if (unknown == Unknown::Images && windows.taps() > 1 && problem.filter_count <= 32 &&
      problem.channels >= std::min(problem.filter_count, lanes) &&
      windows.pixels() - windows.positions() <= windows.positions() / 4 && can_flip(windows))
    return Way::Flipped;
  if (problem.channels_last)
    return windows.is_pointwise() && problem.groups == 1 ? Way::AsLinear : Way::InPlace;

  // A large image that is its own patches is a matrix already, with nothing to transpose.
  const bool is_product = windows.is_pointwise() && windows.positions() >= 8 * lanes &&
                          unknown != Unknown::Filters && !isReducedFloatingType(problem.dtype);
  const int64_t along_vectors =
      unknown == Unknown::Images ? problem.channels * windows.columns.taps : problem.filter_count;
  const bool fills_vectors = lanes > 1 && 4 * along_vectors > lanes;
  return fills_vectors && !is_product ? Way::InPlace : Way::ByPatches;
}

}  // namespace

void convolution_kernel(Unknown unknown, const ConvolutionProblem& problem) {
  if (!isFloatingType(problem.dtype))
    return (problem.dtype == kLong ? convolve_by_patches : convolve_in_tiles)(unknown, problem);
  const int64_t lanes = problem.dtype == kDouble ? simd::block_kernels<double>().lanes
                                                 : simd::block_kernels<float>().lanes;
  const bool is_narrow = isReducedFloatingType(problem.dtype);
  switch (way_for(unknown, problem, lanes)) {
    case Way::AsLinear: return convolve_as_linear(unknown, problem);
    case Way::InPlace: return convolve_in_place(unknown, problem);
    case Way::Flipped: return convolve_flipped(problem);
    case Way::Depthwise:
      return (is_narrow ? convolve_in_tiles : convolve_depthwise)(unknown, problem);
    case Way::ByPatches:
      return (is_narrow ? convolve_in_tiles : convolve_by_patches)(unknown, problem);
  }
}

}  // namespace at::native::cpu
