#include <c10/core/ScalarType.h>

#include <ostream>

namespace c10 {
namespace {

// [promote]
// Bool, then the integers, then the reals: a higher kind always wins, however narrow it is.
int kind_of(ScalarType dtype) {
  if (isFloatingType(dtype)) return 2;
  return dtype == kBool ? 0 : 1;
}

}  // namespace

ScalarType promoteTypes(ScalarType a, ScalarType b) {
  if (a == b) return a;
  if (a == ScalarType::Undefined || b == ScalarType::Undefined) return ScalarType::Undefined;
  if (kind_of(a) != kind_of(b)) return kind_of(a) > kind_of(b) ? a : b;
  if (elementSize(a) != elementSize(b)) return elementSize(a) > elementSize(b) ? a : b;

  // Byte with Char, or Half with BFloat16: neither holds the other, so take the next size up.
  return isFloatingType(a) ? kFloat : kShort;
}

bool canCast(ScalarType from, ScalarType to) { return kind_of(from) <= kind_of(to); }
// [promote]

const char* toString(ScalarType dtype) {
  switch (dtype) {
#define C10_DTYPE_ROW(type, name, number, python) \
  case ScalarType::name: return #name;
    C10_FORALL_DTYPES(C10_DTYPE_ROW)
#undef C10_DTYPE_ROW
    default: return "Undefined";
  }
}

const char* impl::python_name(ScalarType dtype) {
  switch (dtype) {
#define C10_DTYPE_ROW(type, name, number, python) \
  case ScalarType::name: return #python;
    C10_FORALL_DTYPES(C10_DTYPE_ROW)
#undef C10_DTYPE_ROW
    default: return "undefined";
  }
}

std::ostream& operator<<(std::ostream& out, ScalarType dtype) { return out << toString(dtype); }

void detail::fail_unknown_dtype(ScalarType dtype) {
  TORCH_CHECK(dtype != ScalarType::Undefined,
              "the dtype is undefined, as an undefined tensor's is");
  C10_THROW_ERROR(NotImplementedError, "TensorGlass has no dtype with the number ",
                  static_cast<int>(dtype));
}

}  // namespace c10
