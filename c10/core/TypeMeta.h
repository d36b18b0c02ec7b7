/// \file
/// What `Tensor::dtype()` returns.
///
/// In PyTorch this class came from Caffe2, whose tensors could hold any C++ type. Programs still
/// compare and print it, so here it is a ScalarType under that name. Prefer `scalar_type()`.
#pragma once

#include <c10/core/ScalarType.h>

#include <string_view>

/// The one class that keeps its Caffe2 name.
namespace caffe2 {

/// A dtype.
class TypeMeta {
 public:
  /// The undefined dtype.
  constexpr TypeMeta() = default;
  /// The dtype whose elements are `T`s.
  template <class T>
  static constexpr TypeMeta Make() {
    return fromScalarType(c10::impl::dtype_of<T>);
  }
  /// The same dtype as `dtype`.
  static constexpr TypeMeta fromScalarType(c10::ScalarType dtype) {
    TypeMeta result;
    result.dtype_ = dtype;
    return result;
  }

  /// The same dtype as a ScalarType.
  constexpr c10::ScalarType toScalarType() const { return dtype_; }
  /// The bytes in one element.
  constexpr size_t itemsize() const { return c10::elementSize(dtype_); }
  /// The name of the C++ type, such as "float".
  std::string_view name() const;
  /// Whether the elements are `T`s.
  template <class T>
  constexpr bool Match() const {
    return dtype_ == c10::impl::dtype_of<T>;
  }

  /// Whether both are one dtype.
  constexpr bool operator==(const TypeMeta&) const = default;
  /// Whether both are one dtype.
  constexpr bool operator==(c10::ScalarType dtype) const { return dtype_ == dtype; }

 private:
  c10::ScalarType dtype_ = c10::ScalarType::Undefined;
};

/// Prints its name().
std::ostream& operator<<(std::ostream& out, TypeMeta dtype);

}  // namespace caffe2

namespace c10 {

/// `dtype` as a TypeMeta.
constexpr caffe2::TypeMeta scalarTypeToTypeMeta(ScalarType dtype) {
  return caffe2::TypeMeta::fromScalarType(dtype);
}

/// `dtype` as a ScalarType.
constexpr ScalarType typeMetaToScalarType(caffe2::TypeMeta dtype) { return dtype.toScalarType(); }

}  // namespace c10
