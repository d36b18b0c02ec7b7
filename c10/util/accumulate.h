/// \file
/// The sum and the product of sizes, in 64 bits whatever their own type.
#pragma once

#include <cstdint>

namespace c10 {

/// The sum of the integers in a container.
template <class Integers>
int64_t sum_integers(const Integers& integers) {
  int64_t sum = 0;
  for (const auto integer : integers) sum += static_cast<int64_t>(integer);
  return sum;
}

/// Their product.
template <class Integers>
int64_t multiply_integers(const Integers& integers) {
  int64_t product = 1;
  for (const auto integer : integers) product *= static_cast<int64_t>(integer);
  return product;
}

}  // namespace c10
