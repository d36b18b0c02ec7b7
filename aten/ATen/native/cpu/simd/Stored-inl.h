/// \file
/// Loads and stores of vectors of floats that are kept in memory as 16 bits.
///
/// Highway includes this once for each target. The results are those of c10::Half and
/// c10::BFloat16.

#if defined(AT_STORED_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AT_STORED_INL_H
#undef AT_STORED_INL_H
#else
#define AT_STORED_INL_H
#endif

#include <ATen/native/cpu/simd/VectorMath-inl.h>
#include <c10/core/ScalarType.h>

#include <algorithm>

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {

/// The type in which elements that are stored as `S` are computed.
template <class S>
using Widened = std::conditional_t<NarrowFloat<S>, float, S>;

template <class T>
HWY_INLINE Vec<T> load_widened(const T* in) {
  return load(in);
}

/// A BFloat16 is the upper half of a float.
HWY_INLINE Vec<float> load_widened(const BFloat16* in) {
  const auto bits =
      hn::LoadU(hn::Rebind<uint16_t, Tag<float>>(), reinterpret_cast<const uint16_t*>(in));
  return hn::BitCast(Tag<float>(), hn::ShiftLeft<16>(hn::PromoteTo(Tag<uint32_t>(), bits)));
}

// Where the processor has no instructions for Half, Highway's stand-in neither rounds nor keeps
// infinities.
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
HWY_INLINE Vec<float> load_widened(const Half* in) {
  constexpr hn::Rebind<hwy::float16_t, Tag<float>> kHalves;
  return hn::PromoteTo(Tag<float>(),
                       hn::LoadU(kHalves, reinterpret_cast<const hwy::float16_t*>(in)));
}

HWY_INLINE void store_rounded(Vec<float> x, Half* out) {
  constexpr hn::Rebind<hwy::float16_t, Tag<float>> kHalves;
  hn::StoreU(hn::DemoteTo(kHalves, x), kHalves, reinterpret_cast<hwy::float16_t*>(out));
}
#else
HWY_INLINE Vec<float> load_widened(const Half* in) {
  float lanes[kLanes<float>];
  std::copy_n(in, kLanes<float>, lanes);
  return load(lanes);
}

HWY_INLINE void store_rounded(Vec<float> x, Half* out) {
  float lanes[kLanes<float>];
  store(x, lanes);
  std::copy_n(lanes, kLanes<float>, out);
}
#endif

/// The first `count` lanes from `in`, and `padding` in the others.
template <class S>
HWY_INLINE Vec<Widened<S>> load_some_widened(const S* in, int64_t count, Widened<S> padding) {
  if constexpr (NarrowFloat<S>) {
    S lanes[kLanes<float>] = {};
    std::copy_n(in, count, lanes);
    return hn::IfThenElse(hn::FirstN(Tag<float>(), static_cast<size_t>(count)), load_widened(lanes),
                          splat(padding));
  } else {
    return load_some(in, count, padding);
  }
}

/// The upper half of each lane is the nearest BFloat16, and the even one on a tie.
HWY_INLINE Vec<uint32_t> rounded_to_upper_half(Vec<float> x) {
  const Vec<uint32_t> bits = hn::BitCast(Tag<uint32_t>(), x);
  const Vec<uint32_t> is_odd = hn::ShiftRight<16>(bits) & splat<uint32_t>(1);
  return hn::IfThenElse(hn::RebindMask(Tag<uint32_t>(), hn::IsNaN(x)), splat<uint32_t>(0x7FC00000),
                        bits + splat<uint32_t>(0x7FFF) + is_odd);
}

/// Two vectors' worth of elements. Those of BFloat16 are dealt out in turns, which takes a shift
/// and a mask and no shuffle. So a pair suits only loops in which the order does not matter.
struct Pair {
  Vec<float> first;
  Vec<float> second;
};

template <class S>
HWY_INLINE Pair load_pair(const S* in) {
  return {load_widened(in), load_widened(in + kLanes<float>)};
}

HWY_INLINE Pair load_pair(const BFloat16* in) {
  Vec<uint32_t> bits;
  std::memcpy(&bits.raw, in, sizeof bits.raw);
  return {hn::BitCast(Tag<float>(), hn::ShiftLeft<16>(bits)),
          hn::BitCast(Tag<float>(), bits & splat<uint32_t>(0xFFFF0000))};
}

HWY_INLINE void store_pair(Pair pair, float* out) {
  store(pair.first, out);
  store(pair.second, out + kLanes<float>);
}

HWY_INLINE void store_pair(Pair pair, Half* out) {
  store_rounded(pair.first, out);
  store_rounded(pair.second, out + kLanes<float>);
}

HWY_INLINE void store_pair(Pair pair, BFloat16* out) {
  const Vec<uint32_t> bits = hn::ShiftRight<16>(rounded_to_upper_half(pair.first)) |
                             (rounded_to_upper_half(pair.second) & splat<uint32_t>(0xFFFF0000));
  std::memcpy(static_cast<void*>(out), &bits.raw, sizeof bits.raw);
}

}  // namespace at::native::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
