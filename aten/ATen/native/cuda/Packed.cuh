/// \file
/// Neighbouring elements that a thread moves 16 bytes at a time, and holds as they were stored.
///
/// The host looks at the addresses and the sizes, and picks a kernel that is compiled for whole
/// packs or one that is compiled for single elements. So neither has a branch for a ragged end.
///
/// In PyTorch: `aligned_vector`, in ATen/native/cuda/MemoryAccess.cuh.
#pragma once

#include <ATen/native/cuda/Elements.cuh>
#include <bit>
#include <cstring>

namespace at::native::cuda {

/// How many elements of `S` make a whole pack.
template <class S>
inline constexpr int kLanesOf = sizeof(uint4) / sizeof(S);

/// A number for each element of a pack. Loops over it are unrolled, so it lives in registers.
template <class T, int kCount>
struct Lanes {
  __device__ T& operator[](int lane) { return at[lane]; }
  __device__ const T& operator[](int lane) const { return at[lane]; }

  T at[kCount];
};

/// `kCount` elements: one, or whole packs. An index counts in steps of `kCount` elements.
template <class S, int kCount>
struct Packed {
  /// Narrow elements share a register until they are used.
  using Word = std::conditional_t<(kCount > 1 && sizeof(S) < 4), uint32_t, S>;
  static constexpr int kInAWord = std::is_same_v<Word, S> ? 1 : kLanesOf<S> / 4;
  static constexpr int kPacks = kCount / kLanesOf<S>;
  static_assert(kCount == 1 || kCount % kLanesOf<S> == 0);

  __device__ static Packed load(const void* array, int64_t index) {
    Packed loaded;
    if constexpr (kCount == 1) {
      loaded.words[0] = static_cast<const S*>(array)[index];
    } else {
      // A uint4 is aligned to its 16 bytes, which makes this one instruction for each pack.
      uint4 packs[kPacks];
      for (int k = 0; k < kPacks; ++k)
        packs[k] = static_cast<const uint4*>(array)[index * kPacks + k];
      memcpy(loaded.words, packs, sizeof packs);
    }
    return loaded;
  }

  /// Rounds `values` and writes them.
  template <class T>
  __device__ static void store(void* array, int64_t index, const Lanes<T, kCount>& values) {
    if constexpr (kCount == 1) {
      static_cast<S*>(array)[index] = cast<S>(values[0]);
    } else {
      S rounded[kCount];
#pragma unroll
      for (int lane = 0; lane < kCount; ++lane) rounded[lane] = cast<S>(values[lane]);
      uint4 packs[kPacks];
      memcpy(packs, rounded, sizeof packs);
      for (int k = 0; k < kPacks; ++k) static_cast<uint4*>(array)[index * kPacks + k] = packs[k];
    }
  }

  __device__ S stored(int lane) const {
    if constexpr (kInAWord == 1) {
      return words[lane];
    } else {
      using Bits = std::conditional_t<sizeof(S) == 1, uint8_t, uint16_t>;
      return std::bit_cast<S>(
          static_cast<Bits>(words[lane / kInAWord] >> (lane % kInAWord * 8 * sizeof(S))));
    }
  }
  __device__ Computed<S> operator[](int lane) const { return cast<Computed<S>>(stored(lane)); }

  Word words[kCount / kInAWord];
};

/// Whether each of `arrays` starts on a pack, and `run` elements of `dtype` are whole packs.
inline bool has_whole_packs(ScalarType dtype, int64_t run,
                            std::initializer_list<const void*> arrays) {
  uintptr_t bits = static_cast<uintptr_t>(run) * elementSize(dtype);
  for (const void* array : arrays) bits |= reinterpret_cast<uintptr_t>(array);
  return bits % sizeof(uint4) == 0;
}

/// Calls `visitor` with the real type of `dtype`, and how many of its elements to take at a time.
/// Doubles are wide enough alone.
template <class Visitor>
void visit_packed(ScalarType dtype, bool takes_packs, const Visitor& visitor) {
  visit_among<float, double, Half, BFloat16>(dtype, [&]<class S>() {
    if constexpr (sizeof(S) < sizeof(double)) {
      if (takes_packs) return visitor.template operator()<S, kLanesOf<S>>();
    }
    visitor.template operator()<S, 1>();
  });
}

}  // namespace at::native::cuda
