// Vector norms and logsumexp. Each is a plain fold with a function before it and another after.
//
// The first function runs on a tile of terms, and the second on a group of totals. Both are the
// loops of the pointwise operators, so nothing is stored that is as large as the input.
//
// In PyTorch: ATen/native/cpu/ReduceOpsKernel.cpp.
#include <ATen/native/cpu/ReduceLoop.h>
#include <ATen/native/cpu/StatisticsKernels.h>
#include <ATen/native/cpu/simd/VectorNorms.h>

namespace at::native::cpu {
namespace {

using Group = ReduceLoop::Group;
using Terms = ReduceLoop::Terms;

// How many exponentials or powers repay another thread.
constexpr int64_t kCostlyGrain = internal::GRAIN_SIZE / 4;

template <class T>
constexpr ScalarType kComputed = c10::impl::dtype_of<T>;

template <class T>
void apply(Pointwise functor, T* values, int64_t count, const T* others = nullptr) {
  const void* inputs[] = {values, others};
  simd::pointwise_row(functor, kComputed<T>).function(values, inputs, count, nullptr);
}

template <class T>
void raise_to(double exponent, T* values, int64_t count) {
  if (exponent == 1) return;
  if (exponent == 2) return apply(Pointwise::Square, values, count);
  if (exponent == 3) return apply(Pointwise::Cube, values, count);
  if (exponent == 0.5) return apply(Pointwise::Sqrt, values, count);
  if (exponent == -1) return apply(Pointwise::Reciprocal, values, count);
  constexpr int64_t kRun = 256;
  T exponents[kRun];
  std::fill_n(exponents, std::min(kRun, count), static_cast<T>(exponent));
  for (int64_t i = 0; i < count; i += kRun)
    apply(Pointwise::Pow, values + i, std::min(kRun, count - i), exponents);
}

// (Σ |x|^p)^(1/p). Its limits count the elements that are not 0, or pick the extreme |x|.
template <class T>
void vector_norms(double order, const impl::LoopPlan& plan) {
  const ScalarType dtype = plan.operands[0].dtype;
  const bool is_limit = order == 0 || std::isinf(order);
  const auto take_powers = [&](const Terms& terms) {
    T* x = static_cast<T*>(terms.data);
    const int64_t count = terms.width * terms.length;
    if (order == 0) {
      for (int64_t i = 0; i < count; ++i) x[i] = x[i] != 0 ? 1 : 0;
      return;
    }
    apply(Pointwise::Abs, x, count);
    if (!is_limit) raise_to(order, x, count);
  };
  const ReduceLoop::Map map = take_powers;
  const Reduce extreme = order > 0 ? Reduce::Max : Reduce::Min;
  const Reduce reduction = std::isinf(order) ? extreme : Reduce::Sum;

  // The commonest order has a fold of its own, which reads the input where it lies.
  const ReduceLoop::Fold how =
      order == 2 ? ReduceLoop::Fold{simd::sum_of_squares_kernel(kComputed<T>)}
                 : ReduceLoop::Fold{simd::reduce_kernel(reduction, kComputed<T>), &map};
  const bool is_cheap = is_limit || order == 1 || order == 2;
  const ReduceLoop loop(plan, {plan.operands[1].dtype, dtype, kComputed<T>},
                        is_cheap ? internal::GRAIN_SIZE : kCostlyGrain);
  loop.for_each_group([&](const Group& group) {
    TileBuffer buffer;
    T* totals = reinterpret_cast<T*>(buffer.bytes);
    loop.fold_rounded(totals, group, how);
    if (!is_limit) raise_to(1 / order, totals, group.count);
    store_tile(loop.results(group, 0), buffer, {dtype, dtype, kComputed<T>});
  });
}

template <class T>
void subtract(const T* shifts, const Terms& terms) {
  T* x = static_cast<T*>(terms.data);
  if (terms.by_columns) {
    for (int64_t i = 0; i < terms.length; ++i, x += terms.width) {
      for (int64_t j = 0; j < terms.width; ++j) x[j] -= shifts[j];
    }
    return;
  }
  for (int64_t j = 0; j < terms.width; ++j, x += terms.length) {
    const T shift = shifts[j];
    for (int64_t i = 0; i < terms.length; ++i) x[i] -= shift;
  }
}

// m + log Σ exp(x - m), where m is the largest x. With that taken out, no exponential overflows.
template <class T>
void logsumexps(const impl::LoopPlan& plan) {
  const ScalarType dtype = plan.operands[0].dtype;
  const ReduceLoop loop(plan, {plan.operands[1].dtype, dtype, kComputed<T>}, kCostlyGrain);
  loop.for_each_group([&](const Group& group) {
    // An infinite largest cannot be taken out, and need not be.
    T shifts[simd::kMostColumns];
    loop.fold_rounded(shifts, group, {simd::reduce_kernel(Reduce::Max, kComputed<T>)});
    for (int64_t i = 0; i < group.count; ++i) shifts[i] = std::isfinite(shifts[i]) ? shifts[i] : 0;

    const auto take_exponentials = [&](const Terms& terms) {
      subtract(shifts + terms.first, terms);
      apply(Pointwise::Exp, static_cast<T*>(terms.data), terms.width * terms.length);
    };
    const ReduceLoop::Map map = take_exponentials;
    TileBuffer buffer;
    T* totals = reinterpret_cast<T*>(buffer.bytes);
    loop.fold_rounded(totals, group, {simd::reduce_kernel(Reduce::Sum, kComputed<T>), &map});

    apply(Pointwise::Log, totals, group.count);
    for (int64_t i = 0; i < group.count; ++i) totals[i] += shifts[i];
    store_tile(loop.results(group, 0), buffer, {dtype, dtype, kComputed<T>});
  });
}

}  // namespace

void vector_norm_kernel(double order, const impl::LoopPlan& plan) {
  (plan.operands[0].dtype == kDouble ? vector_norms<double> : vector_norms<float>)(order, plan);
}

void logsumexp_kernel(const impl::LoopPlan& plan) {
  (plan.operands[0].dtype == kDouble ? logsumexps<double> : logsumexps<float>)(plan);
}

}  // namespace at::native::cpu
