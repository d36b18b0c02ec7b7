/// \file
/// Reads and checks the indices of one element of a selection, within the kernel that moves it.
///
/// In PyTorch: `gpu_index_kernel`, in ATen/native/cuda/IndexKernel.cu.
#pragma once

#include <ATen/native/stubs/Direct.h>

#include <ATen/native/cuda/Fault.cuh>
#include <ATen/native/cuda/Indexer.cuh>

namespace at::native::cuda {

/// It is made on the host, from the arguments of indexed_stub.
struct Picker {
  Picker(const impl::LoopPlan& plan, const std::vector<PickedDim>& picked);

  // [offsets]
  /// The bytes that the indices `at` bytes into their arrays stand for; -1 if one is bad.
  __device__ int64_t offset(int64_t at) const {
    int64_t sum = 0;
#pragma unroll 1
    for (int k = 0; k < count; ++k) {
      const PickedDim& target = dims[k];
      const char* address = indices + target.distance + at;
      const int64_t index = is_long ? *reinterpret_cast<const int64_t*>(address)
                                    : *reinterpret_cast<const int32_t*>(address);
      if (index < (target.allows_negative ? -target.size : 0) || index >= target.size) {
        fault.report(index, target.dim, target.size);
        return -1;
      }
      sum += (index < 0 ? index + target.size : index) * target.byte_stride;
    }
    return sum;
  }
  // [offsets]

  const char* indices;
  bool is_long;
  int count;
  PickedDim dims[kMostDims] = {};
  int64_t stride_bits = 0;  ///< Those of all the dimensions together.
  int64_t farthest = 0;     ///< The largest offset.
  FaultReporter fault;
};

/// Queues what indexed_stub says, for any access but Read, with no atomics. The plan is not empty.
/// See Note [Scatters round once].
void scatter_in_groups(Indexed access, impl::LoopPlan plan, const Picker& picker,
                       const IndexedOptions& options);

}  // namespace at::native::cuda
