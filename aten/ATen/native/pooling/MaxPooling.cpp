// Max pooling of images and signals. A signal is pooled as an image of one row.
//
// The operator that autograd records also returns where each maximum lay. Backward needs nothing
// else: it hands each gradient to that pixel. The kernels are in cpu/MaxPoolKernel.cpp and
// cuda/MaxPool.cu.
//
// In PyTorch: ATen/native/DilatedMaxPool2d.cpp.
#include <ATen/native/Operands.h>
#include <ATen/native/pooling/MaxPoolPlan.h>
#include <ATen/native/pooling/PoolingWindows.h>
#include <ATen/native/resampling/ResamplingPlan.h>
#include <ATen/ops/pooling.h>
#include <ATen/ops/pooling_native.h>

namespace at::native {
namespace {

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

}  // namespace

void run_max_pool(const MaxPoolPlan& plan) {
  const Tensor images = plan.images.contiguous(plan.order);
  max_pool_stub(images.device(),
                max_pool_problem(plan.windows, plan.order, images, plan.maxima, plan.indices));
}

void run_max_pool_backward(const MaxPoolPlan& plan) {
  const Tensor grad = plan.maxima.contiguous(plan.order);
  const Tensor indices = plan.indices.contiguous(plan.order);
  max_pool_backward_stub(grad.device(),
                         max_pool_problem(plan.windows, plan.order, plan.images, grad, indices));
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

}  // namespace at::native

namespace at::meta {

MaxPoolPlan max_pool2d_with_indices(const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride,
                                    IntArrayRef padding, IntArrayRef dilation, bool ceil_mode,
                                    Output& maxima, Output& indices) {
  const Windows windows = pooling_windows(self, kernel_size, stride, padding, dilation, ceil_mode);
  check_domain(Domain::Numbers, self.scalar_type());
  const MemoryFormat order = spatial_order(self, 2);
  const DimVector sizes = pooled_sizes(self, windows);
  maxima.set(sizes, self, order);
  indices.set(sizes, kLong, self.device(), order);
  return {windows, order, self, maxima.tensor(), indices.tensor()};
}

MaxPoolPlan max_pool2d_with_indices_backward(const Tensor& grad_output, const Tensor& self,
                                             IntArrayRef kernel_size, IntArrayRef stride,
                                             IntArrayRef padding, IntArrayRef dilation,
                                             bool ceil_mode, const Tensor& indices,
                                             Output& result) {
  const Windows windows = pooling_windows(self, kernel_size, stride, padding, dilation, ceil_mode);
  check_gradient(grad_output, self, pooled_sizes(self, windows));
  check_pooling_indices(indices, grad_output);
  const MemoryFormat order = spatial_order(self, 2);
  result.set(self.sizes(), self, order);
  return {windows, order, result.tensor(), grad_output, indices};
}

}  // namespace at::meta
