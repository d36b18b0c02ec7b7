/// \file
/// Turns a generator's raw bits into uniform and normal values, as PyTorch does on the CPU.
#pragma once

#include <ATen/core/Generator.h>

#include <mutex>

namespace at::impl {

/// Has a generator to itself for as long as it lives.
class RandomSource {
 public:
  /// Draws from `generator`, or from the default one.
  explicit RandomSource(const std::optional<Generator>& generator);

  uint32_t bits32() { return state_.engine_.next(); }
  uint64_t bits64() {
    const uint64_t high = bits32();
    return (high << 32) | bits32();
  }
  void fill_bits(uint32_t* out, size_t count) { state_.engine_.fill(out, count); }

  /// A double in [0, 1), from 53 of 64 bits.
  double uniform() { return static_cast<double>(bits64() & ((uint64_t{1} << 53) - 1)) * 0x1p-53; }
  /// A value of the standard normal distribution.
  double normal();

 private:
  CPUGeneratorImpl& state_;
  std::lock_guard<std::mutex> lock_;
};

}  // namespace at::impl
