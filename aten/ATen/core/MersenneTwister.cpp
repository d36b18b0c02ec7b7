#include <ATen/core/MersenneTwister.h>

#include <algorithm>

namespace at::impl {
namespace {

uint32_t temper(uint32_t word) {
  word ^= word >> 11;
  word ^= (word << 7) & 0x9D2C5680;
  word ^= (word << 15) & 0xEFC60000;
  return word ^ (word >> 18);
}

uint32_t mix(uint32_t word, uint32_t following, uint32_t distant) {
  const uint32_t joined = (word & 0x80000000) | (following & 0x7FFFFFFF);
  return distant ^ (joined >> 1) ^ (-(joined & 1) & 0x9908B0DF);
}

}  // namespace

MersenneTwister::MersenneTwister(uint32_t seed) {
  words[0] = seed;
  for (uint32_t i = 1; i < kWords; ++i) {
    words[i] = 1812433253U * (words[i - 1] ^ (words[i - 1] >> 30)) + i;
  }
}

// The ring is walked in three runs with no wrapping index, so that the loops vectorise.
void MersenneTwister::twist() {
  constexpr size_t kAhead = 397;
  constexpr size_t kBehind = kWords - kAhead;

  for (size_t i = 0; i < kBehind; ++i) words[i] = mix(words[i], words[i + 1], words[i + kAhead]);

  for (size_t i = kBehind; i < kWords - 1; ++i) {
    words[i] = mix(words[i], words[i + 1], words[i - kBehind]);
  }
  words[kWords - 1] = mix(words[kWords - 1], words[0], words[kAhead - 1]);
  used = 0;
}

uint32_t MersenneTwister::next() {
  if (used == kWords) twist();
  return temper(words[used++]);
}

void MersenneTwister::fill(uint32_t* out, size_t count) {
  while (count > 0) {
    if (used == kWords) twist();
    const size_t run = std::min(count, kWords - used);
    const uint32_t* source = words + used;
#pragma omp simd
    for (size_t i = 0; i < run; ++i) out[i] = temper(source[i]);
    used += run;
    out += run;
    count -= run;
  }
}

}  // namespace at::impl
