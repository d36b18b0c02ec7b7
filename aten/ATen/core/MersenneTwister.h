/// \file
/// The MT19937 generator of Matsumoto and Nishimura, which PyTorch's CPU draws come from.
///
/// `std::mt19937` gives the same numbers, but hides the state that a checkpoint must save, and
/// hands out one number a call where a large tensor wants them by the block.
#pragma once

#include <cstddef>
#include <cstdint>

namespace at::impl {

struct MersenneTwister {
  static constexpr size_t kWords = 624;

  explicit MersenneTwister(uint32_t seed);

  uint32_t next();
  /// The same as `count` calls of next().
  void fill(uint32_t* out, size_t count);

  uint32_t words[kWords];
  size_t used = kWords;  ///< How many of the words have been handed out.

 private:
  void twist();
};

}  // namespace at::impl
