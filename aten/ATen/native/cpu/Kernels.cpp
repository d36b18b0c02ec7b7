#include <ATen/native/cpu/Kernels.h>
#include <ATen/native/cpu/LibraryKernels.h>
#include <ATen/native/cpu/LossKernels.h>
#include <ATen/native/cpu/NetworkKernels.h>
#include <ATen/native/cpu/StatisticsKernels.h>
#include <ATen/native/cpu/UpdateKernels.h>
#include <ATen/native/cpu/simd/Simd.h>
#include <ATen/native/stubs/Check.h>
#include <ATen/native/stubs/Direct.h>

#include <cstdlib>

namespace at::native::cpu {

void register_kernels() {
  pointwise_stub.set_kernel(kCPU, pointwise_kernel);
  copy_stub.set_kernel(kCPU, copy_kernel);
  threaded_join_stub.set_kernel(kCPU, join_kernel);
  reduce_stub.set_kernel(kCPU, reduce_kernel);
  vector_norm_stub.set_kernel(kCPU, vector_norm_kernel);
  logsumexp_stub.set_kernel(kCPU, logsumexp_kernel);
  distance_stub.set_kernel(kCPU, distance_kernel);
  distance_backward_stub.set_kernel(kCPU, distance_backward_kernel);
  moments_stub.set_kernel(kCPU, moments_kernel);
  scan_stub.set_kernel(kCPU, scan_kernel);
  order_stub.set_kernel(kCPU, order_kernel);
  search_stub.set_kernel(kCPU, search_kernel);
  indexed_stub.set_kernel(kCPU, indexed_kernel);
  histogram_stub.set_kernel(kCPU, histogram_kernel);
  bags_stub.set_kernel(kCPU, bags_kernel);
  bag_products_stub.set_kernel(kCPU, bag_products_kernel);
  triangle_stub.set_kernel(kCPU, triangle_kernel);
  check_stub.set_kernel(kCPU,
                        [](const bool* holds, const char* text) { TORCH_CHECK(*holds, text); });
  nonzero_stub.set_kernel(kCPU, nonzero_kernel);
  gemm_stub.set_kernel(kCPU, gemm_kernel);
  integer_gemm_stub.set_kernel(kCPU, gemm_kernel);
  register_lapack_kernel();
  register_fft_kernel();
  softmax_stub.set_kernel(kCPU, softmax_kernel);
  register_loss_kernels();
  register_network_kernels();
  register_update_kernels();
  register_list_kernels();
  describe_backend[static_cast<size_t>(BackendComponent::CPUBit)] = simd::current_target;

  // This runs before main, where nobody could catch an exception.
  const char* limit = std::getenv("ATEN_CPU_CAPABILITY");
  try {
    if (limit != nullptr && *limit != '\0') simd::limit_target(limit);
  } catch (const Error& error) {
    TORCH_WARN("ATEN_CPU_CAPABILITY is ignored: ", error.what());
  }
}

}  // namespace at::native::cpu
