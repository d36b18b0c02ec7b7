/// \file
/// Checks and small conversions that many operators share.
#pragma once

#include <ATen/core/TensorBody.h>
#include <ATen/native/Domain.h>

#include <functional>

namespace at::native {

using Inputs = std::initializer_list<std::reference_wrapper<const Tensor>>;

/// The dtype that `inputs` promote to.
ScalarType common_dtype(Inputs inputs);

/// Whether an optional tensor is there. An undefined one counts as left out.
inline bool is_given(const std::optional<Tensor>& tensor) { return tensor && tensor->defined(); }

/// Throws unless `other`, which is called `name`, is on the device of `self`.
inline void check_same_device(const Tensor& self, const Tensor& other, const char* name) {
  TORCH_CHECK(self.device() == other.device(), "`", name, "` is on ", other.device(),
              ", but it is needed on ", self.device(), "; move it with to()");
}

/// Throws unless `other`, which is called `name`, has the dtype and device of `self`.
inline void check_alike(const Tensor& self, const Tensor& other, const char* name) {
  check_same_device(self, other, name);
  TORCH_CHECK(self.scalar_type() == other.scalar_type(), "`", name, "` is ", other.scalar_type(),
              ", but ", self.scalar_type(), " is needed; convert it with to()");
}

/// Throws unless `tensor`, which is called `name`, has `rank` dimensions.
inline void check_rank(const Tensor& tensor, int64_t rank, const char* name) {
  TORCH_CHECK(tensor.dim() == rank, "`", name, "` should have ", rank, " dimension",
              rank == 1 ? "" : "s", ", but its sizes are ", tensor.sizes());
}

/// Throws on Meta, for the operators whose result's size depends on the elements of `tensor`.
inline void check_has_elements(const Tensor& tensor) {
  TORCH_CHECK_NOT_IMPLEMENTED(
      !tensor.is_meta(),
      "the result's size depends on the elements, and a tensor on meta has none");
}

/// The size of a dimension that has been wrapped. A 0-dim tensor counts as having one of size 1.
inline int64_t size_or_one(const Tensor& tensor, int64_t dim) {
  return tensor.dim() == 0 ? 1 : tensor.size(dim);
}

/// A set of dimensions, one bit for each.
class DimSet {
 public:
  /// Wraps each of `dims`, and throws if one comes twice.
  DimSet(IntArrayRef dims, int64_t rank) {
    for (const int64_t dim : dims) {
      const int64_t wrapped = maybe_wrap_dim(dim, rank);
      TORCH_CHECK(!has(wrapped), "the dimensions ", dims, " name dimension ", wrapped, " twice");
      bits_ |= uint64_t{1} << wrapped;
    }
  }

  /// The dimensions of a reduction, where naming none means all.
  static DimSet reduced(OptionalIntArrayRef dims, int64_t rank) {
    DimSet set(dims.value_or(IntArrayRef()), rank);
    if (set.bits_ == 0) set.bits_ = ~uint64_t{0};
    return set;
  }

  bool has(int64_t dim) const { return (bits_ >> dim & 1) != 0; }

 private:
  uint64_t bits_ = 0;
};

/// The sizes that are left when `dims` are reduced.
inline DimVector reduced_sizes(IntArrayRef sizes, const DimSet& dims, bool keepdim) {
  DimVector left;
  for (int64_t d = 0; d < std::ssize(sizes); ++d) {
    if (keepdim || !dims.has(d)) left.push_back(dims.has(d) ? 1 : sizes[d]);
  }
  return left;
}

/// `tensor` in `dtype`, with no call if it is so already.
inline Tensor as_dtype(Tensor tensor, ScalarType dtype) {
  return tensor.scalar_type() == dtype ? std::move(tensor) : tensor.to(dtype);
}

}  // namespace at::native
