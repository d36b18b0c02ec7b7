#include <ATen/Utils.h>
#include <ATen/ops/factories.h>

#include <cstring>

namespace at {

int64_t numel(const Tensor& tensor) { return tensor.numel(); }

int64_t size(const Tensor& tensor, int64_t dim) { return tensor.size(dim); }

int64_t stride(const Tensor& tensor, int64_t dim) { return tensor.stride(dim); }

bool is_floating_point(const Tensor& tensor) { return tensor.is_floating_point(); }

std::optional<Device> device_of(const Tensor& tensor) {
  return tensor.defined() ? std::optional(tensor.device()) : std::nullopt;
}

Tensor impl::Numbers::to_vector(const TensorOptions& options) const {
  const Tensor values = at::empty({static_cast<int64_t>(count)}, TensorOptions(dtype).device(kCPU));
  if (count > 0) std::memcpy(values.data_ptr(), first, values.nbytes());
  return values.to(options);
}

}  // namespace at
