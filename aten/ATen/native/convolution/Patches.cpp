// im2col and col2im: the windows of an image as the columns of a matrix, and back.
#include <ATen/native/Operands.h>
#include <ATen/native/convolution/WindowGeometry.h>
#include <ATen/ops/convolution_native.h>

namespace at::native {
namespace {

Windows patch_windows(const Tensor& self, AxisPair image, IntArrayRef kernel_size,
                      IntArrayRef dilation, IntArrayRef padding, IntArrayRef stride) {
  if (self.scalar_type() != kBool) check_domain(Domain::Reals, self.scalar_type());
  for (const IntArrayRef pair : {kernel_size, dilation, padding, stride}) {
    TORCH_CHECK(pair.size() == 2,
                "each argument that shapes the window should be two numbers, not ", pair);
  }
  return WindowShape{per_axis(kernel_size, 2, 1, "kernel_size"), per_axis(stride, 2, 1, "stride"),
                     per_axis(padding, 2, 0, "padding"), per_axis(dilation, 2, 1, "dilation")}
      .over(image);
}

}  // namespace

Tensor im2col(const Tensor& self, IntArrayRef kernel_size, IntArrayRef dilation,
              IntArrayRef padding, IntArrayRef stride) {
  check_spatial(self, 2);
  const Windows windows =
      patch_windows(self, {self.size(-2), self.size(-1)}, kernel_size, dilation, padding, stride);
  DimVector sizes{product_of({self.size(-3), windows.taps()}), windows.positions()};
  if (self.dim() == 4) sizes.insert(sizes.begin(), self.size(0));

  const Tensor images = for_kernel(self);
  const Tensor patches = detail::empty_as(images, sizes);
  im2col_stub(self.device(), {images.scalar_type(), windows, self.numel() / windows.pixels(),
                              images.data_ptr(), patches.data_ptr()});
  return as_dtype(patches, self.scalar_type());
}

Tensor col2im(const Tensor& self, IntArrayRef output_size, IntArrayRef kernel_size,
              IntArrayRef dilation, IntArrayRef padding, IntArrayRef stride) {
  check_spatial(self, 1);
  const AxisPair image = per_axis(output_size, 2, 0, "output_size");
  const Windows windows = patch_windows(self, image, kernel_size, dilation, padding, stride);
  TORCH_CHECK(self.size(-2) % windows.taps() == 0 && self.size(-1) == windows.positions(),
              "windows of ", windows.taps(), " elements at ", windows.positions(),
              " positions need a multiple of ", windows.taps(), " rows and ", windows.positions(),
              " columns, but the input's sizes are ", self.sizes());
  DimVector sizes{self.size(-2) / windows.taps(), image[0], image[1]};
  if (self.dim() == 3) sizes.insert(sizes.begin(), self.size(0));

  const Tensor patches = for_kernel(self);
  const Tensor images = detail::empty_as(patches, sizes);
  col2im_stub(self.device(),
              {images.scalar_type(), windows, self.numel() / windows.taps() / windows.positions(),
               images.data_ptr(), patches.data_ptr()});
  return as_dtype(images, self.scalar_type());
}

}  // namespace at::native
