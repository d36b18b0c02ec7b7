/// \file
/// A collective that has been started, and may not have finished.
///
/// On a device, a collective runs after whatever the current stream had queued when it was started,
/// and beside what is queued later. wait() orders the waiter's current stream after it. The tensors
/// are kept alive until it ends, whether or not anybody waits.
///
/// Any thread may call any member. In PyTorch: torch/csrc/distributed/c10d/Work.hpp.
#pragma once

#include <ATen/core/TensorBody.h>
#include <distributed/Types.h>

#include <exception>
#include <functional>
#include <vector>

namespace c10d {

/// The handle that a collective returns.
class Work : public c10::intrusive_ptr_target {
 public:
  /// Makes the results safe to use on the current stream, or throws the collective's error. Gloo
  /// blocks the caller until it has finished. NCCL does so only for a barrier or if `timeout` is
  /// given, and otherwise until it is queued. Returns true; running out of `timeout` throws, and
  /// leaves the collective running.
  virtual bool wait(std::chrono::milliseconds timeout = kNoTimeout) = 0;
  /// Whether it has finished or failed.
  virtual bool isCompleted() = 0;
  /// Its error, if it has failed.
  virtual std::exception_ptr exception() const = 0;
  /// Its outputs, or if it has none, its inputs.
  virtual std::vector<at::Tensor> result() = 0;
  /// The rank, in the group, that a finished receive heard from.
  virtual int sourceRank() const = 0;
  /// Calls `callback` as soon as wait() would not block: now, or later on a thread of the group's.
  /// On a device, the current stream is then one that is ordered after the collective, and that the
  /// program's own stream does not wait for. `callback` must not throw. Futures are built on this.
  virtual void addCallback(std::function<void()> callback) = 0;

  /// Whether it has not failed.
  bool isSuccess() const { return exception() == nullptr; }
};

}  // namespace c10d
