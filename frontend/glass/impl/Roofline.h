/// \file
/// How fast this machine can compute, and how fast it can move memory.
///
/// A kernel can be no quicker than its FLOPs at the first rate, or its bytes at the second. Both
/// are measured with the library's own kernels, a large matrix product and a large in-place sum,
/// once in a process for each device, dtype and number of threads. No trace sees that work.
#pragma once

#include <glass/impl/Tape.h>

namespace glass::impl {

struct Roofs {
  double flops;      ///< In a second.
  double bandwidth;  ///< Bytes in a second.
};

/// For a device and a dtype as a trace spells them. Integers get the roofs of Float. Nothing if
/// they are not known, and cannot or may not be measured.
std::optional<Roofs> roofs_of(const std::string& device, const std::string& dtype,
                              Measuring measuring);

/// The object `machine` of a trace's file, for the roofs that are known; null if none is.
Value known_roofs();

}  // namespace glass::impl
