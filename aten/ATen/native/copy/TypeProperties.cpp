// The rules of promotion, as operators. ATen/TypePromotion.h states them.
//
// In PyTorch: ATen/native/TypeProperties.cpp.
#include <ATen/TypePromotion.h>
#include <ATen/ops/copy_native.h>

namespace at::native {

ScalarType result_type(const Tensor& tensor, const Tensor& other) {
  return impl::Promotion().add(tensor).add(other).result();
}

ScalarType result_type(const Tensor& tensor, const Scalar& other) {
  return impl::Promotion().add(tensor).add_number(other.type()).result();
}

ScalarType result_type(const Scalar& scalar, const Tensor& tensor) {
  return native::result_type(tensor, scalar);
}

ScalarType result_type(const Scalar& scalar1, const Scalar& scalar2) {
  return impl::Promotion().add_number(scalar1.type()).add_number(scalar2.type()).result();
}

ScalarType promote_types(ScalarType type1, ScalarType type2) { return promoteTypes(type1, type2); }

bool can_cast(ScalarType from_, ScalarType to) { return canCast(from_, to); }

}  // namespace at::native
