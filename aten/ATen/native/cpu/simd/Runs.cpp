#include <ATen/Parallel.h>
#include <ATen/native/cpu/Caches.h>
#include <ATen/native/cpu/simd/Runs.h>
#include <hwy/cache_control.h>

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ATen/native/cpu/simd/Runs.cpp"
#include <hwy/foreach_target.h>  // It includes this file again for each target.
// After foreach_target.h, as everything that is compiled for each target must be.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<uint8_t> kBytes;
constexpr auto kWidth = static_cast<int64_t>(hn::MaxLanes(kBytes));
constexpr bool kHasVectors = kWidth >= 16;

HWY_INLINE auto load_bytes(const char* in) {
  return hn::LoadU(kBytes, reinterpret_cast<const uint8_t*>(in));
}
HWY_INLINE void store_bytes(hn::Vec<decltype(kBytes)> vector, char* out) {
  hn::StoreU(vector, kBytes, reinterpret_cast<uint8_t*>(out));
}

// The C library's copy chooses its method by the length, and cannot know that a run is one of many.
void copy(char* out, const char* in, int64_t bytes) {
  if (!kHasVectors || bytes < kWidth) {
    std::memmove(out, in, static_cast<size_t>(bytes));
    return;
  }
  for (int64_t i = 0; i < bytes; i += kWidth) {
    const int64_t at = std::min(i, bytes - kWidth);  // The last vector overlaps the one before.
    store_bytes(load_bytes(in + at), out + at);
  }
}

// Only whole lines of the cache can go past it.
void stream(char* out, const char* in, int64_t bytes) {
  constexpr int64_t kLine = 64;
  const auto head = static_cast<int64_t>(-reinterpret_cast<uintptr_t>(out) % kLine);
  if (!kHasVectors || bytes < head + kLine) return copy(out, in, bytes);
  const int64_t end = bytes - (bytes - head) % kLine;
  if (head > 0) copy(out, in, head);
  for (int64_t i = head; i < end; i += kWidth) {
    hn::Stream(load_bytes(in + i), kBytes, reinterpret_cast<uint8_t*>(out + i));
  }
  if (end < bytes) copy(out + end, in + end, bytes - end);
}

void end_streams() { hwy::FlushStream(); }

void fill(char* out, const char* element, int64_t element_bytes, int64_t bytes) {
  const auto repeated = [&]<class Word>(Word word) {
    std::memcpy(&word, element, sizeof word);
    return word * (UINT64_MAX / static_cast<Word>(UINT64_MAX));
  };
  const uint64_t pattern = element_bytes == 4   ? repeated(uint32_t{})
                           : element_bytes == 8 ? repeated(uint64_t{})
                           : element_bytes == 2 ? repeated(uint16_t{})
                                                : repeated(uint8_t{});
  // The C library can fill long runs with one byte without reading the lines first.
  if (bytes >= 4096 && pattern == repeated(uint8_t{})) {
    std::memset(out, *element, static_cast<size_t>(bytes));
    return;
  }
#if HWY_TARGET != HWY_SCALAR
  if (bytes >= kWidth) {
    const auto vector = hn::BitCast(kBytes, hn::Set(hn::ScalableTag<uint64_t>(), pattern));
    for (int64_t i = 0; i + kWidth < bytes; i += kWidth) store_bytes(vector, out + i);
    return store_bytes(vector, out + bytes - kWidth);
  }
#endif
  int64_t i = 0;
  for (; i + 8 <= bytes; i += 8) std::memcpy(out + i, &pattern, 8);
  if (i < bytes) std::memcpy(out + i, &pattern, static_cast<size_t>(bytes - i));
}

// The compiler vectorises this with a shuffle.
template <class Word>
void reverse_words(char* HWY_RESTRICT out, const char* HWY_RESTRICT last, int64_t count) {
  constexpr auto kSize = static_cast<int64_t>(sizeof(Word));
  for (int64_t i = 0; i < count; ++i) {
    Word word;
    std::memcpy(&word, last - i * kSize, kSize);
    std::memcpy(out + i * kSize, &word, kSize);
  }
}

void reverse(char* out, const char* last, int64_t element_bytes, int64_t count) {
  (element_bytes == 4   ? reverse_words<uint32_t>
   : element_bytes == 8 ? reverse_words<uint64_t>
   : element_bytes == 2 ? reverse_words<uint16_t>
                        : reverse_words<uint8_t>)(out, last, count);
}

void spread(char* HWY_RESTRICT out, const char* HWY_RESTRICT in, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    uint32_t word;
    std::memcpy(&word, in + 4 * i, 4);
    const uint64_t wide = word;
    std::memcpy(out + 8 * i, &wide, 8);
  }
}

constexpr RunKernels kRunKernels = {copy, stream, end_streams, fill, reverse, spread};

}  // namespace

const RunKernels* runs() { return &kRunKernels; }

}  // namespace at::native::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace at::native::simd {

HWY_EXPORT(runs);

const RunKernels& run_kernels() { return *HWY_DYNAMIC_DISPATCH(runs)(); }

bool outgrows_caches(int64_t bytes) {
  // A large shared cache is seldom all ours. But several threads may sit under more than one.
  const int64_t cache = std::min(cpu::cache_bytes(3), int64_t{32} << 20);
  return bytes >= 2 * cache || (bytes >= cache && get_num_threads() == 1);
}

}  // namespace at::native::simd
#endif
