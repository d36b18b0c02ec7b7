// Max, average and adaptive pooling. A signal is pooled as an image of one row.
#include <ATen/native/Operands.h>
#include <ATen/native/convolution/Volumes.h>
#include <ATen/native/convolution/WindowGeometry.h>
#include <ATen/native/resampling/Resampling.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/pooling.h>
#include <ATen/ops/pooling_native.h>

namespace at::native {
namespace {

// An empty `stride` means windows that lie side by side.
WindowShape pooling_window(int64_t axes, IntArrayRef kernel_size, IntArrayRef stride,
                           IntArrayRef padding, IntArrayRef dilation) {
  const AxisPair taps = per_axis(kernel_size, axes, 1, "kernel_size");
  const WindowShape window{taps, stride.empty() ? taps : per_axis(stride, axes, 1, "stride"),
                           per_axis(padding, axes, 0, "padding"),
                           per_axis(dilation, axes, 1, "dilation")};
  TORCH_CHECK(window.padding[0] <= taps[0] / 2 && window.padding[1] <= taps[1] / 2, "the padding ",
              padding, " should be at most half of the kernel size ", kernel_size);
  return window;
}

Windows pooling_windows(const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride,
                        IntArrayRef padding, IntArrayRef dilation, bool ceil_mode) {
  check_spatial(self, 2);
  return pooling_window(2, kernel_size, stride, padding, dilation)
      .over({self.size(-2), self.size(-1)}, ceil_mode);
}

DimVector pooled_sizes(const Tensor& self, const Windows& windows) {
  return with_last(self.sizes(), {windows.rows.positions, windows.columns.positions});
}

MaxPoolProblem max_pool_problem(const Windows& windows, MemoryFormat order, const Tensor& images,
                                const Tensor& maxima, const Tensor& indices) {
  const int64_t inner = order == MemoryFormat::ChannelsLast ? images.size(1) : 1;
  return {images.scalar_type(),
          windows,
          images.numel() / windows.pixels() / inner,
          inner,
          images.data_ptr(),
          maxima.data_ptr(),
          indices.data_ptr<int64_t>()};
}

// Padding may count towards the divisor, but what overhangs the padding never does.
AxisMap window_means(const WindowAxis& axis, bool counts_padding, std::optional<int64_t> divisor) {
  return {axis.positions, [=](int64_t position) {
            const Interval taps = axis.taps_inside(position);
            const int64_t to_far_edge = axis.size + axis.padding - axis.coordinate(position, 0);
            const int64_t counted =
                counts_padding ? std::min(axis.taps, to_far_edge) : taps.length();
            return Blend{.first = axis.coordinate(position, taps.begin),
                         .count = taps.length(),
                         .divisor = static_cast<double>(divisor.value_or(counted))};
          }};
}

std::vector<AxisMap> averaging_maps(const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride,
                                    IntArrayRef padding, bool ceil_mode, bool count_include_pad,
                                    std::optional<int64_t> divisor) {
  const Windows windows = pooling_windows(self, kernel_size, stride, padding, 1, ceil_mode);
  TORCH_CHECK(divisor != 0, "`divisor_override` may not be 0");
  const std::optional<int64_t> one = divisor ? std::optional<int64_t>(1) : std::nullopt;
  return {window_means(windows.rows, count_include_pad, one),
          window_means(windows.columns, count_include_pad, divisor)};
}

std::vector<AxisMap> volume_averaging_maps(const Tensor& self, IntArrayRef kernel_size,
                                           IntArrayRef stride, IntArrayRef padding, bool ceil_mode,
                                           bool count_include_pad, std::optional<int64_t> divisor) {
  const WindowAxis depth = pooling_depth(self, kernel_size, stride, padding, 1, ceil_mode);
  if (self.scalar_type() != kLong) check_domain(Domain::Reals, self.scalar_type());
  std::vector<AxisMap> maps =
      averaging_maps(self.select(-3, 0), in_plane(kernel_size), in_plane(stride), in_plane(padding),
                     ceil_mode, count_include_pad, divisor);
  maps.insert(maps.begin(), window_means(depth, count_include_pad,
                                         divisor ? std::optional<int64_t>(1) : std::nullopt));
  return maps;
}

// Cuts an axis into equal parts, and widens each to whole elements.
AxisMap adaptive_means(int64_t size, int64_t parts) {
  check_axis_size(size);
  return {parts, [=](int64_t part) {
            const int64_t first = part * size / parts;
            const int64_t count = ((part + 1) * size + parts - 1) / parts - first;
            return Blend{.first = first, .count = count, .divisor = static_cast<double>(count)};
          }};
}

std::vector<AxisMap> adaptive_maps(const Tensor& self, IntArrayRef output_size, int64_t axes) {
  check_spatial_rank(self, axes);
  TORCH_CHECK(std::ssize(output_size) == axes, "`output_size` should be ", axes, " numbers, not ",
              output_size);
  per_axis(output_size, axes, 0, "output_size");
  std::vector<AxisMap> maps;
  for (int64_t axis = 0; axis < axes; ++axis) {
    TORCH_CHECK(self.size(axis - axes) > 0, "an image with sizes ", self.sizes(),
                " has no pixels to average");
    maps.push_back(adaptive_means(self.size(axis - axes), output_size[axis]));
  }
  check_domain(Domain::Reals, self.scalar_type());
  return maps;
}

Tensor adaptive_gradient(const Tensor& grad, const Tensor& self, int64_t axes) {
  check_spatial_rank(grad, axes);
  check_alike(self, grad, "grad_output");
  return resample_gradient(grad, self.sizes(), spatial_order(self, axes),
                           adaptive_maps(self, grad.sizes().slice(grad.dim() - axes), axes));
}

}  // namespace

std::tuple<Tensor, Tensor> max_pool2d_with_indices(const Tensor& self, IntArrayRef kernel_size,
                                                   IntArrayRef stride, IntArrayRef padding,
                                                   IntArrayRef dilation, bool ceil_mode) {
  const Windows windows = pooling_windows(self, kernel_size, stride, padding, dilation, ceil_mode);
  check_domain(Domain::Numbers, self.scalar_type());
  const MemoryFormat order = spatial_order(self, 2);
  const Tensor images = for_kernel(self, order);
  const DimVector sizes = pooled_sizes(self, windows);
  const Tensor maxima = detail::empty(sizes, images.scalar_type(), self.device(), order);
  const Tensor indices = detail::empty(sizes, kLong, self.device(), order);
  max_pool_stub(self.device(), max_pool_problem(windows, order, images, maxima, indices));
  if (maxima.scalar_type() == kLong && self.scalar_type() != kLong) {
    // A window that saw only padding holds the lowest Long, which a narrower integer cannot.
    maxima.clamp_min_(self.scalar_type() == kByte ? 0
                                                  : -(int64_t{1} << (8 * self.element_size() - 1)));
  }
  return {as_dtype(maxima, self.scalar_type()), indices};
}

Tensor max_pool2d_with_indices_backward(const Tensor& grad_output, const Tensor& self,
                                        IntArrayRef kernel_size, IntArrayRef stride,
                                        IntArrayRef padding, IntArrayRef dilation, bool ceil_mode,
                                        const Tensor& indices) {
  const Windows windows = pooling_windows(self, kernel_size, stride, padding, dilation, ceil_mode);
  check_gradient(grad_output, self, pooled_sizes(self, windows));
  check_sizes(indices, grad_output.sizes(), "indices");
  check_same_device(self, indices, "indices");
  TORCH_CHECK(indices.scalar_type() == kLong, "`indices` should be of Long, not ",
              indices.scalar_type());
  const MemoryFormat order = spatial_order(self, 2);
  const Tensor grad = for_kernel(grad_output, order);
  const Tensor winners = indices.contiguous(order);
  const Tensor result = detail::empty(self.sizes(), grad.scalar_type(), self.device(), order);
  max_pool_backward_stub(self.device(), max_pool_problem(windows, order, result, grad, winners));
  return as_dtype(result, self.scalar_type());
}

Tensor max_pool2d(const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride,
                  IntArrayRef padding, IntArrayRef dilation, bool ceil_mode) {
  return std::get<0>(
      at::max_pool2d_with_indices(self, kernel_size, stride, padding, dilation, ceil_mode));
}

std::tuple<Tensor, Tensor> max_pool1d_with_indices(const Tensor& self, IntArrayRef kernel_size,
                                                   IntArrayRef stride, IntArrayRef padding,
                                                   IntArrayRef dilation, bool ceil_mode) {
  check_spatial(self, 1);
  const WindowShape window = pooling_window(1, kernel_size, stride, padding, dilation);
  const auto [maxima, indices] = at::max_pool2d_with_indices(
      self.unsqueeze(-2), window.taps, window.stride, window.padding, window.dilation, ceil_mode);
  return {maxima.squeeze(-2), indices.squeeze(-2)};
}

Tensor max_pool1d(const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride,
                  IntArrayRef padding, IntArrayRef dilation, bool ceil_mode) {
  check_domain(Domain::Reals, self.scalar_type());
  const Tensor maxima = std::get<0>(
      at::max_pool1d_with_indices(self, kernel_size, stride, padding, dilation, ceil_mode));
  // PyTorch has a kernel of its own for when no gradient is needed, whose result is contiguous.
  return maxima.requires_grad() ? maxima : maxima.contiguous();
}

Tensor avg_pool2d(const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride,
                  IntArrayRef padding, bool ceil_mode, bool count_include_pad,
                  std::optional<int64_t> divisor_override) {
  const std::vector<AxisMap> axes = averaging_maps(self, kernel_size, stride, padding, ceil_mode,
                                                   count_include_pad, divisor_override);
  if (self.scalar_type() != kLong) check_domain(Domain::Reals, self.scalar_type());
  return resample(self, axes);
}

Tensor avg_pool2d_backward(const Tensor& grad_output, const Tensor& self, IntArrayRef kernel_size,
                           IntArrayRef stride, IntArrayRef padding, bool ceil_mode,
                           bool count_include_pad, std::optional<int64_t> divisor_override) {
  check_alike(self, grad_output, "grad_output");
  return resample_gradient(grad_output, self.sizes(), spatial_order(self, 2),
                           averaging_maps(self, kernel_size, stride, padding, ceil_mode,
                                          count_include_pad, divisor_override));
}

Tensor avg_pool1d(const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride,
                  IntArrayRef padding, bool ceil_mode, bool count_include_pad) {
  check_spatial(self, 1);
  const WindowShape window = pooling_window(1, kernel_size, stride, padding, 1);
  return at::avg_pool2d(self.unsqueeze(-2), window.taps, window.stride, window.padding, ceil_mode,
                        count_include_pad)
      .squeeze(-2);
}

Tensor _adaptive_avg_pool2d(const Tensor& self, IntArrayRef output_size) {
  return resample(self, adaptive_maps(self, output_size, 2));
}

Tensor _adaptive_avg_pool2d_backward(const Tensor& grad_output, const Tensor& self) {
  return adaptive_gradient(grad_output, self, 2);
}

Tensor adaptive_avg_pool2d(const Tensor& self, IntArrayRef output_size) {
  if (output_size != IntArrayRef({1, 1})) return at::_adaptive_avg_pool2d(self, output_size);
  TORCH_CHECK(self.dim() >= 2, "the input should have a height and a width, but its sizes are ",
              self.sizes());
  Tensor means = self.mean({-1, -2}, /*keepdim=*/true);
  // Dimensions of size 1 may have any strides. These tell the next operator to keep the order.
  if (self.suggest_memory_format() == MemoryFormat::ChannelsLast) {
    const int64_t channels = self.size(1);
    means = means.contiguous();
    return means.as_strided(means.sizes(), {channels, 1, channels, channels});
  }
  return means;
}

Tensor adaptive_avg_pool1d(const Tensor& self, IntArrayRef output_size) {
  check_spatial_rank(self, 1);
  return at::adaptive_avg_pool2d(self.unsqueeze(-2),
                                 {1, per_axis(output_size, 1, 0, "output_size")[1]})
      .squeeze(-2);
}

Tensor avg_pool3d(const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride,
                  IntArrayRef padding, bool ceil_mode, bool count_include_pad,
                  std::optional<int64_t> divisor_override) {
  const auto pool = [&](const Tensor& volumes, std::optional<int64_t> divisor) {
    return resample(volumes, volume_averaging_maps(volumes, kernel_size, stride, padding, ceil_mode,
                                                   count_include_pad, divisor));
  };
  if (self.scalar_type() != kLong) return pool(self, divisor_override);

  // Integers would be rounded after each of two passes. A volume of ones tells each divisor.
  const Tensor sums = pool(self, 1);
  const Tensor ones = at::ones_like(self, kDouble);
  return sums.div((pool(ones, 1) / pool(ones, divisor_override)).round_().to(kLong), "trunc");
}

Tensor avg_pool3d_backward(const Tensor& grad_output, const Tensor& self, IntArrayRef kernel_size,
                           IntArrayRef stride, IntArrayRef padding, bool ceil_mode,
                           bool count_include_pad, std::optional<int64_t> divisor_override) {
  check_alike(self, grad_output, "grad_output");
  return resample_gradient(grad_output, self.sizes(), spatial_order(self, 3),
                           volume_averaging_maps(self, kernel_size, stride, padding, ceil_mode,
                                                 count_include_pad, divisor_override));
}

Tensor _adaptive_avg_pool3d(const Tensor& self, IntArrayRef output_size) {
  return resample(self, adaptive_maps(self, output_size, 3));
}

Tensor _adaptive_avg_pool3d_backward(const Tensor& grad_output, const Tensor& self) {
  return adaptive_gradient(grad_output, self, 3);
}

Tensor adaptive_avg_pool3d(const Tensor& self, IntArrayRef output_size) {
  if (output_size != IntArrayRef({1, 1, 1})) return at::_adaptive_avg_pool3d(self, output_size);
  check_spatial_rank(self, 3);
  return self.mean({-1, -2, -3}, /*keepdim=*/true);
}

}  // namespace at::native
