/// \file
/// The type of a tensor's elements, as a value, and the rules for mixing two.
///
/// `Tensor` is not a template. Its dtype is a byte that is read at run time, and a kernel turns
/// that byte back into a C++ type with c10::impl::visit_dtype. See \ref book_scalar.
///
/// In PyTorch: torch/headeronly/core/ScalarType.h and c10/core/ScalarType.h.
#pragma once

#include <c10/util/BFloat16.h>
#include <c10/util/Exception.h>
#include <c10/util/Half.h>

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <type_traits>

// [table]
/// Internal: calls `_` with each dtype's C++ type, name, number and Python name. The numbers are
/// PyTorch's.
#define C10_FORALL_DTYPES(_)     \
  _(uint8_t, Byte, 0, uint8)     \
  _(int8_t, Char, 1, int8)       \
  _(int16_t, Short, 2, int16)    \
  _(int32_t, Int, 3, int32)      \
  _(int64_t, Long, 4, int64)     \
  _(c10::Half, Half, 5, float16) \
  _(float, Float, 6, float32)    \
  _(double, Double, 7, float64)  \
  _(bool, Bool, 11, bool)        \
  _(c10::BFloat16, BFloat16, 15, bfloat16)
// [table]

namespace c10 {

/// A dtype: `Byte`, `Char`, `Short`, `Int`, `Long`, `Half`, `Float`, `Double`, `Bool`, `BFloat16`.
enum class ScalarType : int8_t {
/// \cond
#define C10_DTYPE_ROW(type, name, number, python) name = (number),
  C10_FORALL_DTYPES(C10_DTYPE_ROW)
#undef C10_DTYPE_ROW
  /// \endcond
  Undefined = 16,  ///< The dtype of an undefined tensor.
};

/// `CppTypeToScalarType<float>::value` is `kFloat`.
template <class T>
struct CppTypeToScalarType;

/// \cond
#define C10_DTYPE_ROW(type, name, number, python)         \
  inline constexpr ScalarType k##name = ScalarType::name; \
  template <>                                             \
  struct CppTypeToScalarType<type> : std::integral_constant<ScalarType, ScalarType::name> {};
C10_FORALL_DTYPES(C10_DTYPE_ROW)
#undef C10_DTYPE_ROW
/// \endcond

namespace detail {

[[noreturn]] void fail_unknown_dtype(ScalarType dtype);

inline constexpr size_t kDtypeSlots = static_cast<size_t>(ScalarType::Undefined) + 1;

struct ElementSizes {
  constexpr ElementSizes(){
#define C10_DTYPE_ROW(type, name, number, python) bytes[number] = sizeof(type);
      C10_FORALL_DTYPES(C10_DTYPE_ROW)
#undef C10_DTYPE_ROW
  } uint8_t bytes[kDtypeSlots] = {};
};
inline constexpr ElementSizes kElementSizes;

}  // namespace detail

namespace impl {

/// The dtype whose elements are `T`s.
template <class T>
inline constexpr ScalarType dtype_of = CppTypeToScalarType<std::remove_const_t<T>>::value;

/// The Python name without its "torch.", such as "float32".
const char* python_name(ScalarType dtype);

// [visit]
/// Calls `visitor` with the C++ type of `dtype` as its template argument:
///
///     visit_dtype(dtype, [&]<class T>() { return sizeof(T); });
template <class Visitor>
constexpr decltype(auto) visit_dtype(ScalarType dtype, Visitor&& visitor) {
  switch (dtype) {
#define C10_DTYPE_ROW(type, name, number, python) \
  case ScalarType::name: return visitor.template operator()<type>();
    C10_FORALL_DTYPES(C10_DTYPE_ROW)
#undef C10_DTYPE_ROW
    default: detail::fail_unknown_dtype(dtype);
  }
}
// [visit]

}  // namespace impl

/// The bytes in one element.
constexpr size_t elementSize(ScalarType dtype) {
  const auto slot = static_cast<uint8_t>(dtype);
  const size_t bytes = slot < detail::kDtypeSlots ? detail::kElementSizes.bytes[slot] : 0;
  if (C10_UNLIKELY(bytes == 0)) detail::fail_unknown_dtype(dtype);
  return bytes;
}

/// Whether it is Half or BFloat16.
constexpr bool isReducedFloatingType(ScalarType dtype) {
  return dtype == kHalf || dtype == kBFloat16;
}

/// Whether it holds real numbers.
constexpr bool isFloatingType(ScalarType dtype) {
  return dtype == kFloat || dtype == kDouble || isReducedFloatingType(dtype);
}

/// Whether it holds integers. Bool counts if `includeBool` says so.
constexpr bool isIntegralType(ScalarType dtype, bool includeBool) {
  return (dtype >= kByte && dtype <= kLong) || (includeBool && dtype == kBool);
}

/// Whether it holds complex numbers, which none of our dtypes does.
constexpr bool isComplexType(ScalarType /*dtype*/) { return false; }

/// Whether it can hold a negative number.
constexpr bool isSignedType(ScalarType dtype) { return dtype != kByte && dtype != kBool; }

/// The smallest dtype that can stand for both.
ScalarType promoteTypes(ScalarType a, ScalarType b);

/// Whether a result of dtype `from` may be written into a tensor of dtype `to`. It may lose
/// precision, but not its kind: no real into an integer, and no integer into a bool.
bool canCast(ScalarType from, ScalarType to);

/// The C++ name, such as "Float".
const char* toString(ScalarType dtype);

/// Prints the C++ name.
std::ostream& operator<<(std::ostream& out, ScalarType dtype);

}  // namespace c10
