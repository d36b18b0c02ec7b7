/// \file
/// The dtype in which an operator on several operands computes.
///
/// Operands rank: tensors with dimensions, then 0-dim tensors, then plain numbers. A lower rank
/// counts only if it is of a higher kind (bool, integer, real). So `half_tensor * 2.5` stays Half,
/// and `int_tensor * 2.5` becomes Float. Values never matter. See \ref book_scalar.
///
/// In PyTorch: `ResultTypeState`, ATen/native/TypeProperties.h.
#pragma once

#include <ATen/core/TensorBase.h>

namespace at::impl {

class Promotion {
 public:
  Promotion& add(const TensorBase& tensor);
  /// Adds a plain number, whose kind is that of `Scalar::type()`.
  Promotion& add_number(ScalarType kind);
  ScalarType result() const;

 private:
  ScalarType dimensioned_ = ScalarType::Undefined;
  ScalarType zero_dim_ = ScalarType::Undefined;
  ScalarType number_ = ScalarType::Undefined;
};

}  // namespace at::impl
