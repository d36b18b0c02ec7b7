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

template <class D>
using BitsFor = hn::Rebind<uint16_t, D>;

template <class S, class D>
HWY_INLINE hn::Vec<D> floats_of(D tag, hn::Vec<BitsFor<D>> bits) {
  if constexpr (std::is_same_v<S, BFloat16>) {  // It is the upper half of a float.
    return hn::BitCast(tag, hn::ShiftLeft<16>(hn::PromoteTo(hn::Rebind<uint32_t, D>(), bits)));
  } else {
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
    return hn::PromoteTo(tag, hn::BitCast(hn::Rebind<hwy::float16_t, D>(), bits));
#else
    uint16_t narrow[kLanes<float>];
    float wide[kLanes<float>];
    hn::StoreU(bits, BitsFor<D>(), narrow);
    for (size_t i = 0; i < hn::Lanes(tag); ++i) wide[i] = S(narrow[i], S::from_bits());
    return hn::LoadU(tag, wide);
#endif
  }
}

// The usual arithmetic, on vectors of `D`: each element is widened into a lane of its own.
template <class D>
struct ByLanes {
  using Sums = D;
  static constexpr auto kStep = static_cast<int64_t>(hn::MaxLanes(D()));

  template <class S>
  static HWY_INLINE hn::Vec<D> read(const S* in) {
    if constexpr (NarrowFloat<S>) {
      return floats_of<S>(D(), hn::LoadU(BitsFor<D>(), reinterpret_cast<const uint16_t*>(in)));
    } else {
      return hn::LoadU(D(), in);
    }
  }

  // The first `count` elements, and then zeros.
  template <class S>
  static HWY_INLINE hn::Vec<D> read(const S* in, int64_t count) {
    if constexpr (NarrowFloat<S> && HWY_TARGET == HWY_AVX3) {
      const auto mask = hn::FirstN(BitsFor<D>(), static_cast<size_t>(count));
      const auto* bits = reinterpret_cast<const uint16_t*>(in);
      return floats_of<S>(D(), hn::MaskedLoad(mask, BitsFor<D>(), bits));
    } else if constexpr (!NarrowFloat<S> && (HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2)) {
      return hn::MaskedLoad(hn::FirstN(D(), static_cast<size_t>(count)), D(), in);
    } else {
      S lanes[kStep];
      for (int64_t i = 0; i < kStep; ++i) lanes[i] = i < count ? in[i] : S{0};
      return read(lanes);
    }
  }

  static HWY_INLINE hn::Vec<D> multiply_add(hn::Vec<D> a, hn::Vec<D> b, hn::Vec<D> sum) {
    return hn::MulAdd(a, b, sum);
  }
};

#if HWY_TARGET == HWY_AVX3
// AVX512-BF16's: a lane holds two elements as they are stored. Highway has no such operation.
struct ByPairs {
  using Sums = Tag<float>;
  static constexpr int64_t kStep = kLanes<uint16_t>;

  static HWY_INLINE Vec<uint16_t> read(const BFloat16* in) {
    return load(reinterpret_cast<const uint16_t*>(in));
  }

  static HWY_INLINE Vec<uint16_t> read(const BFloat16* in, int64_t count) {
    return load_some<uint16_t>(reinterpret_cast<const uint16_t*>(in), count, 0);
  }

  static HWY_INLINE Vec<float> multiply_add(Vec<uint16_t> a, Vec<uint16_t> b, Vec<float> sum) {
    __m512 raw = sum.raw;
    asm("vdpbf16ps %2, %1, %0" : "+v"(raw) : "v"(a.raw), "v"(b.raw));
    return {raw};
  }
};
#endif

