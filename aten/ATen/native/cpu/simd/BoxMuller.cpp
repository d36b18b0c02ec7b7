// The Box-Muller transform in blocks of 16: the first 8 values give radii, and the rest angles.
#include <ATen/native/cpu/simd/Simd.h>

#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ATen/native/cpu/simd/BoxMuller.cpp"
#include <hwy/foreach_target.h>  // It includes this file again for each target.
// After foreach_target.h, as everything that is compiled for each target must be.
#include <ATen/native/cpu/simd/VectorMath-inl.h>

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {

namespace {

// The sine and cosine of `turns` whole circles. Quarter turns come off exactly, which a general
// sine must work hard for, and what is left is at most an eighth.
HWY_INLINE void sine_and_cosine(Vec<float> turns, Vec<float>& sine, Vec<float>& cosine) {
  // The angle is rounded to a float first, as PyTorch's is, and then pi / 2 comes off in parts.
  const Vec<float> quarters = hn::Round(turns * splat(4.0F));
  Vec<float> x = turns * splat(2 * std::numbers::pi_v<float>);
  for (const float part : {1.5703125F, 4.837512970e-4F, 7.549789955e-8F}) {
    x = hn::NegMulAdd(quarters, splat(part), x);
  }
  const Vec<float> square = x * x;
  Vec<float> odd = splat(1.0F / 362880);
  for (const float term : {-1.0F / 5040, 1.0F / 120, -1.0F / 6})
    odd = hn::MulAdd(odd, square, splat(term));
  odd = hn::MulAdd(odd * square, x, x);
  Vec<float> even = splat(1.0F / 40320);
  for (const float term : {-1.0F / 720, 1.0F / 24, -0.5F, 1.0F})
    even = hn::MulAdd(even, square, splat(term));

  const auto swaps = hn::Abs(quarters - splat(2.0F)) == splat(1.0F);
  sine = hn::IfThenElse(swaps, even, odd);
  cosine = hn::IfThenElse(swaps, odd, even);
  sine = hn::IfThenElse(hn::Abs(quarters - splat(2.5F)) < splat(1.0F), hn::Neg(sine), sine);
  cosine = hn::IfThenElse(hn::Abs(quarters - splat(1.5F)) < splat(1.0F), hn::Neg(cosine), cosine);
}

}  // namespace

// The halves of some blocks are first put apart, so that vectors of any width are full.
void transform_blocks(float* values, int64_t blocks, float mean, float deviation) {
  constexpr int64_t kRun = 32;
  constexpr size_t kHalf = 8 * sizeof(float);
  float firsts[8 * kRun] = {};
  float seconds[8 * kRun] = {};
  for (; blocks > 0; blocks -= kRun, values += 16 * kRun) {
    const int64_t count = std::min(blocks, kRun);
    for (int64_t i = 0; i < count; ++i) {
      std::memcpy(firsts + 8 * i, values + 16 * i, kHalf);
      std::memcpy(seconds + 8 * i, values + 16 * i + 8, kHalf);
    }
    for (int64_t i = 0; i < 8 * count; i += kLanes<float>) {
      const Vec<float> radius = hn::Sqrt(splat(-2.0F) * rough::log(splat(1.0F) - load(firsts + i)));
      Vec<float> sine;
      Vec<float> cosine;
      sine_and_cosine(load(seconds + i), sine, cosine);
      store(hn::MulAdd(radius * cosine, splat(deviation), splat(mean)), firsts + i);
      store(hn::MulAdd(radius * sine, splat(deviation), splat(mean)), seconds + i);
    }
    for (int64_t i = 0; i < count; ++i) {
      std::memcpy(values + 16 * i, firsts + 8 * i, kHalf);
      std::memcpy(values + 16 * i + 8, seconds + 8 * i, kHalf);
    }
  }
}

}  // namespace at::native::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace at::native::simd {

HWY_EXPORT(transform_blocks);

void box_muller(float* values, int64_t blocks, float mean, float deviation) {
  HWY_DYNAMIC_DISPATCH(transform_blocks)(values, blocks, mean, deviation);
}

}  // namespace at::native::simd
#endif
