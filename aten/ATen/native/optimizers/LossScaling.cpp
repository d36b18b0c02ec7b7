// The two operators under GradScaler. Their flags and scales stay in the device's memory, so
// that the host need not wait. The kernels are cpu/UpdateKernels.cpp and cuda/Update.cu.
//
// In PyTorch: ATen/native/AmpKernels.cpp.
#include <ATen/MemoryOverlap.h>
#include <ATen/native/Checks.h>
#include <ATen/native/stubs/Update.h>
#include <ATen/ops/optimizers_native.h>

namespace at::native {
namespace {

template <class T>
T* only_element(const Tensor& tensor, const Tensor& beside, const char* name) {
  check_same_device(beside, tensor, name);
  TORCH_CHECK(tensor.numel() == 1 && tensor.scalar_type() == c10::impl::dtype_of<T>, "`", name,
              "` should be one ", c10::impl::dtype_of<T>, ", but it is ", tensor.scalar_type(),
              " with sizes ", tensor.sizes());
  return tensor.data_ptr<T>();
}

}  // namespace

void _amp_foreach_non_finite_check_and_unscale_(TensorList self, Tensor& found_inf,
                                                const Tensor& inv_scale) {
  auto* const flag = only_element<float>(found_inf, found_inf, "found_inf");
  const auto* const factor = only_element<float>(inv_scale, found_inf, "inv_scale");
  for (const Tensor& grad : self) {
    check_same_device(found_inf, grad, "self");
    TORCH_CHECK(grad.is_floating_point(), "gradients should be real, not ", grad.scalar_type());
    assert_no_internal_overlap(grad);
  }
  for (const Tensor& grad : self) {
    if (grad.numel() == 0) continue;
    const Tensor dense = grad.is_non_overlapping_and_dense() ? grad : grad.contiguous();
    unscale_stub(dense.device(),
                 {dense.scalar_type(), dense.numel(), dense.data_ptr(), factor, flag});
    if (!dense.is_same(grad)) grad.copy_(dense);
  }
}

Tensor& _amp_update_scale_(Tensor& self, Tensor& growth_tracker, const Tensor& found_inf,
                           double scale_growth_factor, double scale_backoff_factor,
                           int64_t growth_interval) {
  loss_scale_stub(self.device(), {only_element<float>(self, self, "self"),
                                  only_element<int32_t>(growth_tracker, self, "growth_tracker"),
                                  only_element<float>(found_inf, self, "found_inf"),
                                  scale_growth_factor, scale_backoff_factor, growth_interval});
  return self;
}

}  // namespace at::native
