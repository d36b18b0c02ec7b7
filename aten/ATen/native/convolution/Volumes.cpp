// Convolution along three axes, made from that along two.
//
// The planes that lie under a window's taps are stacked as further channels. What is left is a
// convolution of images, with one image for each position in depth. Each element of the result is
// the work of one launch, so no sum is rounded on the way. A stack holds each plane once for every
// tap, so a deep window is done in parts.
//
// In PyTorch, the kernels have three axes: ATen/native/ConvolutionMM3d.h.
#include <ATen/EmptyTensor.h>
#include <ATen/native/convolution/ConvolutionPlan.h>

#include <algorithm>
#include <numeric>

namespace at::native {
namespace {

using Unknown = ConvolutionUnknown;

// [batch, channels, depth, height, width] to [batch * positions, channels * taps, height, width].
Tensor stack_taps(const Tensor& volumes, const WindowAxis& axis) {
  const Tensor planes = volumes.transpose(1, 2);
  const Tensor stack = detail::empty_as(volumes, {volumes.size(0), axis.positions, volumes.size(1),
                                                  axis.taps, volumes.size(3), volumes.size(4)});
  for (int64_t tap = 0; tap < axis.taps; ++tap) {
    const Tensor seen = stack.select(3, tap);
    const auto [begin, end] = axis.positions_inside(tap);
    if (begin > 0) seen.slice(1, 0, begin).zero_();
    if (end < axis.positions) seen.slice(1, end).zero_();
    if (begin == end) continue;
    seen.slice(1, begin, end)
        .copy_(planes.slice(1, axis.coordinate(begin, tap), axis.coordinate(end - 1, tap) + 1,
                            axis.stride));
  }
  return stack.flatten(2, 3).flatten(0, 1);
}

class Volumes {
 public:
  Volumes(const ConvolutionGeometry& geometry, const ConvolutionArrays& arrays)
      : flat_{geometry.windows, std::nullopt, geometry.groups, MemoryFormat::Contiguous},
        depth_(*geometry.depth),
        arrays_(arrays) {}

  void find_responses() const {
    find_planes(Unknown::Responses, arrays_.responses, arrays_.images, depth_,
                arrays_.filters.flatten(1, 2).contiguous());
  }

  // Plane z is seen by the taps t for which (z + padding - t · dilation) / stride is a whole
  // number, and that number is the position. Planes that are a stride apart have the same taps, so
  // each such phase is a window that slides over the responses, with its taps running backwards.
  void find_images() const {
    const auto [size, taps, stride, padding, dilation, positions] = depth_;
    const int64_t common = std::gcd(stride, dilation);
    const int64_t tap_step = stride / common;
    for (int64_t phase = 0; phase < std::min(stride, size); ++phase) {
      const Tensor planes = arrays_.images.slice(2, phase, size, stride);
      int64_t first = 0;
      while (first < taps && (phase + padding - first * dilation) % stride != 0) ++first;
      if (first == taps) {
        arrays_.bias != nullptr ? planes.copy_(arrays_.bias->view({-1, 1, 1, 1})) : planes.zero_();
        continue;
      }
      const Tensor filters = arrays_.filters.slice(2, first, taps, tap_step);
      const WindowAxis back{.size = positions,
                            .taps = filters.size(2),
                            .stride = 1,
                            .padding = (first * dilation - phase - padding) / stride,
                            .dilation = -dilation / common,
                            .positions = planes.size(2)};
      find_planes(Unknown::Images, planes, arrays_.responses, back,
                  filters.transpose(1, 2).flatten(0, 1).contiguous());
    }
  }

  // A weight's sum runs over all the positions, so here the parts are groups of taps.
  void find_filters() const {
    const Tensor responses = arrays_.responses.transpose(1, 2).flatten(0, 1).contiguous();
    const int64_t step = how_many_fit(arrays_.images, depth_.positions);
    for (int64_t first = 0; first < depth_.taps; first += step) {
      const Tensor part = arrays_.filters.slice(2, first, first + step);
      WindowAxis axis = depth_;
      axis.taps = part.size(2);
      axis.padding -= first * axis.dilation;
      const Tensor found = detail::empty_as(part, part.sizes());
      solve_convolution(flat_, Unknown::Filters,
                        {stack_taps(arrays_.images, axis), found.flatten(1, 2), responses});
      part.copy_(found);
    }
  }

 private:
  // Writes the planes of `result`, each from those of `known` that `axis` sees from its position.
  void find_planes(Unknown unknown, const Tensor& result, const Tensor& known,
                   const WindowAxis& axis, const Tensor& filters) const {
    const int64_t step = how_many_fit(known, axis.taps);
    for (int64_t first = 0; first < axis.positions; first += step) {
      const Tensor part = result.slice(2, first, first + step).transpose(1, 2);
      const Tensor stack = stack_taps(known, axis.only({first, first + part.size(1)}));
      const Tensor found = detail::empty_as(part, part.sizes());
      const Tensor flat = found.flatten(0, 1);
      const bool finds_images = unknown == Unknown::Images;
      solve_convolution(
          flat_, unknown,
          {finds_images ? flat : stack, filters, finds_images ? stack : flat, arrays_.bias});
      part.copy_(found);
    }
  }

  // How many times `planes` planes of `volumes` a stack has room for. It may be a few times the
  // size of the operands, so that the usual three taps go in one part.
  int64_t how_many_fit(const Tensor& volumes, int64_t planes) const {
    const int64_t room =
        std::max(int64_t{1} << 22, 3 * (arrays_.images.numel() + arrays_.responses.numel()));
    return std::max<int64_t>(room / (volumes.numel() / volumes.size(2)) / planes, 1);
  }

  ConvolutionGeometry flat_;
  WindowAxis depth_;
  const ConvolutionArrays& arrays_;
};

}  // namespace

void solve_for_volumes(const ConvolutionGeometry& geometry, Unknown unknown,
                       const ConvolutionArrays& arrays) {
  const Volumes volumes(geometry, arrays);
  if (unknown == Unknown::Responses) return volumes.find_responses();
  if (unknown == Unknown::Images) return volumes.find_images();
  volumes.find_filters();
}

}  // namespace at::native
