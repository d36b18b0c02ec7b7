#include <distributed/gloo/impl/Reductions.h>

#include <type_traits>

namespace c10d::impl {
namespace {

template <class T>
using Wide = std::conditional_t<c10::NarrowFloat<T>, float, T>;

template <class T, class Op>
Combine loop_of(Op /*op*/) {
  return [](void* out, const void* a, const void* b, size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; ++i) {
      const Wide<T> x = static_cast<const T*>(a)[i];
      const Wide<T> y = static_cast<const T*>(b)[i];
      static_cast<T*>(out)[i] = static_cast<T>(Op()(x, y));
    }
  };
}

template <class T>
Combine combiner_for(ReduceOp op) {
  using W = Wide<T>;
  if constexpr (std::is_integral_v<T>) {
    if (op == ReduceOp::BAND) return loop_of<T>([](W x, W y) { return x & y; });
    if (op == ReduceOp::BOR) return loop_of<T>([](W x, W y) { return x | y; });
    if (op == ReduceOp::BXOR) return loop_of<T>([](W x, W y) { return x ^ y; });
  } else {
    if (op == ReduceOp::AVG) return loop_of<T>([](W x, W y) { return (x + y) / 2; });
  }
  if constexpr (std::is_same_v<T, bool>) {
    return combiner_for<T>(op == ReduceOp::SUM || op == ReduceOp::MAX ? ReduceOp::BOR
                                                                      : ReduceOp::BAND);
  } else {
    // NOLINTBEGIN(misc-redundant-expression): only NaN differs from itself
    if (op == ReduceOp::MIN) return loop_of<T>([](W x, W y) { return x < y || x != x ? x : y; });
    if (op == ReduceOp::MAX) return loop_of<T>([](W x, W y) { return x > y || x != x ? x : y; });
    // NOLINTEND(misc-redundant-expression)
    if (op == ReduceOp::PRODUCT) return loop_of<T>([](W x, W y) { return x * y; });
    return loop_of<T>([](W x, W y) { return x + y; });
  }
}

}  // namespace

Combine combiner_for(c10::ScalarType dtype, ReduceOp op) {
  return c10::impl::visit_dtype(dtype, [&]<class T>() { return combiner_for<T>(op); });
}

void divide(void* data, size_t count, c10::ScalarType dtype, int divisor) {
  c10::impl::visit_dtype(dtype, [&]<class T>() {
    if constexpr (!std::is_integral_v<T>) {
      T* const elements = static_cast<T*>(data);
      for (size_t i = 0; i < count; ++i)
        elements[i] =
            static_cast<T>(static_cast<Wide<T>>(elements[i]) / static_cast<Wide<T>>(divisor));
    }
  });
}

}  // namespace c10d::impl
