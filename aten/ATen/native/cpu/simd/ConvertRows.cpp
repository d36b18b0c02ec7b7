// Conversions between every pair of dtypes: the only code that is quadratic in their number.
#include <ATen/native/cpu/simd/Simd.h>

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ATen/native/cpu/simd/ConvertRows.cpp"
#include <hwy/foreach_target.h>  // It includes this file again for each target.
// After foreach_target.h, as everything that is compiled for each target must be.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {
namespace {

// Converts whole vectors with the processor's own instruction, where it has one that rounds as
// c10::Half does. Returns how many elements that was.
template <class To, class From>
int64_t convert_in_hardware([[maybe_unused]] To* out, [[maybe_unused]] const From* in,
                            [[maybe_unused]] int64_t count) {
  int64_t done = 0;
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
  namespace hn = hwy::HWY_NAMESPACE;
  constexpr hn::ScalableTag<float> kFloats;
  constexpr hn::Rebind<hwy::float16_t, decltype(kFloats)> kHalves;
  constexpr auto kLanes = static_cast<int64_t>(hn::MaxLanes(kFloats));
  if constexpr (std::is_same_v<To, Half> && std::is_same_v<From, float>) {
    for (auto* halves = reinterpret_cast<hwy::float16_t*>(out); done + kLanes <= count;
         done += kLanes) {
      hn::StoreU(hn::DemoteTo(kHalves, hn::LoadU(kFloats, in + done)), kHalves, halves + done);
    }
  } else if constexpr (std::is_same_v<To, float> && std::is_same_v<From, Half>) {
    for (const auto* halves = reinterpret_cast<const hwy::float16_t*>(in); done + kLanes <= count;
         done += kLanes) {
      hn::StoreU(hn::PromoteTo(kFloats, hn::LoadU(kHalves, halves + done)), kFloats, out + done);
    }
  }
#endif
  return done;
}

// Compilers vectorise loads and stores of plain integers, and not of bools or structs.
template <class T>
using Bits = std::conditional_t<NarrowFloat<T>, uint16_t,
                                std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>>;

template <class T>
HWY_INLINE T from_bits(Bits<T> bits) {
  if constexpr (NarrowFloat<T>) {
    return T(bits, T::from_bits());
  } else {
    return static_cast<T>(bits);
  }
}

template <class T>
HWY_INLINE Bits<T> to_bits(T value) {
  if constexpr (NarrowFloat<T>) {
    return value.x;
  } else {
    return value;
  }
}

template <class To, class From>
HWY_INLINE Bits<To> convert_bits(Bits<From> bits) {
  if constexpr (std::is_same_v<From, bool>) {  // By way of an integer, this takes no branch.
    return to_bits(convert<To>(std::min<int32_t>(bits, 1)));
  } else {
    return to_bits(convert<To>(from_bits<From>(bits)));
  }
}

template <class To, class From>
void convert_row(void* out, const void* const* in, int64_t count, const Scalar* /*parameters*/) {
  if constexpr (std::is_same_v<To, From>) {
    std::memmove(out, in[0], static_cast<size_t>(count) * sizeof(To));
  } else if constexpr ((std::is_same_v<To, Half> || std::is_same_v<From, Half>) &&
                       !std::is_same_v<To, float> && !std::is_same_v<From, float>) {
    // A Half is converted by way of a float anyway, and processors have an instruction for that.
    constexpr int64_t kRun = 512;
    alignas(64) float floats[kRun];
    for (int64_t done = 0; done < count; done += kRun) {
      const void* sources[] = {static_cast<const From*>(in[0]) + done, floats};
      convert_row<float, From>(floats, &sources[0], std::min(kRun, count - done), nullptr);
      convert_row<To, float>(static_cast<To*>(out) + done, &sources[1],
                             std::min(kRun, count - done), nullptr);
    }
  } else {
    const int64_t done =
        convert_in_hardware(static_cast<To*>(out), static_cast<const From*>(in[0]), count);
    auto* to = static_cast<Bits<To>*>(out);
    const auto* from = static_cast<const Bits<From>*>(in[0]);
#pragma omp simd
    for (int64_t i = done; i < count; ++i) to[i] = convert_bits<To, From>(from[i]);
  }
}

}  // namespace

RowFunction converter_for(ScalarType to, ScalarType from) {
  return c10::impl::visit_dtype(to, [&]<class To>() {
    return c10::impl::visit_dtype(
        from, []<class From>() -> RowFunction { return convert_row<To, From>; });
  });
}

}  // namespace at::native::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace at::native::simd {

HWY_EXPORT(converter_for);

RowFunction converter(ScalarType to, ScalarType from) {
  return HWY_DYNAMIC_DISPATCH(converter_for)(to, from);
}

}  // namespace at::native::simd
#endif
