/// \file
/// What a call must compute and move, going by the sizes of its tensors.
///
/// In PyTorch: `computeFlops`, torch/csrc/profiler/util.cpp, and torch/utils/flop_counter.py.
#pragma once

#include <glass/Event.h>

namespace glass::impl {

struct Cost {
  int64_t flops = 0;
  int64_t traffic = 0;  ///< In bytes.
};

/// For a primitive `op` that has returned.
Cost cost_of(const Event& op);

/// The bytes of a TENSOR's distinct elements: a broadcast dimension counts once.
int64_t bytes_of(const Value& tensor);

}  // namespace glass::impl
