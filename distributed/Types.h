/// \file
/// The options of the collectives, and the errors of the layer.
///
/// In PyTorch: torch/csrc/distributed/c10d/Types.hpp.
#pragma once

#include <c10/util/Exception.h>

#include <chrono>
#include <cstdint>

namespace c10 {

/// Something went wrong between processes.
class DistError : public Error {
 public:
  using Error::Error;
};
/// A collective failed, and its group can be used no more.
class DistBackendError : public DistError {
 public:
  using DistError::DistError;
};
/// A store did not have a key in time, or cannot be read.
class DistStoreError : public DistError {
 public:
  using DistError::DistError;
};
/// A store's server cannot be started or reached.
class DistNetworkError : public DistError {
 public:
  using DistError::DistError;
};

}  // namespace c10

/// Stores and process groups. docs/distributed.md describes them.
namespace c10d {

/// Stands for the group's own timeout.
inline constexpr std::chrono::milliseconds kUnsetTimeout{-1};
/// Stands for no limit on a wait.
inline constexpr std::chrono::milliseconds kNoTimeout{0};

/// How the ranks' elements are combined.
struct ReduceOp {
  /// The ways, with PyTorch's numbers.
  enum RedOpType : uint8_t { SUM, AVG, PRODUCT, MIN, MAX, BAND, BOR, BXOR };

  /// Combines by `op`.
  constexpr ReduceOp(RedOpType op = SUM) : op_(op) {}
  /// Lets it be compared and switched on.
  constexpr operator RedOpType() const { return op_; }

  RedOpType op_;  ///< Which way.
};

/// What every collective may be told.
struct CollectiveOptions {
  std::chrono::milliseconds timeout = kUnsetTimeout;  ///< How long the other ranks may take.
};
/// The options of a collective that combines elements.
struct AllreduceOptions : CollectiveOptions {
  ReduceOp reduceOp;  ///< How.
};
/// The options of a collective in which one rank is special.
struct BroadcastOptions : CollectiveOptions {
  int64_t rootRank = 0;  ///< Which, by its place in the group.
};
/// The options of a collective that combines elements for one rank.
struct ReduceOptions : AllreduceOptions {
  int64_t rootRank = 0;  ///< Who gets the result.
};

/// The options of Backend::allreduce_coalesced().
using AllreduceCoalescedOptions = AllreduceOptions;
/// The options of Backend::reduce_scatter().
using ReduceScatterOptions = AllreduceOptions;
/// The options of Backend::gather().
using GatherOptions = BroadcastOptions;
/// The options of Backend::scatter().
using ScatterOptions = BroadcastOptions;
/// The options of Backend::allgather().
using AllgatherOptions = CollectiveOptions;
/// The options of Backend::alltoall().
using AllToAllOptions = CollectiveOptions;
/// The options of Backend::barrier().
using BarrierOptions = CollectiveOptions;

}  // namespace c10d
