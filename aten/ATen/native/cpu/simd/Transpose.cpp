// Transposes squares in registers, so that every load and every store is a whole vector.
#include <ATen/native/cpu/simd/Blocks.h>

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ATen/native/cpu/simd/Transpose.cpp"
#include <hwy/foreach_target.h>  // It includes this file again for each target.
// After foreach_target.h, as everything that is compiled for each target must be.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Think of an element's row and column as the digits of one binary number. Parting the even
// elements from the odd rotates those digits by one, so after log2(side) rounds the row and the
// column have changed places.
template <class T, int64_t kSide>
HWY_INLINE void transpose_square(char* out, int64_t out_stride, const char* in, int64_t in_stride) {
  constexpr hn::CappedTag<T, kSide> kTag;
  hn::Vec<decltype(kTag)> rows[kSide];
  hn::Vec<decltype(kTag)> parted[kSide];
#pragma GCC unroll 16
  for (int64_t i = 0; i < kSide; ++i) {
    rows[i] = hn::LoadU(kTag, reinterpret_cast<const T*>(in + i * in_stride));
  }
#pragma GCC unroll 4
  for (int64_t round = 1; round < kSide; round *= 2) {
#pragma GCC unroll 8
    for (int64_t i = 0; i < kSide / 2; ++i) {
      parted[i] = ConcatEven(kTag, rows[2 * i + 1], rows[2 * i]);
      parted[i + kSide / 2] = ConcatOdd(kTag, rows[2 * i + 1], rows[2 * i]);
    }
#pragma GCC unroll 16
    for (int64_t i = 0; i < kSide; ++i) rows[i] = parted[i];
  }
#pragma GCC unroll 16
  for (int64_t i = 0; i < kSide; ++i) {
    hn::StoreU(rows[i], kTag, reinterpret_cast<T*>(out + i * out_stride));
  }
}

// Uses the largest square that fits. The last in each direction overlaps the one before it.
template <class T, int64_t kSide = std::min<int64_t>(hn::MaxLanes(hn::ScalableTag<T>()), 16)>
void transpose(char* out, int64_t out_stride, const char* in, int64_t in_stride, int64_t rows,
               int64_t columns) {
  constexpr auto kBytes = static_cast<int64_t>(sizeof(T));
  if constexpr (kSide * kBytes >= 16) {
    if (rows < kSide || columns < kSide) {
      return transpose<T, kSide / 2>(out, out_stride, in, in_stride, rows, columns);
    }
    for (int64_t down = 0; down < rows; down += kSide) {
      const int64_t r = std::min(down, rows - kSide);
      for (int64_t across = 0; across < columns; across += kSide) {
        const int64_t c = std::min(across, columns - kSide);
        transpose_square<T, kSide>(out + c * out_stride + r * kBytes, out_stride,
                                   in + r * in_stride + c * kBytes, in_stride);
      }
    }
  } else if (rows < columns) {
    for (int64_t r = 0; r < rows; ++r, out += kBytes, in += in_stride) {
      for (int64_t c = 0; c < columns; ++c)
        std::memcpy(out + c * out_stride, in + c * kBytes, kBytes);
    }
  } else {
    for (int64_t c = 0; c < columns; ++c, out += out_stride, in += kBytes) {
      for (int64_t r = 0; r < rows; ++r) std::memcpy(out + r * kBytes, in + r * in_stride, kBytes);
    }
  }
}

}  // namespace

Transposer transposer_for(size_t element_bytes) {
  switch (element_bytes) {
    case 1: return transpose<uint8_t>;
    case 2: return transpose<uint16_t>;
    case 4: return transpose<float>;
    default: return transpose<double>;
  }
}

}  // namespace at::native::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace at::native::simd {

HWY_EXPORT(transposer_for);

Transposer transposer(size_t element_bytes) {
  return HWY_DYNAMIC_DISPATCH(transposer_for)(element_bytes);
}

}  // namespace at::native::simd
#endif
