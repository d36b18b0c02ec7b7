#include <ATen/Utils.h>

namespace at {

int64_t numel(const Tensor& tensor) { return tensor.numel(); }

int64_t size(const Tensor& tensor, int64_t dim) { return tensor.size(dim); }

int64_t stride(const Tensor& tensor, int64_t dim) { return tensor.stride(dim); }

bool is_floating_point(const Tensor& tensor) { return tensor.is_floating_point(); }

std::optional<Device> device_of(const Tensor& tensor) {
  return tensor.defined() ? std::optional(tensor.device()) : std::nullopt;
}

}  // namespace at