// The sums of `kRows` rows, `spacing` apart from `row` on, with `kCount` vectors from `first`. Each
// load serves a whole row or column of them.
template <class By, int kRows, int kCount, class S, class V>
HWY_INLINE void dot_block(const ThinProduct<S, V>& p, int64_t row, int64_t spacing, int64_t first) {
  constexpr typename By::Sums kTag;
  // An addition waits for the one before it, so a lone row's sum is kept in several parts.
  constexpr int kParts = kRows * kCount == 1 ? 4 : 1;
  const S* const matrix = p.matrix + row * p.stride;
  const V* const vectors = p.vectors + first * p.vectors_stride;
  hn::Vec<typename By::Sums> sums[kRows * kCount * kParts];
#pragma GCC unroll 24
  for (auto& sum : sums) sum = hn::Zero(kTag);

  const auto add = [&](int64_t at, int part, auto... rest) HWY_ATTR {
    decltype(By::read(vectors)) factors[kCount];
#pragma GCC unroll 4
    for (int v = 0; v < kCount; ++v)
      factors[v] = By::read(vectors + v * p.vectors_stride + at, rest...);
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) {
      const S* const stream = matrix + r * spacing * p.stride + at;
      // The processor's own prefetcher stops at the end of each page.
      if constexpr (kCount == 1 && By::kStep * sizeof(S) >= 32)
        __builtin_prefetch(stream + 1024 / sizeof(S));
      const auto elements = By::read(stream, rest...);
#pragma GCC unroll 4
      for (int v = 0; v < kCount; ++v) {
        auto& sum = sums[r * kCount + v + part];
        sum = By::multiply_add(elements, factors[v], sum);
      }
    }
  };
  int64_t at = 0;
  if constexpr (kParts > 1) {
    for (; at + kParts * By::kStep <= p.terms; at += kParts * By::kStep) {
#pragma GCC unroll 4
      for (int part = 0; part < kParts; ++part) add(at + part * By::kStep, part);
    }
    sums[0] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }
  for (; at + By::kStep <= p.terms; at += By::kStep) add(at, 0);
  if (at < p.terms) add(at, 0, p.terms - at);

#pragma GCC unroll 24
  for (int i = 0; i < kRows * kCount; ++i) {
    p.sums[(first + i % kCount) * p.sums_stride + row + i / kCount * spacing] =
        hn::GetLane(hn::SumOfLanes(kTag, sums[i]));
  }
}

// Adds `kRows` rows from `row` to the sums of `kCount` vectors from `first`. Each load and store of
// the sums serves all those rows.
template <class By, int kRows, int kCount, class S>
HWY_INLINE void weigh_block(const ThinProduct<S>& p, int64_t row, int64_t first) {
  constexpr typename By::Sums kTag;
  const S* const matrix = p.matrix + row * p.stride;
  hn::Vec<typename By::Sums> factors[kRows * kCount];
#pragma GCC unroll 24
  for (int i = 0; i < kRows * kCount; ++i) {
    factors[i] =
        hn::Set(kTag, p.vectors[(first + i % kCount) * p.vectors_stride + row + i / kCount]);
  }

  const auto add = [&](int64_t at, auto... rest) HWY_ATTR {
    hn::Vec<typename By::Sums> sums[kCount];
#pragma GCC unroll 4
    for (auto& sum : sums) sum = hn::Zero(kTag);
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) {
      const auto elements = By::read(matrix + r * p.stride + at, rest...);
#pragma GCC unroll 4
      for (int v = 0; v < kCount; ++v)
        sums[v] = By::multiply_add(elements, factors[r * kCount + v], sums[v]);
    }
#pragma GCC unroll 4
    for (int v = 0; v < kCount; ++v) {
      auto* const out = p.sums + (first + v) * p.sums_stride + at;
      hn::StoreU(hn::LoadU(kTag, out) + sums[v], kTag, out);
    }
  };
  int64_t at = 0;
  for (; at + By::kStep <= p.results; at += By::kStep) add(at);
  if (at < p.results) add(at, p.results - at);
}

