/// \file
/// Random bits as a pure function of a counter and a key.
///
/// The CPU's generator steps from one state to the next, which thousands of threads cannot share.
/// Here a thread scrambles its own number and its position, so no thread waits for
/// another. This is Philox4x32-10, from "Parallel Random Numbers: As Easy as 1, 2, 3" by Salmon,
/// Moraes, Dror and Shaw, which cuRAND offers too.
#pragma once

#include <c10/macros/Macros.h>

#include <cstdint>

namespace at::native::cuda {

struct FourWords {
  uint32_t at[4];
};

C10_HOST_DEVICE inline FourWords philox(FourWords counter, uint64_t key) {
  auto key_low = static_cast<uint32_t>(key);
  auto key_high = static_cast<uint32_t>(key >> 32);
  for (int round = 0; round < 10; ++round) {
    const uint64_t p = uint64_t{0xD2511F53} * counter.at[0];
    const uint64_t q = uint64_t{0xCD9E8D57} * counter.at[2];
    counter = {{static_cast<uint32_t>(q >> 32) ^ counter.at[1] ^ key_low, static_cast<uint32_t>(q),
                static_cast<uint32_t>(p >> 32) ^ counter.at[3] ^ key_high,
                static_cast<uint32_t>(p)}};
    key_low += 0x9E3779B9;
    key_high += 0xBB67AE85;
  }
  return counter;
}

}  // namespace at::native::cuda
