// The arithmetic of sliding windows, for convolution and pooling alike. Along an axis,
//
//   positions = (size + 2 · padding - span) / stride + 1,   where span = (taps - 1) · dilation + 1.
//
// In PyTorch: `conv_output_size` in ATen/native/ConvUtils.h, and `pooling_output_shape` in Pool.h.
#include <ATen/native/convolution/WindowGeometry.h>

#include <climits>

namespace at::native {

AxisPair per_axis(IntArrayRef values, int64_t axes, int64_t least, const char* name) {
  TORCH_CHECK(values.size() == 1 || std::ssize(values) == axes, "`", name, "` should be one number",
              axes == 1 ? "" : ", or one for each axis", ", not ", values);
  for (const int64_t value : values) {
    TORCH_CHECK(value >= least && value <= INT_MAX, "`", name, "` should be from ", least, " to ",
                INT_MAX, ", but it is ", values);
  }
  return {axes == 1 ? least : values.front(), values.back()};
}

void check_axis_size(int64_t size) {
  TORCH_CHECK(size <= INT_MAX, "an axis may have at most ", INT_MAX, " elements, not ", size);
}

Windows WindowShape::over(AxisPair image, bool may_overhang) const {
  AxisPair positions{};
  for (const size_t axis : {0, 1}) {
    check_axis_size(image[axis]);
    const int64_t padded = image[axis] + 2 * padding[axis];
    const int64_t room = padded - span(axis) + (may_overhang ? stride[axis] - 1 : 0);
    TORCH_CHECK(room >= 0, "a window that spans ", span(axis), " elements does not fit in ",
                axis == 0 ? "a height of " : "a width of ", image[axis], " with a padding of ",
                padding[axis]);
    positions[axis] = room / stride[axis] + 1;
    const int64_t last_start = (positions[axis] - 1) * stride[axis] - padding[axis];
    if (may_overhang && last_start >= image[axis]) --positions[axis];
  }
  return at(image, positions);
}

Windows WindowShape::at(AxisPair image, AxisPair positions) const {
  const auto along = [&](size_t axis) {
    check_axis_size(std::max(image[axis], positions[axis]));
    return WindowAxis{image[axis],   taps[axis],     stride[axis],
                      padding[axis], dilation[axis], positions[axis]};
  };
  return {along(0), along(1)};
}

AxisPair WindowShape::image_for(AxisPair positions, AxisPair extra) const {
  AxisPair sizes{};
  for (const size_t axis : {0, 1}) {
    check_axis_size(positions[axis]);
    TORCH_CHECK(extra[axis] < std::max(stride[axis], dilation[axis]),
                "`output_padding` should be less than the stride or the dilation, but it is ",
                extra[axis]);
    const int64_t padded = (positions[axis] - 1) * stride[axis] + span(axis) + extra[axis];
    sizes[axis] = padded - 2 * padding[axis];
    TORCH_CHECK(sizes[axis] >= 0, "a padding of ", padding[axis],
                " takes more than all of the result's ", padded, " elements");
  }
  return sizes;
}

WindowShape depth_window(IntArrayRef taps, IntArrayRef stride, IntArrayRef padding,
                         IntArrayRef dilation) {
  return {{per_axis(taps, 3, 1, "kernel_size")[0], 1},
          {per_axis(stride, 3, 1, "stride")[0], 1},
          {per_axis(padding, 3, 0, "padding")[0], 0},
          {per_axis(dilation, 3, 1, "dilation")[0], 1}};
}

WindowAxis depth_axis(const WindowShape& window, int64_t depth, bool may_overhang) {
  check_axis_size(depth);
  const int64_t room = depth + 2 * window.padding[0] + (may_overhang ? window.stride[0] - 1 : 0);
  TORCH_CHECK(window.span(0) <= room, "a window that spans ", window.span(0),
              " elements does not fit in a depth of ", depth, " with a padding of ",
              window.padding[0]);
  return window.over({depth, 1}, may_overhang).rows;
}

WindowAxis transposed_depth_axis(const WindowShape& window, int64_t positions,
                                 IntArrayRef output_padding) {
  const int64_t extra = per_axis(output_padding, 3, 0, "output_padding")[0];
  return window.at(window.image_for({positions, 1}, {extra, 0}), {positions, 1}).rows;
}

}  // namespace at::native
