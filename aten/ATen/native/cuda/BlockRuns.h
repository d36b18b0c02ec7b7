/// \file
/// Shares the blocks of one launch among many tensors.
///
/// A launch costs microseconds however little it does, and a model has hundreds of small tensors.
/// The table of them travels by value, among the kernel's arguments. So nothing is copied to the
/// device first, and a CUDA graph holds the table with the launch. NVRTC reads this file too.
///
/// In PyTorch: ATen/native/cuda/MultiTensorApply.cuh.
#pragma once

#include <c10/macros/Macros.h>

#include <cstdint>

namespace at::native::cuda {

/// Each tensor has a run of consecutive blocks, which may be empty.
struct BlockRuns {
  /// A kernel's arguments may take 4 KiB, which leaves 80 bytes for each of so many tensors.
  static constexpr int kMost = 48;

  /// Adds a run, and returns its place.
  int add(int64_t blocks) {
    firsts[length + 1] = firsts[length] + static_cast<uint32_t>(blocks);
    return length++;
  }

  /// The run that has `block`, by binary search. All threads of a block read the same entries.
  C10_HOST_DEVICE int owner_of(uint32_t block) const {
    int owner = 0;
    for (int step = 32; step > 0; step /= 2) {
      if (owner + step < length && firsts[owner + step] <= block) owner += step;
    }
    return owner;
  }

  C10_HOST_DEVICE uint32_t blocks() const { return firsts[length]; }

  int length = 0;
  uint32_t firsts[kMost + 1] = {};
};

}  // namespace at::native::cuda
