/// \file
/// The stubs behind every operator that goes by indices.
///
/// Note [Indices become offsets]
/// `index`, `gather`, `scatter` and their kin differ only in how indices line up with the result.
/// Each lines them up as one more operand of a loop, and one kernel does the rest: it checks each
/// index, multiplies it by the stride of its dimension, and moves the element at that offset. The
/// CPU checks all the indices of a write first, so a bad one leaves the tensor as it was. A new
/// result is spared that pass.
///
/// Note [Scatters round once]
/// A BFloat16 has 8 significant bits, so 256 + 1 is 256, and a sum that is stored after each term
/// stops growing there. A kernel therefore groups the updates by their destination, folds each
/// group in a Float, and stores it once. Its memory grows with the updates and not with the tensor
/// that they go into. The same grouping gives a mean its count, and a GPU a fixed order. Where the
/// tensor is not much larger than the updates, the CPU keeps a Float for each element instead, and
/// where each row of updates has a line of its own, a Float for each element of that line.
#pragma once

#include <ATen/LoopPlan.h>
#include <ATen/native/functors/Scatter.h>
#include <ATen/native/stubs/DispatchStub.h>

#include <vector>

namespace at::native {

/// The dimension that some indices point into.
struct IndexedDim {
  int64_t dim;
  int64_t size;
  int64_t byte_stride;
  bool allows_negative;     ///< Whether an index may count from the end.
  bool raises_index_error;  ///< Whether a bad one is an IndexError, and not a plain Error.
};

/// One of several arrays of indices, which have the same dtype and strides.
struct PickedDim : IndexedDim {
  int64_t distance;  ///< The bytes from the first array to this one.
};

inline const char* name_of(Indexed access) {
  static constexpr const char* kNames[] = {"Read", "Write",   "Accumulate", "Multiply",
                                           "Mean", "Maximum", "Minimum"};
  return kNames[static_cast<size_t>(access)];
}

struct IndexedOptions {
  /// `alpha`, as the type that elements of `T` are combined in.
  template <class T>
  functors::Combined<T> alpha_for() const {
    using Wide = functors::Combined<T>;
    if constexpr (std::is_same_v<T, bool>) return alpha.toBool();
    return alpha.to_unchecked<Wide>();
  }

  Scalar alpha = 1;         ///< What Accumulate multiplies each value by.
  bool counts_self = true;  ///< Whether Mean counts what was there, which it adds in any case.
  bool is_ordered = false;  ///< Whether writes that meet must land in order, as the CPU's do.
  bool is_fresh = false;    ///< Whether nobody will see the destination if an index is bad.
};

/// Operands: destination, source, and the first array of indices, of Long or Int. The indices move
/// the source for Read, and otherwise the destination. Where writes meet, the last wins. See
/// Note [Scatters round once].
inline constinit DispatchStub<Indexed, const impl::LoopPlan&, const std::vector<PickedDim>&,
                              const IndexedOptions&>
    indexed_stub("indexed");

/// Writes the coordinates of each true element of a contiguous mask with these sizes. Given
/// their count, it puts all those of one dimension together.
inline constinit DispatchStub<int64_t*, int64_t, const bool*, const DimVector&> nonzero_stub(
    "nonzero");

}  // namespace at::native
