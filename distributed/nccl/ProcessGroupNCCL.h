/// \file
/// A process group over NCCL, which runs collectives as kernels on a GPU's stream.
///
/// NCCL hangs or gives garbage if ranks disagree about a call. So a group's thread first meets its
/// peers over Gloo, under the call's signature, and only then queues the kernel. That holds up the
/// host until every rank's host has made the call, and does not wait for any GPU. It also means
/// that a CUDA graph cannot capture a collective.
///
/// It has never run on a GPU. In PyTorch: torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp.
#pragma once

#include <distributed/Group.h>

namespace c10d {

/// See Backend for what it does. All of a rank's tensors must be on one GPU.
class ProcessGroupNCCL final : public impl::Group {
 public:
  /// How it starts.
  struct Options : Backend::Options {
    /// Makes some, with a timeout of ten minutes.
    static c10::intrusive_ptr<Options> create();
  };

  /// Blocks until every rank has joined. No other group may have used these keys of `store`.
  ProcessGroupNCCL(c10::intrusive_ptr<Store> store, int rank, int size,
                   const c10::intrusive_ptr<Options>& options = Options::create());
};

}  // namespace c10d
