// A tensor is a handle to a TensorImpl, which says how to find its elements in a storage.
#pragma once

#include <tiny/Storage.h>

namespace tiny {

// [impl]
struct TensorImpl : Counted {
  Ref<Storage> storage;
  Sizes sizes;
  Sizes strides;  // In elements, as the offset is.
  int64_t offset = 0;
  Ref<Counted> node;  // For autograd, which comes later. Nothing below it looks inside.
};
// [impl]

inline int64_t product(const Sizes& sizes) {
  int64_t result = 1;
  for (const int64_t size : sizes) result *= size;
  return result;
}

class Tensor {
 public:
  Tensor() = default;
  Tensor(const Ref<Storage>& storage, Sizes sizes, Sizes strides, int64_t offset)
      : impl_(new TensorImpl) {
    impl_->storage = storage;
    impl_->sizes = std::move(sizes);
    impl_->strides = std::move(strides);
    impl_->offset = offset;
  }

  bool defined() const { return impl_.get() != nullptr; }
  TensorImpl& impl() const {
    require(defined(), "an undefined tensor was used");
    return *impl_.get();
  }

  const Ref<Storage>& storage() const { return impl().storage; }
  const Sizes& sizes() const { return impl().sizes; }
  const Sizes& strides() const { return impl().strides; }
  int64_t offset() const { return impl().offset; }
  int64_t dim() const { return std::ssize(sizes()); }
  int64_t numel() const { return product(sizes()); }
  Device device() const { return storage()->device; }
  float* data() const { return storage()->data + offset(); }  // The element at [0, 0, ...].

 private:
  Ref<TensorImpl> impl_;
};

using Tensors = std::vector<Tensor>;

// These are yours, in Views.cpp. `native` holds the kernels, which know nothing of the dispatcher.
Sizes contiguous_strides(const Sizes& sizes);
float& element(const Tensor& self, const Sizes& index);
bool is_contiguous(const Tensor& self);

namespace native {

Tensor detach(const Tensor& self);
Tensor transpose(const Tensor& self, int64_t first, int64_t second);
Tensor narrow(const Tensor& self, int64_t dim, int64_t start, int64_t length);
Tensor expand(const Tensor& self, const Sizes& sizes);
Tensor view(const Tensor& self, const Sizes& sizes);

}  // namespace native

inline Tensor empty(const Sizes& sizes, Device device = Device::CPU) {
  return {Ref(new Storage(product(sizes), device)), sizes, contiguous_strides(sizes), 0};
}

inline Tensor full(const Sizes& sizes, float value, Device device = Device::CPU) {
  const Tensor result = empty(sizes, device);
  std::fill_n(result.data(), result.numel(), value);
  return result;
}

// A tensor of these values, row after row.
inline Tensor tensor(const Sizes& sizes, const std::vector<float>& values) {
  require(product(sizes) == std::ssize(values), values.size(), " values cannot fill ", sizes);
  const Tensor result = empty(sizes);
  std::copy(values.begin(), values.end(), result.data());
  return result;
}

// Uniform between -bound and bound, and the same in every run.
inline Tensor uniform(const Sizes& sizes, float bound = 1) {
  static std::mt19937 bits;
  const Tensor result = empty(sizes);
  std::generate_n(result.data(), result.numel(), [&] { return bound * (bits() * 0x1p-31 - 1); });
  return result;
}

}  // namespace tiny
