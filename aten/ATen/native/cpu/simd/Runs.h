/// \file
/// Loops that only move bytes. They are picked at run time as Simd.h's are.
#pragma once

#include <cstdint>

namespace at::native::simd {

struct RunKernels {
  /// Copies between runs that are one and the same, or do not overlap.
  void (*copy)(char* out, const char* in, int64_t bytes);
  /// The same, but past the caches, which saves reading each line before it is overwritten.
  void (*stream)(char* out, const char* in, int64_t bytes);
  /// Must follow the last of those, before another thread may look.
  void (*end_streams)();
  /// Fills a run with an element of 1, 2, 4 or 8 bytes.
  void (*fill)(char* out, const char* element, int64_t element_bytes, int64_t bytes);
  /// Copies `count` such elements, going down from `last`, to a run that they do not overlap.
  void (*reverse)(char* out, const char* last, int64_t element_bytes, int64_t count);
  /// Copies `count` words of 4 bytes, and follows each with 4 bytes of zeros.
  void (*spread)(char* out, const char* in, int64_t count);
};

const RunKernels& run_kernels();

/// Whether a kernel that reads and writes this many bytes should stream its result. By the time
/// that anything reads it, the caches would have dropped it anyway.
bool outgrows_caches(int64_t bytes);

}  // namespace at::native::simd
