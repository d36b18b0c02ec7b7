// In PyTorch: `pool2d_shape_check`, ATen/native/Pool.h.
#include <ATen/native/Operands.h>
#include <ATen/native/pooling/PoolingWindows.h>

namespace at::native {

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

WindowAxis pooling_depth(const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride,
                         IntArrayRef padding, IntArrayRef dilation, bool ceil_mode) {
  check_spatial(self, 3);
  const WindowShape window =
      depth_window(kernel_size, stride.empty() ? kernel_size : stride, padding, dilation);
  const WindowAxis axis = depth_axis(window, self.size(-3), ceil_mode);
  TORCH_CHECK(axis.padding <= axis.taps / 2, "the padding ", padding,
              " should be at most half of the kernel size ", kernel_size);
  return axis;
}

void check_pooling_indices(const Tensor& indices, const Tensor& maxima) {
  check_sizes(indices, maxima.sizes(), "indices");
  check_same_device(maxima, indices, "indices");
  TORCH_CHECK(indices.scalar_type() == kLong, "`indices` should be of Long, not ",
              indices.scalar_type());
}

}  // namespace at::native
