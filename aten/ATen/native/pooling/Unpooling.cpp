// Max unpooling, which puts each maximum back where it lay, among zeros. An index counts through a
// whole image or volume, so that is one scatter along the flattened axes.
//
// In PyTorch: ATen/native/MaxUnpooling.cpp.
#include <ATen/native/Operands.h>
#include <ATen/native/pooling/PoolingWindows.h>
#include <ATen/native/resampling/ResamplingPlan.h>
#include <ATen/ops/pooling_native.h>

namespace at::native {
namespace {

DimVector unpooled_sizes(int64_t axes, const Tensor& self, const Tensor& indices,
                         IntArrayRef output_size) {
  check_spatial(self, axes);
  check_domain(Domain::Reals, self.scalar_type());
  check_pooling_indices(indices, self);
  TORCH_CHECK(std::ssize(output_size) == axes, "`output_size` should be ", axes, " numbers, not ",
              output_size);
  per_axis(output_size, axes, 0, "output_size");
  return with_last(self.sizes(), output_size);
}

// In either order the axes lie together, so flattening them gives a view of the result.
void unpool(int64_t axes, const Tensor& self, const Tensor& indices, const Tensor& result) {
  result.zero_().flatten(-axes).scatter_(-1, indices.flatten(-axes), self.flatten(-axes));
}

}  // namespace

void max_unpool2d_out(const Tensor& self, const Tensor& indices, IntArrayRef /*output_size*/,
                      const Tensor& result) {
  unpool(2, self, indices, result);
}

void max_unpool3d_out(const Tensor& self, const Tensor& indices, IntArrayRef /*output_size*/,
                      IntArrayRef /*stride*/, IntArrayRef /*padding*/, const Tensor& result) {
  unpool(3, self, indices, result);
}

}  // namespace at::native

namespace at::meta {

void max_unpool2d(const Tensor& self, const Tensor& indices, IntArrayRef output_size,
                  Output& result) {
  result.set(unpooled_sizes(2, self, indices, output_size), self, spatial_order(self, 2));
}

// As in PyTorch, the result is contiguous, and the stride and the padding are only checked.
void max_unpool3d(const Tensor& self, const Tensor& indices, IntArrayRef output_size,
                  IntArrayRef stride, IntArrayRef padding, Output& result) {
  per_axis(stride, 3, 1, "stride");
  per_axis(padding, 3, 0, "padding");
  result.set(unpooled_sizes(3, self, indices, output_size), self);
}

}  // namespace at::meta
