/// \file
/// One rank's part in a collective, as a value. Backend's functions fill one in.
///
/// A list of tensors stands for its elements one after another, so gathering into a list and into
/// one long tensor are the same collective. With `n` ranks:
///
/// | kind | inputs | outputs |
/// |---|---|---|
/// | AllReduce, Reduce, Broadcast | any tensors of one dtype, which are overwritten | none |
/// | AllGather, Gather | one tensor | `n` tensors, or one as large; for Gather, only on the root |
/// | Scatter, ReduceScatter | `n` tensors, or one as large; for Scatter, only on the root | one |
/// | AllToAll | `n` tensors, or one with `input_splits` | likewise |
/// | Send, Receive | one tensor | none |
#pragma once

#include <ATen/core/TensorBody.h>
#include <distributed/Types.h>

#include <string>
#include <vector>

namespace c10d::impl {

enum class Kind : uint8_t {
  AllReduce,
  Reduce,
  Broadcast,
  AllGather,
  Gather,
  Scatter,
  ReduceScatter,
  AllToAll,
  Barrier,
  Send,
  Receive,
};

/// As the peer of a Receive.
inline constexpr int64_t kAnyRank = -1;

struct Collective {
  Kind kind = Kind::Barrier;
  std::vector<at::Tensor> inputs = {};
  std::vector<at::Tensor> outputs = {};
  std::chrono::milliseconds timeout = kUnsetTimeout;
  ReduceOp op = {};
  int64_t root = 0;  ///< Or the peer of a Send or a Receive.
  int64_t tag = 0;   ///< Of a Send or a Receive.
  /// How many rows go to each rank, and come from it. Empty means equal shares.
  std::vector<int64_t> input_splits = {};
  std::vector<int64_t> output_splits = {};
  /// What it is for, such as "bucket 2". Traces and errors show it. Ranks need not agree on it.
  std::string label = {};
};

}  // namespace c10d::impl
