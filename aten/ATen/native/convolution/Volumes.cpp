#include <ATen/native/convolution/Volumes.h>
#include <ATen/ops/convolution_native.h>
#include <ATen/ops/rearrange.h>

namespace at::native {
namespace {

int64_t in_depth(IntArrayRef values, int64_t least, const char* name) {
  return per_axis(values, 3, least, name)[0];
}

// Each plane of [batch, channels, depth, ...] as an image of its own, and back.
Tensor as_images(const Tensor& volumes) { return volumes.transpose(1, 2).flatten(0, 1); }
Tensor as_volumes(const Tensor& images, int64_t batch, int64_t depth) {
  return images.unflatten(0, {batch, depth}).transpose(1, 2);
}

// The planes of padded volumes that a tap meets, as [batch, positions, channels, height, width].
Tensor under_tap(const Tensor& padded, const WindowAxis& axis, int64_t tap) {
  const int64_t first = tap * axis.dilation;
  return padded.slice(2, first, first + (axis.positions - 1) * axis.stride + 1, axis.stride)
      .transpose(1, 2);
}

// An image for each position of the window, with a channel for each channel and tap.
Tensor stack_taps(const Tensor& volumes, const WindowAxis& axis) {
  const Tensor padded = at::constant_pad_nd(volumes, {0, 0, 0, 0, axis.padding, axis.padding});
  std::vector<Tensor> taps;
  taps.reserve(axis.taps);
  for (int64_t tap = 0; tap < axis.taps; ++tap) taps.push_back(under_tap(padded, axis, tap));
  return at::stack(taps, 3).flatten(2, 3).flatten(0, 1);
}

// The transpose of that, which adds up the taps that meet in a plane.
Tensor add_taps(const Tensor& images, const WindowAxis& axis, int64_t batch) {
  const int64_t channels = images.size(1) / axis.taps;
  const Tensor taps =
      images.unflatten(1, {channels, axis.taps}).unflatten(0, {batch, axis.positions});
  const Tensor padded = images.new_zeros(
      {batch, channels, axis.size + 2 * axis.padding, images.size(2), images.size(3)});
  for (int64_t tap = 0; tap < axis.taps; ++tap)
    under_tap(padded, axis, tap).add_(taps.select(3, tap));
  return padded.narrow(2, axis.padding, axis.size);
}

MemoryFormat order_of(const Tensor& input, const Tensor& weight) {
  const MemoryFormat order = input.suggest_memory_format();
  return order == MemoryFormat::Contiguous ? weight.suggest_memory_format() : order;
}

}  // namespace

WindowAxis depth_axis(int64_t depth, IntArrayRef taps, IntArrayRef stride, IntArrayRef padding,
                      IntArrayRef dilation, bool may_overhang) {
  const WindowShape window{{in_depth(taps, 1, "kernel_size"), 1},
                           {in_depth(stride, 1, "stride"), 1},
                           {in_depth(padding, 0, "padding"), 0},
                           {in_depth(dilation, 1, "dilation"), 1}};
  check_axis_size(depth);
  const int64_t room = depth + 2 * window.padding[0] + (may_overhang ? window.stride[0] - 1 : 0);
  TORCH_CHECK(window.span(0) <= room, "a window that spans ", window.span(0),
              " elements does not fit in a depth of ", depth, " with a padding of ",
              window.padding[0]);
  return window.over({depth, 1}, may_overhang).rows;
}

WindowAxis pooling_depth(const Tensor& self, IntArrayRef taps, IntArrayRef stride,
                         IntArrayRef padding, IntArrayRef dilation, bool may_overhang) {
  check_spatial(self, 3);
  const WindowAxis axis = depth_axis(self.size(-3), taps, stride.empty() ? taps : stride, padding,
                                     dilation, may_overhang);
  TORCH_CHECK(axis.padding <= axis.taps / 2, "the padding ", padding,
              " should be at most half of the kernel size ", taps);
  return axis;
}

WindowAxis VolumeConvolution::depth(const Tensor& input, const Tensor& weight) const {
  const IntArrayRef taps = weight.sizes().slice(2);
  if (!transposed) return depth_axis(input.size(2), taps, stride, padding, dilation, false);
  WindowAxis axis{0,
                  in_depth(taps, 1, "kernel_size"),
                  in_depth(stride, 1, "stride"),
                  in_depth(padding, 0, "padding"),
                  in_depth(dilation, 1, "dilation"),
                  input.size(2)};
  const WindowShape window{{axis.taps, 1}, {axis.stride, 1}, {axis.padding, 0}, {axis.dilation, 1}};
  const int64_t extra = in_depth(output_padding, 0, "output_padding");
  axis.size = window.image_for({axis.positions, 1}, {extra, 0})[0];
  return axis;
}

Tensor VolumeConvolution::forward(const Tensor& input, const Tensor& weight,
                                  const std::optional<Tensor>& bias) const {
  const WindowAxis axis = depth(input, weight);
  if (is_given(bias)) {
    check_alike(input, *bias, "bias");
    check_sizes(*bias, transposed ? weight.size(1) * groups : weight.size(0), "bias");
  }
  const Tensor images =
      native::convolution(transposed ? as_images(input) : stack_taps(input, axis),
                          weight.flatten(1, 2), std::nullopt, in_plane(stride), in_plane(padding),
                          in_plane(dilation), transposed, in_plane(output_padding), groups);
  Tensor result = (transposed ? add_taps(images, axis, input.size(0))
                              : as_volumes(images, input.size(0), axis.positions))
                      .clone(order_of(input, weight));
  if (is_given(bias) && result.numel() > 0) result.add_(bias->view({-1, 1, 1, 1}));
  return result;
}

std::tuple<Tensor, Tensor, Tensor> VolumeConvolution::backward(const Tensor& grad,
                                                               const Tensor& input,
                                                               const Tensor& weight,
                                                               std::array<bool, 3> wanted) const {
  const WindowAxis axis = depth(input, weight);
  const int64_t batch = input.size(0);
  check_rank(grad, 5, "grad_output");
  TORCH_CHECK(grad.size(0) == batch && grad.size(2) == (transposed ? axis.size : axis.positions),
              "`grad_output` has sizes ", grad.sizes(), ", which are not those of the result");
  auto [of_input, of_weight, of_bias] = native::convolution_backward(
      transposed ? stack_taps(grad, axis) : as_images(grad),
      transposed ? as_images(input) : stack_taps(input, axis), weight.flatten(1, 2), std::nullopt,
      in_plane(stride), in_plane(padding), in_plane(dilation), transposed, in_plane(output_padding),
      groups, {wanted[0], wanted[1], false});
  const MemoryFormat order = order_of(input, weight);
  if (wanted[0]) {
    of_input =
        transposed ? as_volumes(of_input, batch, axis.positions) : add_taps(of_input, axis, batch);
    of_input = of_input.clone(order);
  }
  if (wanted[1]) of_weight = of_weight.reshape(weight.sizes()).contiguous(order);
  if (wanted[2]) {
    of_bias = grad.numel() > 0
                  ? grad.sum({0, 2, 3, 4})
                  : grad.new_zeros(transposed ? weight.size(1) * groups : weight.size(0));
  }
  return {of_input, of_weight, of_bias};
}

}  // namespace at::native
