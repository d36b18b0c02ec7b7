#include <c10/core/Scalar.h>

#include <cmath>
#include <limits>
#include <ostream>

namespace c10 {

void Scalar::check_fits(ScalarType dtype) const {
  const bool fits = impl::visit_dtype(dtype, [&]<class T>() {
    using Limits = std::numeric_limits<T>;
    const double real = toDouble();
    if constexpr (std::is_same_v<T, bool>) {
      return true;
    } else if constexpr (!Limits::is_integer) {
      return !std::isfinite(real) || std::abs(real) <= static_cast<double>(Limits::max());
    } else if (isFloatingPoint()) {
      return real >= static_cast<double>(Limits::lowest()) &&
             real <= static_cast<double>(Limits::max()) && real < 0x1p63;
    } else {
      // A byte also takes -1 down to -255, and wraps them round, so that `bytes - 1` works.
      const int64_t lowest = Limits::is_signed ? Limits::lowest() : -int64_t{Limits::max()};
      return integer_ >= lowest && integer_ <= Limits::max();
    }
  });
  TORCH_CHECK(fits, "the number ", *this, " is out of the range of ", dtype);
}

Scalar Scalar::operator-() const {
  TORCH_CHECK(!isBoolean(), "a truth value has no negative");
  if (isFloatingPoint()) return -real_;
  return static_cast<int64_t>(-static_cast<uint64_t>(integer_));
}

std::ostream& operator<<(std::ostream& out, const Scalar& scalar) {
  if (scalar.isBoolean()) return out << (scalar.toBool() ? "true" : "false");
  if (scalar.isFloatingPoint()) return out << scalar.toDouble();
  return out << scalar.toLong();
}

}  // namespace c10
