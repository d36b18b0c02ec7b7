/// \file
/// The elements of a tensor that some indices pick. See Note [Indices become offsets].
#pragma once

#include <ATen/core/TensorBody.h>
#include <ATen/native/stubs/Indexed.h>

namespace at::native {

/// Element `p` of the selection lies `offsets[p]` bytes past element `p` of `origin`.
struct IndexedView {
  /// Has the sizes of the selection, and stride 0 wherever indices decide the position.
  Tensor origin;
  /// Broadcasts to those sizes.
  Tensor offsets;

  /// Copies the selection into `result`, which has its sizes or is undefined, and returns that.
  Tensor read(const Tensor& result) const;
  /// Writes, adds or multiplies in `values`, which broadcast to its sizes.
  void write(const Tensor& values, Indexed access = Indexed::Write) const;
};

/// Checks `indices`, which point into dimension `dim` of `self`, and adds their part to `offsets`.
void add_offsets(const Tensor& offsets, const Tensor& self, int64_t dim, const Tensor& indices,
                 bool allows_negative, bool raises_index_error);

}  // namespace at::native
