// Max pooling that takes one or two axes at a time, since the largest of the largest is the
// largest. So volumes and adaptive windows need no kernels of their own, though the CPU has one for
// images. The indices of the stages are put together into one that counts through the whole.
//
// In PyTorch each has a kernel: see ATen/native/Pool.h and AdaptivePooling.h.
#include <ATen/native/Operands.h>
#include <ATen/native/pooling/PoolingWindows.h>
#include <ATen/native/resampling/ResamplingPlan.h>
#include <ATen/native/stubs/AdaptivePool.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/pointwise.h>
#include <ATen/ops/pooling.h>
#include <ATen/ops/pooling_native.h>

namespace at::native {
namespace {

using Maxima = std::tuple<Tensor, Tensor>;

Maxima adaptive_maxima_by_kernel(const Tensor& self, IntArrayRef output_size, MemoryFormat order) {
  const auto axis = [&](int64_t dim) {
    const int64_t size = self.size(dim);
    check_axis_size(size);
    const int64_t parts = per_axis(output_size[2 + dim], 1, 0, "output_size")[1];
    const int64_t step = (size + parts - 1) / parts;
    return WindowAxis{size, /*taps=*/step + 1, /*stride=*/step, 0, /*dilation=*/1, parts};
  };
  const Windows windows{axis(-2), axis(-1)};
  const Tensor images = self.contiguous(order);
  const DimVector sizes = with_last(self.sizes(), output_size);
  const Tensor maxima = detail::empty(sizes, self.scalar_type(), self.device(), order);
  const Tensor places = detail::empty(sizes, kLong, self.device(), order);
  const int64_t inner = order == MemoryFormat::ChannelsLast ? self.size(1) : 1;
  adaptive_max_pool_stub(
      self.device(), {self.scalar_type(), windows, self.numel() / windows.pixels() / inner, inner,
                      images.data_ptr(), maxima.data_ptr(), places.data_ptr<int64_t>()});
  return {maxima, places};
}

// Going from the last axis to the first makes the first of several equal maxima win.
Maxima adaptive_maxima(const Tensor& self, IntArrayRef output_size, int64_t axes) {
  check_spatial(self, axes);
  check_domain(Domain::Reals, self.scalar_type());
  TORCH_CHECK(std::ssize(output_size) == axes, "`output_size` should have ", axes,
              " values, one for each axis, not ", output_size);
  const MemoryFormat order = spatial_order(self, axes);
  if (axes == 2 && adaptive_max_pool_stub.serves(self.device()) && self.numel() > 0 &&
      output_size[0] > 0 && output_size[1] > 0)
    return adaptive_maxima_by_kernel(self, output_size, order);

  const TensorOptions longs = self.options().dtype(kLong);
  const IntArrayRef sizes = self.sizes().slice(self.dim() - axes);
  Tensor maxima = self;
  Tensor places = at::arange(product_of(sizes), longs).view(sizes).expand(self.sizes());
  for (int64_t dim = -1; dim >= -axes; --dim) {
    const int64_t size = self.size(dim);
    const int64_t parts = per_axis(output_size[axes + dim], 1, 0, "output_size")[1];
    check_axis_size(size);
    // A window that is shorter than the longest takes its last element again.
    const int64_t divisor = std::max<int64_t>(parts, 1);
    const int64_t longest = (size + divisor - 1) / divisor + (size % divisor == 0 ? 0 : 1);
    const Tensor starts = at::arange(parts, longs).unsqueeze(1) * size;
    const Tensor taps = at::minimum(starts.floor_divide(divisor) + at::arange(longest, longs),
                                    (starts + (size - 1)).floor_divide(divisor));
    const auto windows = [&](const Tensor& t) {
      return t.index_select(dim, taps.flatten()).unflatten(dim, taps.sizes());
    };
    const auto [largest, tap] = windows(maxima).max(dim, /*keepdim=*/true);
    maxima = largest.squeeze(dim);
    places = windows(places).gather(dim, tap).squeeze(dim);
  }
  return {maxima.clone(order), places.contiguous(order)};
}

}  // namespace

Maxima max_pool3d_with_indices(const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride,
                               IntArrayRef padding, IntArrayRef dilation, bool ceil_mode) {
  const WindowAxis depth = pooling_depth(self, kernel_size, stride, padding, dilation, ceil_mode);

  // Each plane is pooled as an image.
  const auto [of_planes, in_planes] =
      at::max_pool2d_with_indices(self.flatten(0, -4), in_plane(kernel_size), in_plane(stride),
                                  in_plane(padding), in_plane(dilation), ceil_mode);

  // Each volume is then pooled as an image that has a row for each plane.
  const auto [maxima, in_rows] = at::max_pool2d_with_indices(
      of_planes.flatten(2).unsqueeze(1), {depth.taps, 1}, {depth.stride, 1}, {depth.padding, 0},
      {depth.dilation, 1}, ceil_mode);

  // That says which plane won, and the first stage says where in it.
  const int64_t row = of_planes.size(2) * of_planes.size(3);
  const Tensor winners = in_rows.flatten(1).clamp(0, depth.size * row - 1);
  const Tensor places = winners.floor_divide(row) * (self.size(-2) * self.size(-1)) +
                        in_planes.flatten(1).gather(1, winners);
  const DimVector sizes =
      with_last(self.sizes(), {depth.positions, of_planes.size(2), of_planes.size(3)});
  const MemoryFormat order = spatial_order(self, 3);
  return {maxima.reshape(sizes).contiguous(order), places.reshape(sizes).contiguous(order)};
}

Tensor max_pool3d(const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride,
                  IntArrayRef padding, IntArrayRef dilation, bool ceil_mode) {
  return std::get<0>(
      at::max_pool3d_with_indices(self, kernel_size, stride, padding, dilation, ceil_mode));
}

Maxima adaptive_max_pool1d(const Tensor& self, IntArrayRef output_size) {
  check_spatial(self, 1);
  const int64_t parts = per_axis(output_size, 1, 0, "output_size")[1];
  const auto [maxima, places] = at::adaptive_max_pool2d(self.unsqueeze(-2), {1, parts});
  return {maxima.squeeze(-2), places.squeeze(-2)};
}

Maxima adaptive_max_pool2d(const Tensor& self, IntArrayRef output_size) {
  return adaptive_maxima(self, output_size, 2);
}

Maxima adaptive_max_pool3d(const Tensor& self, IntArrayRef output_size) {
  return adaptive_maxima(self, output_size, 3);
}

}  // namespace at::native
