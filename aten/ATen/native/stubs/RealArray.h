/// \file
/// An array whose real dtype is known only at run time.
///
/// A kernel that was a template over the dtype of each of its arrays would be compiled dozens of
/// times. So it is a template over the type that it computes in, and reaches its lesser arrays,
/// such as a weight or a loss, through this.
#pragma once

#include <c10/core/ScalarType.h>

namespace at::native {

/// The dtype in which arithmetic on a real `dtype` is done. In PyTorch: `toOpMathType`.
constexpr ScalarType opmath_dtype(ScalarType dtype) { return dtype == kDouble ? kDouble : kFloat; }

/// Contiguous elements of Half, BFloat16, Float or Double. It is false if there is no array.
struct RealArray {
  void* data = nullptr;
  ScalarType dtype = kFloat;

  C10_HOST_DEVICE explicit operator bool() const { return data != nullptr; }

  template <class T>
  C10_HOST_DEVICE T get(int64_t index) const {
    if (dtype == kFloat) return static_cast<const float*>(data)[index];
    if (dtype == kDouble) return static_cast<T>(static_cast<const double*>(data)[index]);
    if (dtype == kHalf) return static_cast<float>(static_cast<const Half*>(data)[index]);
    return static_cast<float>(static_cast<const BFloat16*>(data)[index]);
  }

  /// The same, or `otherwise` if there is no array.
  template <class T>
  C10_HOST_DEVICE T get_or(int64_t index, T otherwise) const {
    return data != nullptr ? get<T>(index) : otherwise;
  }

  /// Rounds `value` and stores it, if there is an array.
  template <class T>
  C10_HOST_DEVICE void set(int64_t index, T value) const {
    if (data == nullptr) return;
    if (dtype == kFloat) {
      static_cast<float*>(data)[index] = static_cast<float>(value);
    } else if (dtype == kDouble) {
      static_cast<double*>(data)[index] = value;
    } else if (dtype == kHalf) {
      static_cast<Half*>(data)[index] = Half(static_cast<float>(value));
    } else {
      static_cast<BFloat16*>(data)[index] = BFloat16(static_cast<float>(value));
    }
  }
};

}  // namespace at::native
