/// \file
/// Small functions on tensors that are no operators.
#pragma once

#include <ATen/core/TensorBody.h>

namespace at {

/// \name The methods of the same names
/// @{
int64_t numel(const Tensor& tensor);
int64_t size(const Tensor& tensor, int64_t dim);
int64_t stride(const Tensor& tensor, int64_t dim);
bool is_floating_point(const Tensor& tensor);
bool is_same_size(const Tensor& tensor, const Tensor& other);
/// @}

/// The device of `tensor`, unless that is undefined. It is what an OptionalDeviceGuard takes.
std::optional<Device> device_of(const Tensor& tensor);

namespace impl {

/// Borrows a number, a braced list or a vector, until the end of the call that it is passed to.
struct Numbers {
  template <class T>
  Numbers(ArrayRef<T> list)
      : first(list.data()), count(list.size()), dtype(c10::impl::dtype_of<T>) {}
  template <class T>
  Numbers(const std::vector<T>& list) : Numbers(ArrayRef<T>(list)) {}
  template <class T>
    requires(std::is_arithmetic_v<T> || c10::NarrowFloat<T>)
  Numbers(std::initializer_list<T> list) : Numbers(ArrayRef<T>(list.begin(), list.size())) {}
  template <class T>
    requires(std::is_arithmetic_v<T> || c10::NarrowFloat<T>)
  Numbers(const T& number) : Numbers(ArrayRef<T>(&number, 1)) {}

  Tensor to_vector(const TensorOptions& options) const;

  const void* first;
  size_t count;
  ScalarType dtype;
};

}  // namespace impl

/// A vector of the given numbers, of their own dtype unless `options` say otherwise. It is a
/// template so that a call that can see `torch::tensor` too takes that one.
template <class = void>
Tensor tensor(const impl::Numbers& values, const TensorOptions& options = {}) {
  return values.to_vector(options);
}

}  // namespace at
