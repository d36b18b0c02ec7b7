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

void transform_blocks(float* values, int64_t blocks, float mean, float deviation) {
  constexpr int64_t kStep = std::min<int64_t>(kLanes<float>, 8);
  constexpr Tag<float> kTag;
  for (float* block = values; block < values + 16 * blocks; block += 16) {
    for (float* pair = block; pair < block + 8; pair += kStep) {
      constexpr bool kFills = kStep == kLanes<float>;
      const Vec<float> u = kFills ? hn::LoadU(kTag, pair) : load_some(pair, kStep, 0.0F);
      const Vec<float> v = kFills ? hn::LoadU(kTag, pair + 8) : load_some(pair + 8, kStep, 0.0F);
      const Vec<float> radius = hn::Sqrt(splat(-2.0F) * library::log(splat(1.0F) - u));
      const Vec<float> angle = splat(2 * std::numbers::pi_v<float>) * v;
      store_some(hn::MulAdd(radius * library::cos(angle), splat(deviation), splat(mean)), pair,
                 kStep);
      store_some(hn::MulAdd(radius * library::sin(angle), splat(deviation), splat(mean)), pair + 8,
                 kStep);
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
