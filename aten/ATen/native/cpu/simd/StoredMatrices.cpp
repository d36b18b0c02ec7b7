#include <ATen/native/cpu/simd/StoredMatrices.h>

#include <algorithm>
#include <tuple>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ATen/native/cpu/simd/StoredMatrices.cpp"
#include <hwy/foreach_target.h>  // It includes this file again for each target.
// After foreach_target.h, as everything that is compiled for each target must be.
#include <ATen/native/cpu/simd/VectorMath-inl.h>

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {
namespace {

// How many rows of the matrix go together, so that the registers hold a vector for each pair of a
// row and one of `kCount` vectors.
template <int kCount>
constexpr int kBlockRows = std::min(8, (HWY_TARGET == HWY_AVX3 ? 24 : 8) / kCount);

using Bits = hn::Rebind<uint16_t, Tag<float>>;

template <class S>
HWY_INLINE Vec<float> floats_of(hn::Vec<Bits> bits) {
  if constexpr (std::is_same_v<S, BFloat16>) {  // It is the upper half of a float.
    return hn::BitCast(Tag<float>(), hn::ShiftLeft<16>(hn::PromoteTo(Tag<uint32_t>(), bits)));
  } else {
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
    return hn::PromoteTo(Tag<float>(), hn::BitCast(hn::Rebind<hwy::float16_t, Bits>(), bits));
#else
    uint16_t narrow[kLanes<float>];
    float wide[kLanes<float>];
    hn::StoreU(bits, Bits(), narrow);
    for (int64_t i = 0; i < kLanes<float>; ++i) wide[i] = S(narrow[i], S::from_bits());
    return load(wide);
#endif
  }
}

// Reads a whole vector.
struct ReadWhole {
  template <class S>
  HWY_INLINE Vec<opmath_type<S>> operator()(const S* in) const {
    if constexpr (NarrowFloat<S>) {
      return floats_of<S>(hn::LoadU(Bits(), reinterpret_cast<const uint16_t*>(in)));
    } else {
      return load(in);
    }
  }
};

// Reads the first `count` lanes, and leaves zeros in the others.
struct ReadSome {
  template <class S>
  HWY_INLINE Vec<opmath_type<S>> operator()(const S* in) const {
    if constexpr (NarrowFloat<S>) {
#if HWY_TARGET == HWY_AVX3
      const auto mask = hn::FirstN(Bits(), static_cast<size_t>(count));
      return floats_of<S>(hn::MaskedLoad(mask, Bits(), reinterpret_cast<const uint16_t*>(in)));
#else
      S lanes[kLanes<float>] = {};
      std::memcpy(lanes, in, static_cast<size_t>(count) * sizeof(S));
      return ReadWhole()(lanes);
#endif
    } else {
      return load_some(in, count, S{0});
    }
  }

  int64_t count;
};

// The sums of `kRows` rows from `row`, with `kCount` vectors from `first`. Each load serves a whole
// row or column of them.
template <int kRows, int kCount, class S, class T = opmath_type<S>>
HWY_INLINE void dot_block(const ThinProduct<S>& p, int64_t row, int64_t first) {
  // An addition waits for the one before it, so a lone row's sum is kept in several parts.
  constexpr int kParts = kRows * kCount == 1 ? 4 : 1;
  const S* const matrix = p.matrix + row * p.stride;
  const T* const vectors = p.vectors + first * p.vectors_stride;
  Vec<T> sums[kRows * kCount * kParts];
#pragma GCC unroll 24
  for (Vec<T>& sum : sums) sum = splat(T{0});

  const auto add = [&](int64_t at, int part, auto read) HWY_ATTR {
    Vec<T> factors[kCount];
#pragma GCC unroll 4
    for (int v = 0; v < kCount; ++v) factors[v] = read(vectors + v * p.vectors_stride + at);
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) {
      const Vec<T> elements = read(matrix + r * p.stride + at);
#pragma GCC unroll 4
      for (int v = 0; v < kCount; ++v) {
        Vec<T>& sum = sums[r * kCount + v + part];
        sum = hn::MulAdd(elements, factors[v], sum);
      }
    }
  };
  int64_t at = 0;
  if constexpr (kParts > 1) {
    for (; at + kParts * kLanes<T> <= p.terms; at += kParts * kLanes<T>) {
#pragma GCC unroll 4
      for (int part = 0; part < kParts; ++part) add(at + part * kLanes<T>, part, ReadWhole());
    }
    sums[0] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }
  for (; at + kLanes<T> <= p.terms; at += kLanes<T>) add(at, 0, ReadWhole());
  if (at < p.terms) add(at, 0, ReadSome{p.terms - at});

#pragma GCC unroll 24
  for (int i = 0; i < kRows * kCount; ++i)
    p.sums[(first + i % kCount) * p.sums_stride + row + i / kCount] = sum_of_lanes(sums[i]);
}

// Adds `kRows` rows from `row` to the sums of `kCount` vectors from `first`. Each load and store of
// the sums serves all those rows.
template <int kRows, int kCount, class S, class T = opmath_type<S>>
HWY_INLINE void weigh_block(const ThinProduct<S>& p, int64_t row, int64_t first) {
  const S* const matrix = p.matrix + row * p.stride;
  Vec<T> factors[kRows * kCount];
#pragma GCC unroll 24
  for (int i = 0; i < kRows * kCount; ++i)
    factors[i] = splat(p.vectors[(first + i % kCount) * p.vectors_stride + row + i / kCount]);

  const auto add = [&](int64_t at, auto read) HWY_ATTR {
    Vec<T> sums[kCount];
#pragma GCC unroll 4
    for (Vec<T>& sum : sums) sum = splat(T{0});
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) {
      const Vec<T> elements = read(matrix + r * p.stride + at);
#pragma GCC unroll 4
      for (int v = 0; v < kCount; ++v)
        sums[v] = hn::MulAdd(elements, factors[r * kCount + v], sums[v]);
    }
#pragma GCC unroll 4
    for (int v = 0; v < kCount; ++v) {
      T* const out = p.sums + (first + v) * p.sums_stride + at;
      store(load(out) + sums[v], out);
    }
  };
  int64_t at = 0;
  for (; at + kLanes<T> <= p.results; at += kLanes<T>) add(at, ReadWhole());
  if (at < p.results) add(at, ReadSome{p.results - at});
}

