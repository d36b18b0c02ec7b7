// Folds blocks of contiguous elements into running totals.
//
// Note [Long sums]
// A float stops growing once the total is 2^24 times the next term. So no float here ever holds the
// sum of more than a few dozen terms: each block is summed in many independent lanes, and the
// blocks are summed in double, with the rounding error of each addition carried along.
#include <ATen/native/cpu/simd/StoredRows.h>
#include <ATen/native/cpu/simd/VectorNorms.h>
#include <ATen/native/functors/Binary.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ATen/native/cpu/simd/ReduceRows.cpp"
#include <hwy/foreach_target.h>  // It includes this file again for each target.
// After foreach_target.h, as everything that is compiled for each target must be.
#include <ATen/native/cpu/simd/Stored-inl.h>

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {
namespace {

using functors::is_nan;

constexpr int64_t kTermsInALane = 32;

template <class T>
constexpr Partial partial_of(T value, int64_t index = 0) {
  if constexpr (std::floating_point<T>) {
    return {value, 0, 0, index};
  } else {
    return {0, 0, value, index};
  }
}

template <class T>
T value_of(const Partial& partial) {
  return std::floating_point<T> ? static_cast<T>(partial.real) : static_cast<T>(partial.integer);
}

// What a fold makes of each element before it takes it in.
struct TakesAsIs {
  template <class V>
  static HWY_INLINE V take(V x) {
    return x;
  }
};

template <class T>
struct Sum : TakesAsIs {
  static constexpr T kIdentity = 0;
  template <class V>
  static HWY_INLINE V fold(V a, V b) {
    return a + b;
  }
  static void merge(Partial& total, const Partial& later) {
    // Knuth's two-sum recovers exactly what the addition rounded away.
    const double sum = total.real + later.real;
    const double taken = sum - total.real;
    total.lost += (total.real - (sum - taken)) + (later.real - taken) + later.lost;
    total.real = sum;
    total.integer += later.integer;
  }
};

template <class T>
struct NanSum : Sum<T> {
  static T take(T x) { return is_nan(x) ? 0 : x; }
  static HWY_INLINE Vec<T> take(Vec<T> x) { return hn::IfThenZeroElse(hn::IsNaN(x), x); }
};

template <class T>
struct SumOfSquares : Sum<T> {
  template <class V>
  static HWY_INLINE V take(V x) {
    return x * x;
  }
};

template <class T>
struct Prod : TakesAsIs {
  static constexpr T kIdentity = 1;
  template <class V>
  static HWY_INLINE V fold(V a, V b) {
    return a * b;
  }
  static void merge(Partial& total, const Partial& later) {
    total.real *= later.real;
    total.integer *= later.integer;
  }
};

template <class T, bool kLargest>
struct Extreme : TakesAsIs {
  using Limits = std::numeric_limits<T>;
  static constexpr T kTop = Limits::has_infinity ? Limits::infinity() : Limits::max();
  static constexpr T kBottom = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
  static constexpr T kIdentity = kLargest ? kBottom : kTop;

  // NaN beats every number, and on a tie the earlier stays.
  static bool beats(T later, T earlier) {
    return (kLargest ? later > earlier : later < earlier) | (is_nan(later) & !is_nan(earlier));
  }
  static T fold(T a, T b) { return ((kLargest ? b > a : b < a) | is_nan(b)) ? b : a; }
  static HWY_INLINE Vec<T> fold(Vec<T> a, Vec<T> b)
    requires std::floating_point<T>
  {
    return kLargest ? maximum(b, a) : minimum(b, a);
  }
  static void merge(Partial& total, const Partial& later) {
    if (beats(value_of<T>(later), value_of<T>(total))) total = later;
  }
};

// Folds the halves of a vector together until one lane is left.
template <class Fold, class T>
HWY_INLINE T fold_lanes(Vec<T> vector) {
#if HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 4
  for (int64_t left = kLanes<T>; left > 1; left /= 2) {
    vector = Fold::fold(ConcatEven(Tag<T>(), vector, vector), ConcatOdd(Tag<T>(), vector, vector));
  }
#endif
  return hn::GetLane(vector);
}

// [fold]
template <class Fold, class S, std::floating_point T = Widened<S>>
HWY_INLINE T fold_block(const S* in, int64_t count) {
  // Four vectors of totals, so that each step need not wait for the one before.
  constexpr int64_t kStep = kLanes<T>;
  Vec<T> a = splat(Fold::kIdentity);
  Vec<T> b = a;
  Vec<T> c = a;
  Vec<T> d = a;
  int64_t i = 0;
  for (; i + 4 * kStep <= count; i += 4 * kStep) {
    a = Fold::fold(a, Fold::take(load_widened(in + i)));
    b = Fold::fold(b, Fold::take(load_widened(in + i + kStep)));
    c = Fold::fold(c, Fold::take(load_widened(in + i + 2 * kStep)));
    d = Fold::fold(d, Fold::take(load_widened(in + i + 3 * kStep)));
  }
  for (; i + kStep <= count; i += kStep) a = Fold::fold(a, Fold::take(load_widened(in + i)));
  if (i < count)
    b = Fold::fold(b, Fold::take(load_some_widened(in + i, count - i, Fold::kIdentity)));
  return fold_lanes<Fold, T>(Fold::fold(Fold::fold(a, b), Fold::fold(c, d)));
}
// [fold]

// The compiler may reorder the arithmetic of integers, and so vectorises this by itself.
template <class Fold, std::integral T>
HWY_INLINE T fold_block(const T* in, int64_t count) {
  T total = Fold::kIdentity;
  for (int64_t i = 0; i < count; ++i) total = Fold::fold(total, in[i]);
  return total;
}

// The first place of `value`, which is there.
template <class T>
HWY_INLINE int64_t place_of(T value, const T* in, int64_t count) {
  int64_t place = 0;
  for (; place + kLanes<T> <= count && !is_nan(value); place += kLanes<T>) {
    const intptr_t lane = hn::FindFirstTrue(Tag<T>(), load(in + place) == splat(value));
    if (lane >= 0) return place + lane;
  }
  while (in[place] != value && !is_nan(in[place])) ++place;
  return place;
}

template <class Fold, class S, bool kFindsPlace>
void fold_row(Partial& total, const void* data, int64_t count, int64_t first) {
  using T = Widened<S>;
  constexpr int64_t kBlock = kTermsInALane * 4 * (std::floating_point<T> ? kLanes<T> : 64);
  for (int64_t start = 0; start < count; start += kBlock) {
    const S* in = static_cast<const S*>(data) + start;
    const T value = fold_block<Fold>(in, std::min(kBlock, count - start));
    int64_t place = 0;
    if constexpr (kFindsPlace) {
      if (!Fold::beats(value, value_of<T>(total))) continue;
      place = place_of(value, in, std::min(kBlock, count - start));
    }
    Fold::merge(total, partial_of(value, first + start + place));
  }
}

template <class Fold, class V>
HWY_INLINE V fold_five(V total, V a, V b, V c, V d) {
  return Fold::fold(total, Fold::fold(Fold::fold(Fold::take(a), Fold::take(b)),
                                      Fold::fold(Fold::take(c), Fold::take(d))));
}

// Reals are folded a vector at a time. The columns left over take the same steps one by one.
template <class Fold, class S, class T>
HWY_INLINE void fold_rows_into(T* lanes, const S* in, int64_t columns, int64_t rows,
                               int64_t stride) {
  const int64_t whole = std::floating_point<T> ? columns - columns % kLanes<T> : 0;
  int64_t r = 0;
  for (; r + 4 <= rows; r += 4, in += 4 * stride) {
    if constexpr (std::floating_point<T>) {
      for (int64_t j = 0; j < whole; j += kLanes<T>) {
        store(fold_five<Fold>(load(lanes + j), load_widened(in + j), load_widened(in + j + stride),
                              load_widened(in + j + 2 * stride), load_widened(in + j + 3 * stride)),
              lanes + j);
      }
    }
    for (int64_t j = whole; j < columns; ++j) {
      lanes[j] = fold_five<Fold, T>(lanes[j], in[j], in[j + stride], in[j + 2 * stride],
                                    in[j + 3 * stride]);
    }
  }
  for (; r < rows; ++r, in += stride) {
    if constexpr (std::floating_point<T>) {
      for (int64_t j = 0; j < whole; j += kLanes<T>)
        store(Fold::fold(load(lanes + j), Fold::take(load_widened(in + j))), lanes + j);
    }
    for (int64_t j = whole; j < columns; ++j) lanes[j] = Fold::fold(lanes[j], Fold::take(T{in[j]}));
  }
}

template <class Fold, class S>
void fold_columns(Partial* totals, const void* data, int64_t columns, int64_t rows, int64_t stride,
                  int64_t /*first*/) {
  using T = Widened<S>;
  const S* in = static_cast<const S*>(data);
  stride /= static_cast<int64_t>(sizeof(S));
  // Narrow rows that lie end to end are taken several at a time, as one wide row.
  const int64_t joined = stride == columns && columns < 32 && rows >= 1024 ? 16 : 1;
  T lanes[kMostColumns];
  T blocks[kMostColumns];
  while (rows > 0) {
    // A block of rows is folded into `lanes`, and some of those into `blocks`.
    const int64_t together = rows >= joined ? joined : 1;
    const int64_t width = together * columns;
    std::fill_n(blocks, width, Fold::kIdentity);
    for (int64_t block = 0; block < kTermsInALane / 2 && rows >= together; ++block) {
      const int64_t count = std::min(rows / together, kFewRows);
      std::fill_n(lanes, width, Fold::kIdentity);
      fold_rows_into<Fold>(lanes, in, width, count, together * stride);
      for (int64_t j = 0; j < width; ++j) blocks[j] = Fold::fold(blocks[j], lanes[j]);
      in += count * together * stride;
      rows -= count * together;
    }
    for (const T* part = blocks; part < blocks + width; part += columns) {
      for (int64_t j = 0; j < columns; ++j) Fold::merge(totals[j], partial_of(part[j]));
    }
  }
}

template <class Fold, class S>
void fold_few_rows(void* out, const void* data, int64_t columns, int64_t rows, int64_t stride) {
  std::fill_n(static_cast<Widened<S>*>(out), columns, Fold::kIdentity);
  fold_rows_into<Fold>(static_cast<Widened<S>*>(out), static_cast<const S*>(data), columns, rows,
                       stride / static_cast<int64_t>(sizeof(S)));
}

template <class Fold, class T>
void find_in_columns(Partial* totals, const void* data, int64_t columns, int64_t rows,
                     int64_t stride, int64_t first) {
  using Place = hwy::MakeSigned<T>;  // As wide as the values, so that both fill vectors alike.
  constexpr int64_t kMostRows = 1 << 20;
  T best[kMostColumns];
  Place places[kMostColumns];
  for (int64_t start = 0; start < rows; start += kMostRows) {
    std::fill_n(best, columns, Fold::kIdentity);
    std::fill_n(places, columns, 0);
    for (Place r = 0; r < std::min(kMostRows, rows - start); ++r) {
      const T* in =
          reinterpret_cast<const T*>(static_cast<const char*>(data) + (start + r) * stride);
#pragma omp simd
      for (int64_t j = 0; j < columns; ++j) {
        const bool wins = Fold::beats(in[j], best[j]);
        best[j] = wins ? in[j] : best[j];
        places[j] = wins ? r : places[j];
      }
    }
    for (int64_t j = 0; j < columns; ++j)
      Fold::merge(totals[j], partial_of(best[j], first + start + places[j]));
  }
}

template <class Fold, class T>
constexpr ReduceKernel kFolding{partial_of(Fold::kIdentity), fold_row<Fold, T, false>,
                                fold_columns<Fold, T>, Fold::merge, fold_few_rows<Fold, T>};

template <class Fold, class T>
constexpr ReduceKernel kFinding{partial_of(Fold::kIdentity), fold_row<Fold, T, true>,
                                find_in_columns<Fold, T>, Fold::merge, nullptr};

template <class T>
const ReduceKernel* kernel_in(Reduce reduction) {
  if (reduction == Reduce::Max) return &kFolding<Extreme<T, true>, T>;
  if constexpr (std::floating_point<T>) {
    if (reduction == Reduce::NanSum) return &kFolding<NanSum<T>, T>;
  }
  if constexpr (sizeof(T) > 1) {
    if (reduction == Reduce::ArgMax) return &kFinding<Extreme<T, true>, T>;
    if (reduction == Reduce::ArgMin) return &kFinding<Extreme<T, false>, T>;
    if (reduction == Reduce::Prod) return &kFolding<Prod<T>, T>;
    if (reduction != Reduce::Min) return &kFolding<Sum<T>, T>;
  }
  return &kFolding<Extreme<T, false>, T>;
}

template <class S>
const ReduceKernel* narrow_kernel_in(Reduce reduction) {
  if (reduction == Reduce::Max) return &kFolding<Extreme<float, true>, S>;
  if (reduction == Reduce::Min) return &kFolding<Extreme<float, false>, S>;
  const bool sums = reduction == Reduce::Sum || reduction == Reduce::Mean;
  return sums ? &kFolding<Sum<float>, S> : nullptr;
}

}  // namespace

const ReduceKernel* narrow_kernel_for(Reduce reduction, ScalarType stored) {
  if (stored == kHalf) return narrow_kernel_in<Half>(reduction);
  return stored == kBFloat16 ? narrow_kernel_in<BFloat16>(reduction) : nullptr;
}

const ReduceKernel* kernel_for(Reduce reduction, ScalarType compute) {
  switch (compute) {
    case kFloat: return kernel_in<float>(reduction);
    case kDouble: return kernel_in<double>(reduction);
    case kLong: return kernel_in<int64_t>(reduction);
    default: return kernel_in<uint8_t>(reduction);
  }
}

const ReduceKernel* squares_kernel_for(ScalarType compute) {
  return compute == kFloat ? &kFolding<SumOfSquares<float>, float>
                           : &kFolding<SumOfSquares<double>, double>;
}

}  // namespace at::native::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace at::native::simd {

HWY_EXPORT(kernel_for);
HWY_EXPORT(narrow_kernel_for);
HWY_EXPORT(squares_kernel_for);

const ReduceKernel& reduce_kernel(Reduce reduction, ScalarType compute) {
  return *HWY_DYNAMIC_DISPATCH(kernel_for)(reduction, compute);
}

const ReduceKernel* narrow_reduce_kernel(Reduce reduction, ScalarType stored) {
  return HWY_DYNAMIC_DISPATCH(narrow_kernel_for)(reduction, stored);
}

const ReduceKernel& sum_of_squares_kernel(ScalarType compute) {
  return *HWY_DYNAMIC_DISPATCH(squares_kernel_for)(compute);
}

}  // namespace at::native::simd
#endif
