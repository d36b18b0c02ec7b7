/// \file
/// The stubs behind every operator that goes by indices.
///
/// Note [Indices become offsets]
/// `index`, `gather`, `scatter` and their kin differ only in how indices line up with the result.
/// Each first turns its indices into a tensor of byte offsets, which is where they are checked, so
/// a bad one is found before anything is written. One kernel then moves the elements.
#pragma once

#include <ATen/LoopPlan.h>
#include <ATen/native/stubs/DispatchStub.h>

namespace at::native {

/// The dimension that some indices point into.
struct IndexedDim {
  int64_t dim;
  int64_t size;
  int64_t byte_stride;
  bool allows_negative;     ///< Whether an index may count from the end.
  bool raises_index_error;  ///< Whether a bad one is an IndexError, and not a plain Error.
};

/// Operands: offsets, indices. Checks each index, and adds its part to the offset.
inline constinit DispatchStub<const impl::LoopPlan&, IndexedDim> add_offsets_stub("index offsets");

enum class Indexed : uint8_t { Read, Write, Accumulate, Multiply, Maximum, Minimum };

inline const char* name_of(Indexed access) {
  static constexpr const char* kNames[] = {"Read",     "Write",   "Accumulate",
                                           "Multiply", "Maximum", "Minimum"};
  return kNames[static_cast<size_t>(access)];
}

/// Operands: destination, source, offsets. The offsets move the source for Read, and otherwise the
/// destination. Where writes meet, the last wins. Maximum and Minimum take Float, Double or Long.
inline constinit DispatchStub<Indexed, const impl::LoopPlan&> indexed_stub("indexed");

/// Writes the coordinates of each true element of a contiguous mask with these sizes. Given
/// their count, it puts all those of one dimension together.
inline constinit DispatchStub<int64_t*, int64_t, const bool*, const DimVector&> nonzero_stub(
    "nonzero");

}  // namespace at::native
