/// \file
/// The elements of a tensor that some indices pick. See Note [Indices become offsets].
///
/// An operator's meta function makes the checks here, and its impl makes a view and reads or writes
/// through it. The kernels are in cpu/IndexedKernel.cpp, cpu/ScatterKernel.cpp and cuda/Indexed.cu.
#pragma once

#include <ATen/core/TensorBody.h>
#include <ATen/native/stubs/Indexed.h>

namespace at::native {

/// Where some indices point.
class Places {
 public:
  /// For indices that broadcast to `sizes`.
  explicit Places(IntArrayRef sizes) : sizes_(sizes) {}

  /// Adds `indices`, which point into dimension `dim` of `self`.
  void add(const Tensor& self, int64_t dim, const Tensor& indices, bool allows_negative,
           bool raises_index_error);
  /// Puts dimensions of size 1 after the others. No more indices may be added then.
  void append_dims(int64_t count);

  /// Checks the indices, which are on `device`, and moves nothing.
  void check(Device device) const;
  /// Launches the kernel, and returns `to`, or the tensor that was made if that is undefined.
  Tensor move(Indexed access, const Tensor& to, const Tensor& from,
              const IndexedOptions& options) const;

 private:
  Tensor move_extended(Indexed access, Tensor to, Tensor from, IndexedOptions options) const;

  DimVector sizes_;
  std::vector<Tensor> indices_;
  std::vector<PickedDim> dims_;
};

/// Element `p` of the selection lies as far past element `p` of `origin` as its place says.
struct IndexedView {
  /// Has the sizes of the selection, and stride 0 wherever indices decide the position.
  Tensor origin;
  /// They broadcast to those sizes.
  Places places;

  /// Copies the selection into `result`, which has its sizes or is undefined, and returns that.
  Tensor read(const Tensor& result) const;
  /// Writes or combines in `values`, which broadcast to its sizes.
  void write(const Tensor& values, Indexed access = Indexed::Write,
             IndexedOptions options = {}) const;
};

/// \name A vector of indices picks whole slices along `dim`, as in `index_select`
/// @{
/// Checks `index`, and gives the sizes of the selection, which has at least one dimension.
DimVector check_slice_index(const Tensor& self, int64_t dim, const Tensor& index);
IndexedView select_slices(const Tensor& self, int64_t dim, const Tensor& index,
                          bool allows_negative = false);
/// @}

/// \name Each element of the selection has its own index along `dim`, as in `gather`
/// @{
void check_element_index(const Tensor& self, int64_t dim, const Tensor& index);
IndexedView select_elements(const Tensor& self, int64_t dim, const Tensor& index);
/// @}

/// Throws if `index` is larger than `tensor`, which is called `name`, except along `free_dim`.
void check_covers(const Tensor& tensor, const Tensor& index, int64_t free_dim, const char* name);

/// Throws unless `index` is of Long, as some operators demand.
void check_long_index(const Tensor& index);

/// `tensor`, or a view of a 0-dim one as a vector.
Tensor at_least_vector(const Tensor& tensor);

}  // namespace at::native
