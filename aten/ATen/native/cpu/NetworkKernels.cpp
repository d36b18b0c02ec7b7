#include <ATen/native/cpu/NetworkKernels.h>
#include <ATen/native/stubs/AdaptivePool.h>

namespace at::native::cpu {

void register_network_kernels() {
  im2col_stub.set_kernel(kCPU, im2col_kernel);
  col2im_stub.set_kernel(kCPU, col2im_kernel);
  convolution_stub.set_kernel(kCPU, convolution_kernel);
  max_pool_stub.set_kernel(kCPU, max_pool_kernel);
  adaptive_max_pool_stub.set_kernel(kCPU, adaptive_max_pool_kernel);
  max_pool_backward_stub.set_kernel(kCPU, max_pool_backward_kernel);
  fractional_pool_stub.set_kernel(kCPU, fractional_pool_kernel);
  filter_stub.set_kernel(kCPU, filter_kernel);
  grid_sample_stub.set_kernel(kCPU, grid_sample_kernel);
  resample_stub.set_kernel(kCPU, resample_kernel);
  resample_backward_stub.set_kernel(kCPU, resample_backward_kernel);
  norm_stub.set_kernel(kCPU, norm_kernel);
  norm_backward_stub.set_kernel(kCPU, norm_backward_kernel);
  attention_stub.set_kernel(kCPU, attention_kernel);
  attention_backward_stub.set_kernel(kCPU, attention_backward_kernel);
}

}  // namespace at::native::cpu
