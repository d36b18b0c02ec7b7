// The gradient of a convolution's images, as another convolution.
//
// With a stride of 1, pixel y was seen by tap t from position y + padding - t * dilation. So its
// gradient is a window over the responses, whose taps run backwards and whose channels are the
// filters. Each sum is then finished at once, where the general way adds to it for every tap.
#include <ATen/native/cpu/Convolutions.h>
#include <ATen/native/cpu/NetworkKernels.h>
#include <ATen/native/cpu/Scratch.h>
#include <ATen/native/cpu/Tile.h>

namespace at::native::cpu {
namespace {

WindowAxis flipped(const WindowAxis& axis) {
  const int64_t padding = (axis.taps - 1) * axis.dilation - axis.padding;
  return {axis.positions, axis.taps, 1, padding, axis.dilation, axis.size};
}

}  // namespace

bool can_flip(const Windows& windows) {
  const auto fits = [](const WindowAxis& axis) {
    const int64_t padding = flipped(axis).padding;
    return axis.stride == 1 && padding >= 0 && padding <= INT32_MAX;
  };
  return fits(windows.rows) && fits(windows.columns);
}

void convolve_flipped(const ConvolutionProblem& p) {
  const auto bytes = static_cast<int64_t>(elementSize(p.dtype));
  const int64_t taps = p.windows.taps();
  const PlaneStrides from(p.channels, 1, taps, p.channels_last);
  const PlaneStrides to(p.filter_count, 1, taps, p.channels_last);
  const int64_t group_bytes = p.filter_count * from.outer * bytes;
  const Scratch<char> filters(p.groups * group_bytes);
  for (int64_t group = 0; group < p.groups; ++group) {
    char* in = static_cast<char*>(p.filters) + group * group_bytes;
    char* out = filters.data() + group * group_bytes;
    for (int64_t tap = 0; tap < taps; ++tap) {
      copy_tile({out + (taps - 1 - tap) * to.column * bytes, to.plane * bytes, to.outer * bytes,
                 p.filter_count, p.channels},
                {in + tap * from.column * bytes, from.outer * bytes, from.plane * bytes,
                 p.filter_count, p.channels},
                bytes);
    }
  }

  ConvolutionProblem other = p;
  other.windows = {flipped(p.windows.rows), flipped(p.windows.columns)};
  other.filters = filters.data();
  std::swap(other.channels, other.filter_count);
  std::swap(other.images, other.responses);
  convolution_kernel(ConvolutionUnknown::Responses, other);
}

}  // namespace at::native::cpu