// Runs all the rows of the matrix past `kCount` vectors from `first`.
template <bool kDots, int kCount, class S>
HWY_NOINLINE void all_rows(const ThinProduct<S>& product, int64_t first) {
  const ThinProduct<S> p = product;  // A copy, which the stores cannot be changing.
  constexpr int kRows = kBlockRows<kCount>;
  int64_t row = 0;
  if constexpr (kDots) {
    for (; row + kRows <= p.results; row += kRows) dot_block<kRows, kCount>(p, row, first);
    for (; row < p.results; ++row) dot_block<1, kCount>(p, row, first);
  } else {
    for (; row + kRows <= p.terms; row += kRows) weigh_block<kRows, kCount>(p, row, first);
    for (; row < p.terms; ++row) weigh_block<1, kCount>(p, row, first);
  }
}

template <bool kDots, class S, class T = opmath_type<S>>
void multiply_thin(const ThinProduct<S>& p) {
  for (int64_t v = 0; !kDots && v < p.count; ++v) {
    for (int64_t at = 0; at < p.results; at += kLanes<T>)
      store(splat(T{0}), p.sums + v * p.sums_stride + at);
  }
  int64_t first = 0;
  for (; first + 4 <= p.count; first += 4) all_rows<kDots, 4>(p, first);
  for (; first + 2 <= p.count; first += 2) all_rows<kDots, 2>(p, first);
  if (first < p.count) all_rows<kDots, 1>(p, first);
}

template <class S, class T = opmath_type<S>>
void widen_rows(T* out, int64_t out_stride, const S* in, const int64_t* starts, int64_t rows,
                int64_t length) {
  for (int64_t r = 0; r < rows; ++r, out += out_stride) {
    const S* const row = in + starts[r];
    if (length < kLanes<T>) {
      store_some(ReadSome{length}(row), out, length);
      continue;
    }
    // The last vector overlaps the one before it.
    const int64_t last = length - kLanes<T>;
    for (int64_t at = 0; at < last; at += kLanes<T>) store(ReadWhole()(row + at), out + at);
    store(ReadWhole()(row + last), out + last);
  }
}

template <class... S>
constexpr std::tuple kAllKernels{
    StoredKernels<S>{multiply_thin<true, S>, multiply_thin<false, S>, widen_rows<S>}...};

}  // namespace

const auto* all_stored_kernels() { return &kAllKernels<float, double, Half, BFloat16>; }

}  // namespace at::native::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace at::native::simd {

HWY_EXPORT(all_stored_kernels);

template <class S>
const StoredKernels<S>& stored_kernels() {
  return std::get<StoredKernels<S>>(*HWY_DYNAMIC_DISPATCH(all_stored_kernels)());
}

template const StoredKernels<float>& stored_kernels();
template const StoredKernels<double>& stored_kernels();
template const StoredKernels<Half>& stored_kernels();
template const StoredKernels<BFloat16>& stored_kernels();

}  // namespace at::native::simd
#endif
