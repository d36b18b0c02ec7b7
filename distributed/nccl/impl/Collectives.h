/// \file
/// Each collective as calls of NCCL's, which queue it on a stream.
#pragma once

#include <c10/core/Stream.h>
#include <distributed/impl/Roster.h>
#include <distributed/nccl/impl/Api.h>

namespace c10d::impl::nccl {

/// Throws unless NCCL can reduce `dtype` by `op`.
void check_reduction(c10::ScalarType dtype, ReduceOp op);

/// Queues `collective` on `stream`, which must be current. For a send or a receive, `comm` has the
/// sender as rank 0 and the receiver as rank 1.
void queue(const Collective& collective, const Roster& roster, Comm comm, c10::Stream stream);

}  // namespace c10d::impl::nccl