// Runs all the rows of the matrix past `kCount` vectors from `first`.
template <class By, bool kDots, int kCount, class S, class V>
HWY_NOINLINE void all_rows(const ThinProduct<S, V>& product, int64_t first) {
  const ThinProduct<S, V> p = product;  // A copy, which the stores cannot be changing.
  constexpr int kRows = kBlockRows<kCount>;
  int64_t row = 0;
  if constexpr (kDots) {
    // Memory is quickest to give a few long streams. So the rows of a block are not neighbours, but
    // one from each of a few parts of the matrix.
    constexpr int kStreams = kCount == 1 ? 4 : kRows;
    const int64_t spacing = p.results / kStreams;
    for (; row < spacing; ++row) dot_block<By, kStreams, kCount>(p, row, spacing, first);
    for (row *= kStreams; row < p.results; ++row) dot_block<By, 1, kCount>(p, row, 1, first);
  } else {
    for (; row + kRows <= p.terms; row += kRows) weigh_block<By, kRows, kCount>(p, row, first);
    for (; row < p.terms; ++row) weigh_block<By, 1, kCount>(p, row, first);
  }
}

template <class By, bool kDots, class S, class V>
void all_vectors(const ThinProduct<S, V>& p) {
  int64_t first = 0;
  for (; first + 4 <= p.count; first += 4) all_rows<By, kDots, 4>(p, first);
  for (; first + 2 <= p.count; first += 2) all_rows<By, kDots, 2>(p, first);
  if (first < p.count) all_rows<By, kDots, 1>(p, first);
}

template <bool kDots, class S, class T = opmath_type<S>>
void multiply_thin(const ThinProduct<S>& p) {
  for (int64_t v = 0; !kDots && v < p.count; ++v) {
    for (int64_t at = 0; at < p.results; at += kLanes<T>)
      store(splat(T{0}), p.sums + v * p.sums_stride + at);
  }
  // Very short rows, such as points in space, take a vector no longer than they need.
  if constexpr (!NarrowFloat<S> && sizeof(Vec<T>) > 16) {
    const int64_t length = kDots ? p.terms : p.results;
    if (p.count == 1 && length <= 4) return all_rows<ByLanes<hn::CappedTag<T, 4>>, kDots, 1>(p, 0);
    if (p.count == 1 && length <= 8) return all_rows<ByLanes<hn::CappedTag<T, 8>>, kDots, 1>(p, 0);
  }
  if (kDots || p.count <= 2) return all_vectors<ByLanes<Tag<T>>, kDots>(p);
  // All the vectors pass over one strip of rows while it is in the cache.
  constexpr int64_t kStripRows = 24;
  for (int64_t first = 0; first < p.terms; first += kStripRows) {
    ThinProduct<S> strip = p;
    strip.terms = std::min(kStripRows, p.terms - first);
    strip.matrix += first * p.stride;
    strip.vectors += first;
    all_vectors<ByLanes<Tag<T>>, kDots>(strip);
  }
}

template <class S, class T = opmath_type<S>>
void widen_rows(T* out, int64_t out_stride, const S* in, const int64_t* starts, int64_t rows,
                int64_t length) {
  using By = ByLanes<Tag<T>>;
  for (int64_t r = 0; r < rows; ++r, out += out_stride) {
    const S* const row = in + starts[r];
    if (length < kLanes<T>) {
      store_some(By::read(row, length), out, length);
      continue;
    }
    // The last vector overlaps the one before it.
    const int64_t last = length - kLanes<T>;
    for (int64_t at = 0; at < last; at += kLanes<T>) store(By::read(row + at), out + at);
    store(By::read(row + last), out + last);
  }
}

template <class S>
StoredKernels<S> kernels_for() {
  StoredKernels<S> kernels{multiply_thin<true, S>, nullptr, multiply_thin<false, S>, widen_rows<S>};
#if HWY_TARGET == HWY_AVX3
  // It has been measured only on AMD's processors, where it is twice as quick.
  if constexpr (std::is_same_v<S, BFloat16>) {
    if (__builtin_cpu_supports("avx512bf16") && __builtin_cpu_is("amd"))
      kernels.dot_rows_by_pairs = all_vectors<ByPairs, true, S, S>;
  }
#endif
  return kernels;
}

}  // namespace

const auto* all_stored_kernels() {
  static const std::tuple all{kernels_for<float>(), kernels_for<double>(), kernels_for<Half>(),
                              kernels_for<BFloat16>()};
  return &all;
}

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
